package streaming

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// explained returns what follows EXPLAIN [ANALYZE].
func explained(span lexer.Span) (subject lexer.Span, analyze bool) {
	if span.At(1).IsAny("analyze", "analyse") {
		return span.From(2), true
	}
	return span.From(1), false
}

// explainsOurs reports whether it is a definition, or a view or sink that runs. The grammars know neither.
func explainsOurs(span lexer.Span) bool {
	subject, _ := explained(span)
	return subject.Has(0, "create") || subject.Has(0, "materialized", "view") || subject.Has(0, "sink")
}

func (p Parser) explain(span lexer.Span) (_ ast.Statement, err error) {
	subject, analyze := explained(span)
	explain := &ast.Explain{Analyze: analyze}
	if !subject.Has(0, "create") {
		var name int
		explain.Kind, name = liftKind(&Source{Span: subject}, 0)
		explain.Name, err = p.relationName(subject.From(name))
		return explain, err
	}
	if explain.Statement, err = p.Statement(subject); err != nil {
		return nil, err
	}
	if _, ok := explain.Statement.(*ast.CreateQuery); !ok {
		return nil, subject.At(0).Unexpected()
	}
	return explain, nil
}
