package bind

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// clockKinds has the functions that may be compared with a row in a lasting query, and what each gives.
var clockKinds = map[string]vector.Kind{
	"now": vector.TimestampTZ, "current_timestamp": vector.TimestampTZ, "localtimestamp": vector.Timestamp,
	"transaction_timestamp": vector.TimestampTZ, "statement_timestamp": vector.TimestampTZ,
}

// clockCall binds proctime(), and now() where it stays a variable. It returns nil for any other call.
func (b *block) clockCall(call *ast.Call) *expr.Expr {
	if isProctime(call) {
		return b.proctime(call)
	}
	kind, readsClock := clockKinds[call.Name]
	if !readsClock || b.clock == 0 || b.inAggregate || len(call.Args) > 0 {
		return nil
	}
	requirePlain(call)
	return b.asKind(b.readAt(b.clock, call.Pos), kind)
}

func (b *block) asKind(e *expr.Expr, kind vector.Kind) *expr.Expr {
	return must(b.Cast(e, kind.Type(), expr.Explicit, e.Pos))
}

// A timedCondition may read the column clock, which no node has.
type timedCondition struct {
	*expr.Expr
	clock logical.Column
}

// withClock binds a condition of WHERE or HAVING.
func (b *block) withClock(bind func() *expr.Expr) timedCondition {
	if b.Continuous {
		b.clock = b.NewColumn("now", vector.TimestampTZ.Type())
	}
	condition := timedCondition{bind(), b.clock}
	for _, d := range b.deferred {
		if b.clock != 0 && logical.ColumnsIn(d.operands...).Has(b.clock) {
			panic(errClock(d.pos))
		}
	}
	b.clock = 0
	return condition
}

// filterInTime keeps the rows that meet a condition, for as long as they do.
func (b *block) filterInTime(c timedCondition) {
	if !c.readsClock(c.Expr) {
		b.filter(c.Expr)
		return
	}
	conjuncts := logical.Conjuncts(c.Expr)
	b.filter(expr.And(slices.DeleteFunc(slices.Clone(conjuncts), c.readsClock)...))
	during := &logical.During{}
	for _, e := range conjuncts {
		if c.readsClock(e) {
			during.Bounds = append(during.Bounds, b.boundOf(c, e))
		}
	}
	b.node = logical.New(during, b.node)
}

func (c timedCondition) readsClock(e *expr.Expr) bool {
	return c.clock != 0 && logical.ColumnsIn(e).Has(c.clock)
}

// boundOf solves a comparison for the clock.
func (b *block) boundOf(c timedCondition, e *expr.Expr) plan.Bound {
	bound, compares := map[string]plan.Bound{">=": {}, ">": {After: true}, "<": {Until: true}, "<=": {Until: true, After: true}}[e.Name]
	if !compares || e.Op != expr.OpCall || c.readsClock(e.Args[0]) && c.readsClock(e.Args[1]) {
		panic(errClock(e.Pos))
	}
	moving, value := e.Args[0], e.Args[1]
	if c.readsClock(value) {
		moving, value, bound.Until, bound.After = value, moving, !bound.Until, !bound.After
	}
	for moving.Op != expr.OpColumn {
		moving, value = b.undo(c, moving, value)
	}
	bound.Column = b.columns(b.asKind(value, vector.TimestampTZ))[0]
	return bound
}

// undo takes the last step off an expression that grows with the clock, and applies its inverse to the value that
// it is compared with.
func (b *block) undo(c timedCondition, moving, value *expr.Expr) (_, _ *expr.Expr) {
	if moving.Op == expr.OpCast && moving.Type.Kind.IsTimestamp() && !moving.Type.Modified && moving.Args[0].Type.Kind.IsTimestamp() {
		return moving.Args[0], b.asKind(value, moving.Type.Kind)
	}
	if moving.Op != expr.OpCall || moving.Name != "+" && moving.Name != "-" {
		panic(errClock(moving.Pos))
	}
	inner, other := moving.Args[0], moving.Args[1]
	if moving.Name == "+" && c.readsClock(other) {
		inner, other = other, inner
	}
	switch {
	case c.readsClock(other) || !inner.Type.Kind.IsTimestamp():
		panic(errClock(moving.Pos))
	case other.Type.Kind == vector.Interval:
		inverse := map[string]string{"+": "-", "-": "+"}[moving.Name]
		return inner, b.operate(inverse, moving.Pos, b.asKind(value, moving.Type.Kind), b.shift(other, false))
	case !other.Type.Kind.IsTimestamp():
		panic(errClock(moving.Pos))
	}
	return inner, b.operate("+", moving.Pos, other, b.shift(value, true))
}

// shift returns a constant interval that can be undone. With elapsed, its days are 24 hours each.
func (b *block) shift(e *expr.Expr, elapsed bool) *expr.Expr {
	folded := must(expr.Fold(e, b.Zone))
	if folded.Op != expr.OpConstant && b.Describing && logical.ColumnsIn(e).IsEmpty() || folded.Op == expr.OpConstant && folded.Value.IsNull(0) {
		return e
	}
	if folded.Op != expr.OpConstant || folded.Value.Interval(0).Months != 0 {
		panic(sqlerr.Unsupported("moving now() by months, or by an interval that is not constant, in a materialized view or continuous query").
			At(e.Pos).WithHint("Move the row's time instead, as in ts + INTERVAL '1 month' > now()."))
	}
	if !elapsed {
		return folded
	}
	checkLength(folded.Value.Interval(0), "an interval that is compared with now()", math.MinInt64, e.Pos)
	return logical.Micros(window.Length(folded.Value.Interval(0)))
}

func errClock(pos sqlerr.Pos) *sqlerr.Error {
	return sqlerr.Unsupported("this use of now() in a materialized view or continuous query").At(pos).
		WithDetail("It must be plain when each row enters and leaves.").
		WithHint("Compare a row's time with now() plus or minus an interval, by <, <=, >, >= or BETWEEN, and join that to other conditions by AND.")
}
