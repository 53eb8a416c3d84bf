package streaming

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	misplacedEmit = "EMIT anywhere but at the end of a SELECT, materialized view or sink"
	emitIsLast    = "EMIT goes after ORDER BY and LIMIT, once, outside any parentheses."
)

// cutEmit takes the EMIT clause, if there is one, off the end of a statement.
func (p Parser) cutEmit(span lexer.Span) (lexer.Span, ast.Emit, error) {
	for i := span.Find(1, "emit"); span.Has(i, "emit"); i = span.Find(i+1, "emit") {
		if mode, next := emitMode(span, i); mode != ast.NoEmit {
			emit := ast.Emit{At: ast.At{Pos: span.At(i).Pos}, Mode: mode, Text: span.From(i).Text}
			err := p.emitDetails(&emit, span.From(next))
			return span.Slice(0, i), emit, err
		}
	}
	return span, ast.Emit{}, nil
}

// emitMode returns the mode of the clause at i and the index after its keywords, or NoEmit if that word is a name.
func emitMode(span lexer.Span, i int) (mode ast.EmitMode, next int) {
	endsAt := func(j int) bool { return j == span.Len() || span.Has(j, "allowed", "lateness") || startsReset(span, j) }
	switch {
	case span.Has(i+1, "on", "window", "close"):
		return ast.EmitOnWindowClose, i + 4
	case wantsName(span.At(i - 1)):
	case span.Has(i+1, "final") && endsAt(i+2):
		return ast.EmitOnWindowClose, i + 2
	case span.Has(i+1, "changes") && endsAt(i+2):
		return ast.EmitChanges, i + 2
	case span.Has(i+1, "every") && startsInterval(span.At(i+2)):
		return ast.EmitEvery, i + 2
	case span.Has(i+1, "on") && !span.Has(i-2, "join") && (endsAt(i+3) || span.Has(i+3, ".") && endsAt(i+5)):
		return ast.EmitOnSignal, i + 2
	}
	return ast.NoEmit, i
}

// startsInterval tells EMIT EVERY from a column named emit with the alias every, which none of these can follow.
func startsInterval(t lexer.Token) bool {
	return t.Kind == lexer.String || t.Kind == lexer.Param || t.Kind == lexer.Number || t.IsAny("interval", "cast", "make_interval", "(")
}

func startsReset(span lexer.Span, i int) bool {
	return span.Has(i, "reset", "on") || span.Has(i, "reset", "every")
}

// emitDetails reads what follows the mode's keywords.
func (p Parser) emitDetails(emit *ast.Emit, span lexer.Span) (err error) {
	if emit.Mode == ast.EmitOnWindowClose {
		if span.Has(0, "allowed", "lateness") {
			emit.Lateness, err = p.Expr(span.From(2))
		} else if span.Len() > 0 {
			err = errAfterClose(span)
		}
		return err
	}
	reset := span.Find(0, "reset")
	for reset < span.Len() && !startsReset(span, reset) {
		reset = span.Find(reset+1, "reset")
	}
	if emit.Mode != ast.EmitChanges {
		emit.Trigger, err = p.trigger(emit.Mode == ast.EmitEvery, span.Slice(0, reset))
	} else if reset > 0 {
		err = span.At(0).Unexpected().WithHint("ALLOWED LATENESS goes with EMIT ON WINDOW CLOSE.")
	}
	if err == nil && reset < span.Len() {
		emit.Reset, err = p.trigger(span.Has(reset+1, "every"), span.From(reset+2))
	}
	return err
}

func errAfterClose(rest lexer.Span) error {
	if startsReset(rest, 0) {
		return rest.At(0).Unexpected().WithHint("RESET goes with EMIT CHANGES, EMIT EVERY or EMIT ON a signal.")
	}
	return rest.At(0).Unexpected().WithHint(emitIsLast)
}

func (p Parser) trigger(every bool, span lexer.Span) (*ast.Trigger, error) {
	if every {
		interval, err := p.Expr(span)
		return &ast.Trigger{Every: interval}, err
	}
	signal, err := p.relationName(span)
	return &ast.Trigger{Signal: signal}, err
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
