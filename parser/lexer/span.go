package lexer

import (
	"sort"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Span is a run of tokens: a statement or a part of one.
type Span struct {
	Text   string // from the start of the first token to the end of the last
	Tokens []Token
	After  Token // the token that follows, at which an unfinished span is reported
}

// Statement reads up to the next semicolon, which it consumes, or to the end of the text.
// The span may be empty. It is within the limits of this package.
func (s *Scanner) Statement() (Span, error) {
	const typicalTokenBytes, mostToReserve = 3, 128
	span := Span{Tokens: make([]Token, 0, min((len(s.text)-s.offset)/typicalTokenBytes, mostToReserve))}
	for inBody := false; ; {
		t := s.Next()
		if t.Kind == EOF || t.Text == ";" && !inBody {
			span.After = t
			break
		}
		if span.Len() == MaxTokens {
			return Span{}, errTooLong.At(t.Pos)
		}
		if err := ceiling.Check("A statement of so many tokens", span.Len()*tokenBytes); err != nil {
			return Span{}, err
		}
		span.Tokens = append(span.Tokens, t)
		if t.Kind == Word {
			inBody = span.inAtomicBody(inBody)
		}
	}
	if span.Len() > 0 {
		span.Text = s.Text(span.At(0), span.At(span.Len()-1))
	}
	return span, checkShape(span)
}

// inAtomicBody follows a function's BEGIN ATOMIC ... END, whose semicolons do not end the statement.
func (s Span) inAtomicBody(was bool) bool {
	last := s.Len() - 2
	if was {
		return !s.Has(last, ";", "end") && !s.Has(last, "atomic", "end")
	}
	if !s.Has(last, "begin", "atomic") {
		return false
	}
	kind := 1
	if s.Has(kind, "or", "replace") {
		kind += 2
	}
	return s.Has(0, "create") && s.At(kind).IsAny("function", "procedure")
}

// Len is the number of tokens.
func (s Span) Len() int { return len(s.Tokens) }

// Pos is where the span starts.
func (s Span) Pos() sqlerr.Pos { return s.At(0).Pos }

// At returns token i, or After if there is no such token.
func (s Span) At(i int) Token {
	if i < 0 || i >= len(s.Tokens) {
		return s.After
	}
	return s.Tokens[i]
}

// Has reports whether the given symbols and lower-case keywords stand in the span from i on.
func (s Span) Has(i int, texts ...string) bool {
	if i < 0 || i+len(texts) > len(s.Tokens) {
		return false
	}
	for j, text := range texts {
		if !s.Tokens[i+j].Is(text) {
			return false
		}
	}
	return true
}

// Slice returns the tokens from i up to j.
func (s Span) Slice(i, j int) Span {
	j = min(j, s.Len())
	if i >= j {
		return Span{After: s.At(j)}
	}
	text := s.Text[s.Tokens[i].Pos-s.Pos() : s.Tokens[j-1].End()-s.Pos()]
	return Span{Text: text, Tokens: s.Tokens[i:j], After: s.At(j)}
}

// From returns the tokens from i on.
func (s Span) From(i int) Span { return s.Slice(i, s.Len()) }

// IndexAt returns the index of the first token that starts at or after pos.
func (s Span) IndexAt(pos sqlerr.Pos) int {
	return sort.Search(s.Len(), func(i int) bool { return s.Tokens[i].Pos >= pos })
}

// Find returns the index of the first of texts from i on that no further parenthesis encloses.
// Failing that, it stops at the parenthesis that closes around i, or at Len.
func (s Span) Find(i int, texts ...string) int {
	for depth := 0; i < s.Len(); i++ {
		switch t := s.Tokens[i]; {
		case depth == 0 && (t.Closes() || t.IsAny(texts...)):
			return i
		case t.Opens():
			depth++
		case t.Closes():
			depth--
		}
	}
	return s.Len()
}

// Inside returns what the parenthesis at i encloses, and the index after the one that closes it.
func (s Span) Inside(i int) (inside Span, next int, err error) {
	if !s.Has(i, "(") {
		return Span{}, 0, s.At(i).Unexpected()
	}
	end := s.Find(i + 1)
	if !s.Has(end, ")") {
		return Span{}, 0, s.At(end).Unexpected()
	}
	return s.Slice(i+1, end), end + 1, nil
}

// Items cuts a list at its commas. There is always one item, which may be empty.
func (s Span) Items() []Span {
	var items []Span
	for start := 0; start <= s.Len(); {
		end := s.Find(start, ",")
		items = append(items, s.Slice(start, end))
		start = end + 1
	}
	return items
}
