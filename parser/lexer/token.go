// Package lexer cuts SQL text into tokens and statements.
//
// It finds exactly where strings, quoted names and comments end, and decodes only their plain forms.
// It reports no errors: malformed text becomes an Other token, which the grammar then refuses in its own words.
package lexer

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// Kind classifies a token.
type Kind uint8

// The kinds of token.
const (
	EOF         Kind = iota
	Word             // a keyword or a name with no quotes
	QuotedName       // "name"
	String           // 'text', in one piece and with no backslash escapes
	Number           // decimal digits, with an optional point and exponent
	Param            // $1
	Operator         // + and - always stand alone, except in ->
	Punctuation      // one of ( ) [ ] , ; . : ::
	Escaped          // MySQL's string with backslashes, or with bytes that are not text
	Hex              // MySQL's 0x1F
	Other            // any other string or number, or malformed text
)

// maxNameBytes is the length to which PostgreSQL cuts a name.
const maxNameBytes = 63

// A Token is a piece of the text, as written.
type Token struct {
	Text string
	Pos  sqlerr.Pos
	Kind Kind
}

// Is reports whether the token is the given symbol or lower-case keyword.
func (t Token) Is(text string) bool {
	if len(t.Text) != len(text) {
		return false
	}
	for i := range len(text) {
		if lower(t.Text[i]) != text[i] {
			return false
		}
	}
	return true
}

// IsAny reports whether the token Is one of texts.
func (t Token) IsAny(texts ...string) bool {
	for _, text := range texts {
		if t.Is(text) {
			return true
		}
	}
	return false
}

// Opens reports whether the token is an opening parenthesis or bracket.
func (t Token) Opens() bool { return t.Text == "(" || t.Text == "[" }

// Closes reports whether the token is a closing parenthesis or bracket.
func (t Token) Closes() bool { return t.Text == ")" || t.Text == "]" }

// End is the place just after the token.
func (t Token) End() sqlerr.Pos { return t.Pos + sqlerr.Pos(len(t.Text)) }

// Unquoted returns the contents of a String or QuotedName.
func (t Token) Unquoted() string {
	contents := t.Text[1 : len(t.Text)-1]
	if strings.IndexByte(contents, t.Text[0]) < 0 {
		return contents
	}
	quote := t.Text[:1]
	return strings.ReplaceAll(contents, quote+quote, quote)
}

// Name returns a Word or QuotedName as the catalog holds it.
func (t Token) Name() string {
	switch {
	case t.Kind != QuotedName:
		return FoldName(t.Text)
	case t.Text[0] == '`': // MySQL's quotes do not make case matter
		return FoldName(t.Unquoted())
	}
	return cutName(t.Unquoted())
}

// FoldName returns a name whose case does not matter as the catalog holds it.
func FoldName(name string) string { return cutName(fold(name)) }

func cutName(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	end := maxNameBytes
	for end > 0 && !utf8.RuneStart(name[end]) {
		end--
	}
	return name[:end]
}

// Unexpected is the syntax error for a token that may not stand where it does.
func (t Token) Unexpected() *sqlerr.Error {
	if t.Kind == EOF {
		return sqlerr.New(pgerrcode.SyntaxError, "syntax error at end of input").At(t.Pos)
	}
	return sqlerr.New(pgerrcode.SyntaxError, `syntax error at or near "%s"`, t.Text).At(t.Pos)
}

// fold lowers ASCII letters only, as PostgreSQL does in UTF-8.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return rune(lower(byte(r)))
		}
		return r
	}, word)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
