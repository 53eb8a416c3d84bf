package streaming

import (
	"slices"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// A clause says where a walk stands within one pair of parentheses.
type clause struct {
	isQuery bool // FROM starts a FROM list here, unlike in EXTRACT(x FROM y)
	inFrom  bool
	item    int // where the latest item of the FROM list starts
}

// liftWindows replaces each window function and file in a FROM list by a table's name, and takes out the words of time joins.
// Elsewhere, as in GROUP BY, the same words are ordinary calls.
func (p Parser) liftWindows(s *Source) error {
	if !slices.ContainsFunc(s.Tokens, func(t lexer.Token) bool { return isWindowName(t) || t.IsAny("asof", "system_time", "match_recognize") }) && !mayNameFile(s.Span) {
		return nil
	}
	open := []clause{{}}
	for i, atItem := 0, false; i < s.Len(); i++ {
		t, current := s.At(i), &open[len(open)-1]
		if atItem {
			current.item = i
		}
		switch {
		case atItem && startsWindow(s.Span, i):
			next, err := p.liftWindow(s, i)
			if err != nil {
				return err
			}
			i, atItem = next-1, false
		case atItem && startsMatch(s.Span, i):
			next, err := p.liftMatch(s, i)
			if err != nil {
				return err
			}
			i, atItem = next-1, false
		case atItem && t.Kind == lexer.String && !s.Has(i-2, "delete"):
			file := fileRef(t)
			s.standIn(i, i+1, file, &file.Alias)
			atItem = false
		case t.Opens():
			open = append(open, clause{inFrom: atItem})
		case t.Closes():
			open, atItem = open[:max(len(open)-1, 1)], false
		case s.Has(i-1, ".") || s.Has(i-1, "as") && !t.Is("select"): // a name, whatever it spells
			atItem = false
		case current.inFrom && startsAsofJoin(s.Span, i):
			if err := s.liftAsof(i); err != nil {
				return err
			}
		case current.inFrom && s.Has(i, "for", "system_time"):
			next, err := p.liftLookup(s, current.item, i)
			if err != nil {
				return err
			}
			i = next - 1
		default:
			atItem = current.pass(s.Span, i)
		}
	}
	return nil
}

// pass moves over token i and reports whether an item of a FROM list comes next.
func (c *clause) pass(span lexer.Span, i int) bool {
	switch t := span.At(i); {
	case t.IsAny("select", "update", "delete"):
		c.isQuery, c.inFrom = true, false
	case t.Is("from") && c.isQuery && !span.Has(i-1, "distinct"):
		c.inFrom = true
		return true
	case t.IsAny("where", "group", "having", "window", "order", "returning", "values"), t.Is("with") && !span.Has(i+1, "ordinality"):
		c.inFrom = false
	case t.IsAny(",", "join"), t.Is("using") && !span.Has(i+1, "("):
		return c.inFrom
	}
	return false
}

func mayNameFile(span lexer.Span) bool {
	from := slices.IndexFunc(span.Tokens, func(t lexer.Token) bool { return t.Is("from") })
	return from >= 0 && slices.ContainsFunc(span.Tokens[from:], func(t lexer.Token) bool { return t.Kind == lexer.String })
}

func fileRef(path lexer.Token) *ast.TableRef {
	return &ast.TableRef{Name: ast.Name{At: ast.At{Pos: path.Pos}, Schema: ast.FileSchema, Name: path.Unquoted()}}
}

func isWindowName(t lexer.Token) bool {
	return t.IsAny("tumble", "hop", "session", "cumulate", "count_window")
}

func startsWindow(span lexer.Span, i int) bool {
	if span.Has(i, "table", "(") {
		i += 2
	}
	return isWindowName(span.At(i)) && span.Has(i+1, "(")
}

// liftWindow takes out the window that starts at i, and returns the index after it.
func (p Parser) liftWindow(s *Source, i int) (next int, err error) {
	name, wrapped := i, s.Has(i, "table")
	if wrapped {
		name += 2
	}
	args, next, err := s.Inside(name + 1)
	if err != nil {
		return 0, err
	}
	if wrapped {
		if !s.Has(next, ")") {
			return 0, s.At(next).Unexpected()
		}
		next++
	}
	window, err := p.window(s.At(name), args)
	if err != nil {
		return 0, err
	}
	s.standIn(i, next, window, &window.Alias)
	return next, nil
}
