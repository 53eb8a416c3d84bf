// Package streaming adds the streaming clauses to a grammar that does not know them.
//
// One pass over a statement's tokens reads those clauses and overwrites them with plain SQL of the same
// length, so that every position still holds. The grammar parses what is left, and the clauses are
// then put into its tree:
//
//	CREATE SINK k WITH (connector = 'blackhole') AS SELECT * FROM TUMBLE(s, ts, '1h') t EMIT FINAL
//	CREATE VIEW k                                AS SELECT * FROM w                   t
//
// No word is reserved: a clause is recognised by the tokens around it.
package streaming

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Grammar lowers the plain SQL of one dialect.
type Grammar interface {
	Statement(*Source) (ast.Statement, error)
	Expr(*Source) (ast.Expr, error)
}

// A Parser reads a Grammar's dialect with the streaming clauses.
type Parser struct{ Grammar Grammar }

// Statement parses one statement.
func (p Parser) Statement(span lexer.Span) (ast.Statement, error) {
	switch {
	case span.Has(0, "flush"):
		return p.flush(span)
	case span.Has(0, "backup", "to"):
		to, err := p.Expr(span.From(2))
		return &ast.Backup{To: to}, err
	case span.Has(0, "explain") && explainsOurs(span):
		return p.explain(span)
	case span.Has(0, "show", "create"):
		return p.showCreate(span)
	case span.Has(0, "comment", "on"):
		return p.comment(&Source{Span: span})
	case span.Has(0, "subscribe"):
		return p.subscribe(span)
	case span.Has(0, "copy", "("):
		return p.copyQuery(span)
	case span.Has(0, "declare"):
		return p.declare(span)
	case span.Has(0, "prepare") && span.At(2).IsAny("(", "as"):
		return p.prepare(span)
	}
	span, emit, err := p.cutEmit(span)
	if err != nil {
		return nil, err
	}
	var stmt ast.Statement
	switch source := (&Source{Span: span}); {
	case span.Has(0, "create"):
		stmt, err = p.create(source)
	case span.At(0).IsAny("drop", "alter"):
		stmt, err = p.dropOrAlter(source)
	case span.At(0).IsAny("grant", "revoke"):
		stmt, err = p.grant(source)
	default:
		stmt, err = p.plain(source)
	}
	if err != nil {
		return nil, err
	}
	return stmt, attachEmit(stmt, emit)
}

// Expr parses one expression.
func (p Parser) Expr(span lexer.Span) (ast.Expr, error) {
	source := &Source{Span: span}
	if err := p.liftWindows(source); err != nil {
		return nil, err
	}
	e, err := p.Grammar.Expr(source)
	return e, source.explain(err)
}

// plain parses a statement whose only streaming clauses left are windows.
func (p Parser) plain(source *Source) (ast.Statement, error) {
	if err := p.liftWindows(source); err != nil {
		return nil, err
	}
	stmt, err := p.Grammar.Statement(source)
	return stmt, source.explain(err)
}

func (p Parser) flush(span lexer.Span) (ast.Statement, error) {
	if span.Len() == 1 {
		return &ast.Flush{}, nil
	}
	if !span.Has(1, "stream") {
		return nil, span.At(1).Unexpected()
	}
	to := span.Find(2, "to")
	name, err := p.relationName(span.Slice(2, to))
	if err != nil {
		return nil, err
	}
	flush := &ast.Flush{Stream: &name}
	switch {
	case span.Has(to, "to"):
		flush.To, err = p.Expr(span.From(to + 1))
	case to < span.Len():
		err = span.At(to).Unexpected()
	}
	return flush, err
}

// column parses a column's name. The grammar does it, because it knows the dialect's quoting.
func (p Parser) column(span lexer.Span) (*ast.ColumnRef, error) {
	e, err := p.Expr(span)
	if err != nil {
		return nil, err
	}
	column, ok := e.(*ast.ColumnRef)
	if !ok {
		return nil, span.At(0).Unexpected().WithHint("A name is expected here.")
	}
	return column, nil
}

// relationName parses [schema.]name, which is written as [table.]column is.
func (p Parser) relationName(span lexer.Span) (ast.Name, error) {
	ref, err := p.column(span)
	if err != nil {
		return ast.Name{}, err
	}
	if ref.Schema != "" {
		return ast.Name{}, sqlerr.Unsupported("a cross-database reference").At(ref.Pos)
	}
	return ast.Name{At: ref.At, Schema: ref.Table, Name: ref.Name}, nil
}
