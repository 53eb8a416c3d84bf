package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A deferred is a part of an expression that needs an operator of its own. A column stands in for it until the
// block's node has reached the clause that uses it. With no subquery, over, set or call, it is its one operand.
type deferred struct {
	column   logical.Column
	pos      sqlerr.Pos
	operands []*expr.Expr

	subquery *subquery
	over     *overCall
	set      *setFunction
	call     *inlined

	value *expr.Expr // once it has been applied
}

func (b *block) postpone(d *deferred, name string, t vector.Type) *expr.Expr {
	d.column = b.NewColumn(name, t)
	b.deferred = append(b.deferred, d)
	return b.readAt(d.column, d.pos)
}

func (b *block) deferredAs(e *expr.Expr) *deferred {
	if e.Op != expr.OpColumn {
		return nil
	}
	if i := slices.IndexFunc(b.deferred, func(d *deferred) bool { return d.column == e.Index }); i >= 0 {
		return b.deferred[i]
	}
	return nil
}

// forbidIn refuses a window or set function.
func (d *deferred) forbidIn(clause string) {
	if d.over != nil {
		panic(errorAt(d.pos, pgerrcode.WindowingError, "window functions are not allowed in %s", clause))
	}
	if d.set != nil {
		panic(errorAt(d.pos, pgerrcode.FeatureNotSupported, "set-returning functions are not allowed in %s", clause))
	}
}

// once returns what may be repeated in place of e, without drawing new random numbers or growing the tree out of bounds.
func (b *block) once(e *expr.Expr) *expr.Expr {
	const mostNodes = 500
	nodes := 0
	e.Walk(func(*expr.Expr) { nodes++ })
	if nodes <= mostNodes && !e.Volatile() {
		return e
	}
	return b.postpone(&deferred{pos: e.Pos, operands: []*expr.Expr{e}}, "", e.Type)
}

// columns adds expressions to the block's node, and returns their columns.
func (b *block) columns(exprs ...*expr.Expr) (columns []logical.Column) {
	ready := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		ready[i] = b.resolve(b.regroup(e), nil)
	}
	b.node, columns = b.Compute(b.node, ready...)
	return columns
}

// resolve applies the deferred parts of e. guards are the conditions under which evaluation reaches it.
func (b *block) resolve(e *expr.Expr, guards []*expr.Expr) *expr.Expr {
	if len(b.deferred) == 0 {
		return e
	}
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpCase || e.Op == expr.OpCoalesce || e.Op == expr.OpAnd || e.Op == expr.OpOr {
			b.resolveRepeated(e.Args, guards)
		}
		switch e.Op {
		case expr.OpCase:
			return b.resolveCase(e, guards)
		case expr.OpCoalesce:
			return b.resolveInTurn(e, guards, expr.IsNull)
		case expr.OpAnd:
			return b.resolveInTurn(e, guards, func(arg *expr.Expr) *expr.Expr { return expr.Not(expr.IsFalse(arg)) })
		case expr.OpOr:
			return b.resolveInTurn(e, guards, func(arg *expr.Expr) *expr.Expr { return expr.Not(expr.IsTrue(arg)) })
		}
		d := b.deferredAs(e)
		switch {
		case d == nil:
			return nil
		case d.value != nil:
		case d.subquery != nil:
			d.value = b.subqueryValue(d, guards)
		case d.call != nil:
			d.value = b.callValue(d, guards)
		case d.set != nil:
			d.value = b.Read(b.expand(d.set).Values[0])
		default:
			d.value = b.Read(b.columns(d.operands...)[0])
		}
		return d.value
	})
}

// resolveRepeated applies the deferred parts that several arguments share, so that none has the guards of just one.
func (b *block) resolveRepeated(args, guards []*expr.Expr) {
	var seen logical.Set
	for _, arg := range args {
		reads := logical.ColumnsIn(arg)
		for _, c := range reads.Within(seen).List() {
			b.resolve(b.Read(c), guards)
		}
		seen = seen.With(reads)
	}
}

func (b *block) resolveCase(e *expr.Expr, guards []*expr.Expr) *expr.Expr {
	resolved := *e
	resolved.Args = slices.Clone(e.Args)
	args, last := resolved.Args, len(e.Args)-1
	for i := 0; i < last; i += 2 {
		args[i] = b.resolve(args[i], guards)
		if args[i].Volatile() {
			args[i+1] = b.resolve(args[i+1], guards)
			continue
		}
		args[i+1] = b.resolve(args[i+1], append(slices.Clip(guards), args[i]))
		guards = append(slices.Clip(guards), expr.Not(expr.IsTrue(args[i])))
	}
	args[last] = b.resolve(args[last], guards)
	return &resolved
}

// resolveInTurn resolves arguments that are evaluated only as long as those before them leave the result open.
func (b *block) resolveInTurn(e *expr.Expr, guards []*expr.Expr, leavesOpen func(*expr.Expr) *expr.Expr) *expr.Expr {
	resolved := *e
	resolved.Args = make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		arg = b.resolve(arg, guards)
		// The test of an ANY also reads its subquery's rows, which the block's node does not have.
		if resolved.Args[i] = arg; !arg.Volatile() && b.node.Outputs().Covers(logical.ColumnsIn(arg)) {
			guards = append(slices.Clip(guards), leavesOpen(arg))
		}
	}
	return &resolved
}

// filter keeps the rows that meet a condition. The parts with no subquery go first, so that subqueries see fewer rows.
func (b *block) filter(condition *expr.Expr) {
	var plain, later []*expr.Expr
	for _, e := range logical.Conjuncts(b.regroup(condition)) {
		reads := logical.ColumnsIn(e)
		if slices.ContainsFunc(b.deferred, func(d *deferred) bool { return reads.Has(d.column) }) {
			later = append(later, e)
		} else if e.Op != expr.OpConstant || e.Value.Words[0] == 0 {
			plain = append(plain, e)
		}
	}
	b.node = logical.Where(b.node, plain...)
	for _, e := range later {
		if !b.semiJoin(e) {
			e = b.resolve(e, nil)
			b.node = logical.Where(b.node, e)
		}
	}
}
