package streaming

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

const misplacedEmit = "EMIT anywhere but at the end of a SELECT, view or sink"

// cutEmit takes the EMIT clause, if there is one, off the end of a statement.
func cutEmit(span lexer.Span) (lexer.Span, ast.Emit, error) {
	for i := span.Find(0, "emit"); span.Has(i, "emit"); i = span.Find(i+1, "emit") {
		end := emitEnd(span, i)
		switch {
		case end == i:
			continue
		case span.Has(end, "allowed", "lateness"):
			return span, ast.Emit{}, sqlerr.Unsupported("ALLOWED LATENESS").At(span.At(end).Pos)
		case end < span.Len():
			return span, ast.Emit{}, span.At(end).Unexpected()
		}
		return span.Slice(0, i), ast.Emit{At: ast.At{Pos: span.At(i).Pos}, Mode: ast.EmitOnWindowClose}, nil
	}
	return span, ast.Emit{}, nil
}

// emitEnd returns the index after the clause at i, or i if that word is a name.
func emitEnd(span lexer.Span, i int) int {
	switch {
	case i == 0:
		return i
	case span.Has(i+1, "on", "window", "close"):
		return i + 4
	case span.Has(i+1, "final") && (i+2 == span.Len() || span.Has(i+2, "allowed")) && !wantsName(span.At(i-1)):
		return i + 2
	}
	return i
}

// wantsName reports whether a word after t must be a name, as in SELECT a, emit final.
func wantsName(t lexer.Token) bool {
	return t.Kind == lexer.Operator ||
		t.IsAny(",", ".", "select", "returning", "distinct", "from", "join", "only", "as", "and", "or", "not", "like", "ilike")
}

func attachEmit(stmt ast.Statement, emit ast.Emit) error {
	if emit.Mode == ast.NoEmit {
		return nil
	}
	switch stmt := stmt.(type) {
	case *ast.Read:
		stmt.Emit = emit
		return nil
	case *ast.Explain:
		return attachEmit(stmt.Statement, emit)
	case *ast.CreateQuery:
		if stmt.Kind != ast.Table {
			stmt.Emit = emit
			return nil
		}
	}
	return sqlerr.Unsupported(misplacedEmit).At(emit.Pos)
}
