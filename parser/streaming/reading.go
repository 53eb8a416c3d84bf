package streaming

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// subscribe reads SUBSCRIBE [TO] name [AFTER epoch] [WITH (options)].
func (p Parser) subscribe(span lexer.Span) (_ ast.Statement, err error) {
	s, stmt := &Source{Span: span}, new(ast.Subscribe)
	start, _ := s.lift(1, "to")
	i := findKeyword(span, start+1, "after", "with")
	if stmt.Relation, err = p.relationName(span.Slice(start, i)); err != nil {
		return nil, err
	}
	if span.Has(i, "after") {
		start, i = i+1, span.Find(i+1, "with")
		if stmt.After, err = p.Expr(span.Slice(start, i)); err != nil {
			return nil, err
		}
	}
	if span.Has(i, "with") {
		if stmt.Options, err = p.liftOptions(s, i); err != nil {
			return nil, err
		}
		i = span.Find(i+2) + 1
	}
	if i < span.Len() {
		return nil, span.At(i).Unexpected()
	}
	return stmt, nil
}

// copyQuery reads COPY (statement) TO.
func (p Parser) copyQuery(span lexer.Span) (ast.Statement, error) {
	outer, inner, err := p.around(span, 2, span.Find(2))
	if err == nil {
		outer.(*ast.CopyTo).Source = inner
	}
	return outer, err
}

// declare reads DECLARE ... FOR statement.
func (p Parser) declare(span lexer.Span) (ast.Statement, error) {
	start := span.Find(2, "for") + 1
	outer, inner, err := p.around(span, start, span.Len())
	if err != nil {
		return nil, err
	}
	switch inner.(type) {
	case *ast.Read, *ast.Subscribe:
		outer.(*ast.Declare).Source = inner
		return outer, nil
	}
	return nil, span.At(start).Unexpected()
}

// prepare reads PREPARE ... AS statement.
func (p Parser) prepare(span lexer.Span) (ast.Statement, error) {
	outer, inner, err := p.around(span, span.Find(2, "as")+1, span.Len())
	if prepare, ok := outer.(*ast.Prepare); ok && err == nil {
		prepare.Statement = inner
	}
	return outer, err
}

// around parses the statement from token i up to j by itself, and the one around it with the shortest query in its place.
func (p Parser) around(span lexer.Span, i, j int) (outer, inner ast.Statement, err error) {
	if !span.At(i).IsAny("select", "with", "values", "table", "(", "subscribe", "insert", "update", "delete") {
		return nil, nil, span.At(i).Unexpected()
	}
	if inner, err = p.Statement(span.Slice(i, j)); err != nil {
		return nil, nil, err
	}
	s := &Source{Span: span}
	s.Overwrite(i, j, "SELECT")
	outer, err = p.Grammar.Statement(s)
	return outer, inner, s.explain(err)
}
