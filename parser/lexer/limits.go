package lexer

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// PostgreSQL's grammar runs in C, where it ends the process if a tree overflows the thread's stack
// (8 MiB hold a chain of 60,000 operators) or prints to more than 1 GiB. These limits keep a statement well short of both.
const (
	// MaxDepth bounds nesting. Each parenthesis, bracket and CASE is a level, and so is each link in a chain of
	// operators, joins or set operations. Lists, and chains of AND or OR, are flat.
	MaxDepth = 2000
	// MaxTokens bounds the number of tokens.
	MaxTokens = 2_000_000
	// MaxBytes bounds their total length.
	MaxBytes = 64 << 20

	// tokenBytes is about what a token takes in each of the trees that are made of it.
	tokenBytes = 128
)

// ErrTooDeep refuses a statement that nests beyond MaxDepth.
var ErrTooDeep = sqlerr.New(pgerrcode.StatementTooComplex, "statement is nested too deeply").
	WithDetail("Parentheses and chains of operators, joins or set operations may be %d levels deep.", MaxDepth)

var errTooLong = sqlerr.New(pgerrcode.ProgramLimitExceeded, "statement is too long").
	WithDetail("A statement may have %d tokens, of %d bytes in all.", MaxTokens, MaxBytes).
	WithHint("COPY, and an INSERT of literal VALUES, have no such limit.")

// A level is what lies between one pair of parentheses or brackets, or between CASE and END.
// Commas, AND, OR and the arms of CASE cut it into operands, whose depths do not add up.
type level struct {
	isCase   bool
	links    int // joins and set operations, which chain across commas
	deepest  int // of the finished operands
	chain    int // operators in this operand
	inner    int // the deepest level in this operand
	betweens int // BETWEENs that wait for their AND

	// The tree of SET (a, b) = value holds a copy of the value for each column.
	assigns bool // SET has been seen
	commas  int
	copies  int // of each token of this item
	outer   int // copies of the level itself
}

func (l *level) depth() int { return l.links + max(l.deepest, l.chain+l.inner) }

func (l *level) endOperand() {
	l.deepest, l.chain, l.inner = max(l.deepest, l.chain+l.inner), 0, 0
}

// levels is the stack of open levels.
type levels []level

func (s levels) top() *level { return &s[len(s)-1] }

func (s levels) open(isCase bool) levels {
	return append(s, level{isCase: isCase, copies: s.top().copies, outer: s.top().copies})
}

func (s levels) close() levels {
	rest := s[:len(s)-1]
	rest.top().inner = max(rest.top().inner, s.top().depth()+1)
	return rest
}

// checkShape bounds the depth and size of a statement's tree from above, by its tokens alone.
func checkShape(span Span) error {
	open := append(make(levels, 0, 16), level{copies: 1, outer: 1})
	tokens, bytes := 0, 0
	for i, t := range span.Tokens {
		switch {
		case t.Kind == Operator, t.Text == "::":
			open.top().chain++
		case t.Kind == Punctuation:
			open = open.punctuation(t, span.At(i+1))
		case t.Kind == Word && !span.Has(i-1, "."):
			open = open.word(t)
		}
		if len(open)-1+open.top().depth() > MaxDepth {
			return ErrTooDeep.At(t.Pos)
		}
		tokens, bytes = tokens+open.top().copies, bytes+open.top().copies*len(t.Text)
		if tokens > MaxTokens || bytes > MaxBytes {
			return errTooLong.At(t.Pos)
		}
	}
	for len(open) > 1 { // a column label that is spelled CASE never ends
		open = open.close()
	}
	if open.top().depth() > MaxDepth {
		return ErrTooDeep.At(span.Pos())
	}
	return nil
}

func (s levels) punctuation(t, next Token) levels {
	switch {
	case t.Opens():
		return s.open(false)
	case t.Closes():
		for s.top().isCase { // that CASE was a column label
			s = s.close()
		}
		if len(s) > 1 {
			columns := s.top().commas + 1
			if s = s.close(); s.top().assigns && next.Is("=") {
				s.top().copies = max(s.top().copies, s.top().outer*columns)
			}
		}
	case t.Text == ",":
		l := s.top()
		l.endOperand()
		l.commas++
		l.copies = l.outer
	}
	return s
}

func (s levels) word(t Token) levels {
	var buffer [len("intersect")]byte
	if len(t.Text) > len(buffer) {
		return s
	}
	for i := range len(t.Text) {
		buffer[i] = lower(t.Text[i])
	}
	switch l := s.top(); string(buffer[:len(t.Text)]) {
	case "case":
		return s.open(true)
	case "end":
		if l.isCase {
			return s.close()
		}
	case "and":
		if l.betweens > 0 {
			l.betweens--
		} else {
			l.endOperand()
		}
	case "or", "when", "then", "else":
		l.endOperand()
	case "between":
		l.betweens++
		l.chain++
	case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "at", "collate", "operator":
		l.chain++
	case "join", "union", "intersect", "except":
		l.links++
		l.endOperand()
	case "set":
		l.assigns = true
	}
	return s
}
