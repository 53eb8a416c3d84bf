package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func (b *Binder) query(q *ast.Query, env environment) relation {
	env = b.with(q.With, env)
	var r relation
	switch body := q.Body.(type) {
	case *ast.Select:
		r = b.newBlock(env, b.from(body.From, env, nil)).selection(body, q.OrderBy)
	case *ast.Values:
		r = b.sorted(b.values(body.Rows, env, nil), q.OrderBy, env)
	case *ast.SetOperation:
		r = b.sorted(b.setOperation(body, b.query(body.Left, env), b.query(body.Right, env)), q.OrderBy, env)
	}
	return b.limited(r, q, env)
}

// sorted applies the ORDER BY of a query that has no select list.
func (b *Binder) sorted(r relation, orderBy []ast.Order, env environment) relation {
	if len(orderBy) == 0 {
		return r
	}
	return b.newBlock(env, b.asSource(r)).selection(&ast.Select{Targets: []ast.Target{{Expr: &ast.Star{}}}}, orderBy)
}

func (b *Binder) limited(r relation, q *ast.Query, env environment) relation {
	top := &logical.TopN{
		Order: r.order, WithTies: q.WithTies,
		Offset: b.rowCount(q.Offset, "OFFSET", 0, pgerrcode.InvalidRowCountInResultOffsetClause, env),
		Count:  b.rowCount(q.Limit, "LIMIT", plan.None, pgerrcode.InvalidRowCountInLimitClause, env),
	}
	if top.Offset == 0 && top.Count == plan.None {
		return r
	}
	if !q.WithTies {
		top.Ties = outputColumns(r.outputs)
	}
	r.node, r.limit = logical.New(top, r.node), top
	return r
}

// outputColumns leaves out the outputs that are constants with no type yet.
func outputColumns(outputs []output) (columns []logical.Column) {
	for _, o := range outputs {
		if o.value.Op == expr.OpColumn {
			columns = append(columns, o.value.Index)
		}
	}
	return columns
}

func (b *Binder) rowCount(e ast.Expr, clause string, absent int64, negativeCode string, env environment) int64 {
	if e == nil {
		return absent
	}
	count := b.constant(e, vector.Int8.Type(), clause, env)
	if count == nil || count.IsNull(0) {
		return absent
	}
	if count.Words[0] < 0 {
		panic(sqlerr.New(negativeCode, "%s must not be negative", clause))
	}
	return count.Words[0]
}

// constant returns the one row of an expression that depends on no row, or nil if it needs a parameter that is only described.
func (b *Binder) constant(e ast.Expr, t vector.Type, clause string, env environment) *vector.Vector {
	bound := b.newBlock(env, source{}).within(clause, e)
	if !expr.CanCast(bound.Type.Kind, t.Kind, expr.Assignment) {
		panic(errorAt(e.Position(), pgerrcode.DatatypeMismatch, "argument of %s must be type %s, not type %s", clause, t, bound.Type))
	}
	return b.valueOf(must(b.Cast(bound, t, expr.Assignment, e.Position())), clause)
}

func (b *Binder) valueOf(e *expr.Expr, clause string) *vector.Vector {
	folded := must(expr.Fold(e, b.Zone))
	if folded.Op != expr.OpConstant && (!b.Describing || !logical.ColumnsIn(folded).IsEmpty()) {
		panic(sqlerr.Unsupported("an argument of %s that is not a constant", clause).At(e.Pos))
	}
	return folded.Value
}

// Constant returns the one row of an expression that depends on no row. It is nil if a parameter is only described.
func (b *Binder) Constant(e ast.Expr, t vector.Type, clause string) (_ *vector.Vector, err error) {
	defer sqlerr.Recover(&err)
	return b.constant(e, t, clause, environment{}), nil
}

// commonTypes returns the type of each column of a set operation.
func commonTypes(op string, left, right relation) []vector.Type {
	if len(left.outputs) != len(right.outputs) {
		var pos sqlerr.Pos
		if len(right.outputs) > 0 {
			pos = right.outputs[0].value.Pos
		}
		panic(errorAt(pos, pgerrcode.SyntaxError, "each %s query must have the same number of columns", op))
	}
	types := make([]vector.Type, len(left.outputs))
	for i := range types {
		types[i] = must(expr.CommonType(op, []*expr.Expr{left.outputs[i].value, right.outputs[i].value}))
	}
	return types
}

func (b *Binder) setOperation(op *ast.SetOperation, left, right relation) relation {
	types := commonTypes(op.Op, left, right)
	union := &logical.Union{Sources: [][]logical.Column{b.coerce(&left, types), b.coerce(&right, types)}}
	var r relation
	for i, o := range left.outputs {
		union.Columns = append(union.Columns, b.NewColumn(o.name, types[i]))
		r.outputs = append(r.outputs, output{o.name, b.readAt(union.Columns[i], o.value.Pos)})
	}
	r.node = logical.New(union, left.node, right.node)
	if op.Op == "UNION" && op.All {
		return r
	}
	for _, o := range r.outputs {
		requireComparable(o.value, "equality")
	}
	groups := &logical.Aggregate{Keys: slices.Clone(union.Columns)}
	if r.node = logical.New(groups, r.node); op.Op != "UNION" {
		r.node = b.compareCounts(op, r.node, groups)
	}
	return r
}

// compareCounts finishes INTERSECT or EXCEPT, given the groups of the union of both sides.
func (b *Binder) compareCounts(op *ast.SetOperation, n *logical.Node, groups *logical.Aggregate) *logical.Node {
	sides := n.Inputs[0]
	union := sides.Op.(*logical.Union)
	var counts [2]*expr.Expr
	for side := range counts {
		var flags []logical.Column
		sides.Inputs[side], flags = b.Compute(sides.Inputs[side], expr.Bool(side == 0), expr.Bool(side == 1))
		union.Sources[side] = append(union.Sources[side], flags...)
		call := logical.Call{
			Result: b.NewColumn("count", vector.Int8.Type()), Spec: aggregate.Spec{Name: "count"},
			Filter: b.NewColumn([]string{"left", "right"}[side], vector.Bool.Type()),
		}
		union.Columns, groups.Calls, counts[side] = append(union.Columns, call.Filter), append(groups.Calls, call), b.Read(call.Result)
	}
	zero, one := expr.Word(vector.Int8, 0), expr.Word(vector.Int8, 1)
	copies := must(b.Call("least", false, counts[:], 0))
	switch {
	case op.Op == "EXCEPT" && op.All:
		copies = b.operate("-", 0, counts[0], counts[1])
	case op.Op == "EXCEPT":
		return logical.Where(n, b.operate("=", 0, counts[1], zero))
	case !op.All:
		return logical.Where(n, b.operate(">", 0, copies, zero))
	}
	n, args := b.Compute(n, one, copies, one)
	return logical.New(&logical.Expand{Series: true, Args: args, Values: []logical.Column{b.NewColumn("copy", one.Type)}}, n)
}

// requireComparable refuses to group or sort by a type that has no "equality" or "ordering" operator.
func requireComparable(e *expr.Expr, operator string) {
	if !e.Type.Kind.Comparable() {
		panic(errorAt(e.Pos, pgerrcode.UndefinedFunction, "could not identify an %s operator for type %s", operator, e.Type))
	}
}
