package streaming

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// showCreate reads SHOW CREATE [kind] name.
func (p Parser) showCreate(span lexer.Span) (_ ast.Statement, err error) {
	show, start := new(ast.ShowCreate), 2
	switch {
	case span.Len() == 3 || span.Has(3, "."):
	case span.At(2).IsAny("index", "schema", "function"):
		show.Kind, start = ast.ObjectKind(strings.ToUpper(span.At(2).Text)), 3
	default:
		show.Kind, start = liftKind(&Source{Span: span}, 2)
	}
	show.Name, err = p.relationName(span.From(start))
	return show, err
}

// comment reads COMMENT ON, for our kinds of relation too.
func (p Parser) comment(s *Source) (ast.Statement, error) {
	kind, _ := liftKind(s, 2)
	stmt, err := p.plain(s)
	if comment, ok := stmt.(*ast.Comment); ok && kind != "" {
		comment.Kind = kind
	}
	return stmt, err
}
