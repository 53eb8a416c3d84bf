package streaming

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Source is what a Grammar is given: the tokens as written, and the plain SQL that stands for them.
type Source struct {
	lexer.Span

	plain   []byte // nil while nothing is overwritten
	windows map[sqlerr.Pos]liftedItem
	asofs   []sqlerr.Pos // of the ON of each ASOF JOIN that has yet to be lowered
}

// A liftedItem is a window, a MATCH_RECOGNIZE, a file or a table that is looked up, and where its alias goes.
type liftedItem struct {
	item   ast.FromItem
	alias  *ast.Alias
	tokens int
}

// Plain returns the text to parse. Its first byte is at Pos.
func (s *Source) Plain() string {
	if s.plain == nil {
		return s.Text
	}
	return string(s.plain)
}

// Overwrite replaces the tokens from i up to j with text, which is no longer than they are, and spaces.
func (s *Source) Overwrite(i, j int, text string) {
	if s.plain == nil {
		s.plain = []byte(s.Text)
	}
	part := s.plain[s.At(i).Pos-s.Pos() : s.At(j-1).End()-s.Pos()]
	for k := copy(part, text); k < len(part); k++ {
		part[k] = ' '
	}
}

// lift blanks the given keywords if they stand at i, and returns the index after them.
func (s *Source) lift(i int, keywords ...string) (next int, found bool) {
	if !s.Has(i, keywords...) {
		return i, false
	}
	s.Overwrite(i, i+len(keywords), "")
	return i + len(keywords), true
}

// standIn overwrites the tokens from i up to j with a table's name, which stands for item.
func (s *Source) standIn(i, j int, item ast.FromItem, alias *ast.Alias) {
	if s.windows == nil {
		s.windows = map[sqlerr.Pos]liftedItem{}
	}
	s.windows[s.At(i).Pos] = liftedItem{item, alias, j - i}
	s.Overwrite(i, j, "w")
}

// LiftedTokens returns how many a table's name at pos stands in place of, or zero if it stands for no lifted item.
func (s *Source) LiftedTokens(pos sqlerr.Pos) int { return s.windows[pos].tokens }

// Relation returns what a table's name in FROM stands for: a lifted item, or else the table itself.
func (s *Source) Relation(table *ast.TableRef) ast.FromItem {
	if lifted, ok := s.windows[table.Name.Pos]; ok {
		*lifted.alias = table.Alias
		return lifted.item
	}
	return table
}

// unbuilt lists the streaming syntax that the AST cannot hold, by how it starts. The first match counts.
var unbuilt = []struct{ start, construct, hint string }{
	{"match_recognize (", "MATCH_RECOGNIZE over anything but a relation's name or a subquery", ""},
	{"emit changes", misplacedEmit, emitIsLast},
	{"emit every", misplacedEmit, emitIsLast},
	{"emit final", misplacedEmit, emitIsLast},
	{"emit on", misplacedEmit, emitIsLast},
}

// explain restates a grammar's syntax error in terms of what was written.
func (s *Source) explain(err error) error {
	if err == nil {
		return s.unplacedAsof()
	}
	e := sqlerr.From(err)
	at := s.IndexAt(e.Pos)
	if e.Code != pgerrcode.SyntaxError || !strings.HasPrefix(e.Message, "syntax error") || s.At(at).Pos != e.Pos {
		return err
	}
	for _, syntax := range unbuilt {
		words := strings.Fields(syntax.start)
		// The grammar may have taken up to three tokens for an alias and its first column.
		for i := at - 3; i <= at; i++ {
			if s.Has(i, words...) {
				return sqlerr.Unsupported("%s", syntax.construct).At(s.At(i).Pos).WithHint("%s", syntax.hint)
			}
		}
	}
	if s.plain != nil && at < s.Len() && s.plain[e.Pos-s.Pos()] != s.At(at).Text[0] {
		return s.At(at).Unexpected()
	}
	return err
}
