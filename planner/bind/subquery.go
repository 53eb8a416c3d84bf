package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// A subquery is a bound SubLink. For ANY and ALL, its deferred's operand is the comparison with one of its rows.
type subquery struct {
	relation
	link *ast.SubLink
	name string
}

func (b *block) subLink(link *ast.SubLink) *expr.Expr {
	left := b.fieldValues(&ast.Row{Fields: link.Left})
	s := &subquery{relation: b.query(link.Query, b.inner()), link: link}
	d, t := &deferred{pos: link.Pos, subquery: s}, vector.Bool.Type()
	if link.Kind == ast.ExistsRow {
		s.name = "exists"
		return b.postpone(d, s.name, t)
	}
	b.settle(&s.relation)
	if link.Kind == ast.AnyRow || link.Kind == ast.AllRows {
		d.operands = []*expr.Expr{b.rowTest(left, s)}
		if link.Kind == ast.AllRows { // it is NOT ANY of the opposite
			return expr.Not(b.postpone(d, "any", t))
		}
		return b.postpone(d, "any", t)
	}
	if len(s.outputs) != 1 {
		panic(errorAt(link.Pos, pgerrcode.SyntaxError, "subquery must return only one column"))
	}
	if s.name, t = s.outputs[0].name, s.outputs[0].value.Type; link.Kind == ast.ArrayOfRows {
		s.name, t = "array", t.Array()
		b.arrayOfRows(s)
	}
	return b.postpone(d, s.name, t)
}

// rowSubquery binds a subquery that a row is compared with, and returns its one row as a record.
func (b *block) rowSubquery(link *ast.SubLink, width int) *expr.Expr {
	s := &subquery{relation: b.query(link.Query, b.inner()), link: link}
	s.requireWidth(width)
	b.settle(&s.relation)
	s.outputs = []output{{value: recordOf(s.outputs, link.Pos)}}
	b.settle(&s.relation)
	return b.postpone(&deferred{pos: link.Pos, subquery: s}, "row", s.outputs[0].value.Type)
}

func (s *subquery) requireWidth(width int) {
	if width != len(s.outputs) {
		amount := map[bool]string{true: "many", false: "few"}[len(s.outputs) > width]
		panic(errorAt(s.link.Pos, pgerrcode.SyntaxError, "subquery has too %s columns", amount))
	}
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

func (b *block) rowTest(left []*expr.Expr, s *subquery) *expr.Expr {
	s.requireWidth(len(left))
	right := make([]*expr.Expr, len(left))
	for i, o := range s.outputs {
		left[i], right[i] = b.once(left[i]), o.value
	}
	test := must(b.Condition("ANY or ALL", b.compareRows(s.link.Operator, left, right, s.link.Pos)))
	if s.link.Kind != ast.AllRows {
		return test
	}
	if opposite := opposites[s.link.Operator]; opposite != "" {
		return b.compareRows(opposite, left, right, s.link.Pos)
	}
	return expr.Not(test)
}

// arrayOfRows turns ARRAY(query) into a scalar subquery over array_agg.
func (b *block) arrayOfRows(s *subquery) {
	rows := b.newBlock(b.inner(), source{node: s.node, order: s.order})
	call := rows.newAggregate("array_agg", []*expr.Expr{s.outputs[0].value}, s.link.Pos)
	rows.inheritOrder(call)
	rows.aggregates = []*aggregateCall{call}
	rows.group(nil, nil)
	empty := must(b.Cast(expr.String("{}", 0), b.Type(call.result), expr.Implicit, 0))
	value := logical.Coalesce(b.Read(call.result), empty)
	value.Type = s.outputs[0].value.Type.Array() // with the modifier of its elements
	array := rows.columns(value)
	s.relation = relation{node: rows.node, outputs: []output{{value: b.Read(array[0])}}}
}

// prepare checks what a subquery reads of grouped rows, and returns its test, if it has one, ready to evaluate.
func (b *block) prepare(d *deferred, guards []*expr.Expr) (test *expr.Expr) {
	if b.grouping != nil {
		for _, c := range d.subquery.node.Free().List() {
			b.requireGrouped(b.readAt(c, d.pos))
		}
	}
	if len(d.operands) == 0 {
		return nil
	}
	return b.resolve(b.regroup(d.operands[0]), guards)
}

// semiJoin applies a condition that is just [NOT] EXISTS or ANY as a join, and reports whether it was one.
func (b *block) semiJoin(condition *expr.Expr) bool {
	kind := plan.Semi
	if condition.Name == expr.NameNot {
		kind, condition = plan.Anti, condition.Args[0]
	}
	d := b.deferredAs(condition)
	if d == nil || d.subquery == nil || d.value != nil {
		return false
	}
	// NOT IN is unknown, not true, where a comparison is.
	if quantified := len(d.operands) > 0; d.subquery.link.Kind != ast.ExistsRow && (!quantified || kind == plan.Anti) {
		return false
	}
	test := b.prepare(d, nil)
	link := b.Decorrelate(b.node, d.subquery.node, nil, false)
	if test != nil {
		link.On = append(link.On, test)
	}
	b.node = logical.New(&logical.Join{Kind: kind, Conditions: link.On}, b.node, link.Inner)
	return true
}

// subqueryValue joins a subquery to the block's rows, at most one row to each, and returns its value.
func (b *block) subqueryValue(d *deferred, guards []*expr.Expr) *expr.Expr {
	s, test := d.subquery, b.prepare(d, guards)
	switch {
	case test != nil:
		return b.anyValue(s.node, test, guards)
	case s.link.Kind == ast.ExistsRow:
		return b.exists(s.node, guards)
	}
	return b.scalarValue(s.node, s.outputs[0].value, guards)
}

func (b *block) exists(inner *logical.Node, guards []*expr.Expr) *expr.Expr {
	return expr.IsTrue(b.summarize(inner, guards, summary{"bool_or", expr.Bool(true)})[0])
}

// A summary is an aggregate of a subquery's rows.
type summary struct {
	name string
	arg  *expr.Expr // nil for count(*)
}

// summarize returns aggregates of the rows that inner has for each of the block's. They may be NULL if it has none.
func (b *block) summarize(inner *logical.Node, guards []*expr.Expr, summaries ...summary) []*expr.Expr {
	calls, results := make([]logical.Call, len(summaries)), make([]*expr.Expr, len(summaries))
	for i, s := range summaries {
		var args []*expr.Expr
		if s.arg != nil {
			args = append(args, s.arg)
		}
		call := b.newAggregate(s.name, args, 0)
		calls[i], results[i] = logical.Call{Result: call.result, Spec: call.spec}, b.Read(call.result)
		inner, calls[i].Args = b.Compute(inner, call.args...)
	}
	b.joinGroups(inner, calls, guards)
	return results
}

func (b *block) joinGroups(inner *logical.Node, calls []logical.Call, guards []*expr.Expr) {
	b.joinLinked(b.Decorrelate(b.node, inner, guards, true), calls)
}

func (b *block) joinLinked(link logical.Link, calls []logical.Call) {
	groups := logical.New(&logical.Aggregate{Keys: logical.SetOf(link.Keys...).List(), Calls: calls}, link.Inner)
	b.node = logical.New(&logical.Join{Kind: plan.Left, Conditions: link.On}, b.node, groups)
}

func (b *block) scalarValue(inner *logical.Node, value *expr.Expr, guards []*expr.Expr) *expr.Expr {
	base, overBase := inner, value
	for m, ok := base.Op.(*logical.Map); ok && !slices.ContainsFunc(m.Exprs, (*expr.Expr).Volatile); m, ok = base.Op.(*logical.Map) {
		base, overBase = base.Inputs[0], logical.Substitute(overBase, m.Columns, func(i int) *expr.Expr { return m.Exprs[i] })
	}
	switch op := base.Op.(type) {
	case *logical.Values:
		if op.Rows.Len == 1 && len(op.Columns) == 0 {
			return overBase
		}
	case *logical.Aggregate:
		if len(op.Keys) == 0 {
			b.joinGroups(base.Inputs[0], op.Calls, guards)
			return b.orEmpty(overBase, op.Calls)
		}
	}
	results := b.summarize(inner, guards, summary{"count", nil}, summary{"any_value", value})
	return logical.Case(expr.SingleRow(results[0]), results[1], expr.Null(value.Type))
}

// orEmpty gives each aggregate in e its value over no rows, such as count's zero, where a join has left it NULL.
func (b *block) orEmpty(e *expr.Expr, calls []logical.Call) *expr.Expr {
	for _, call := range calls {
		empty := must(aggregate.OverNoRows(call.Spec))
		if !empty.IsNull(0) {
			filled := logical.Coalesce(b.Read(call.Result), expr.Constant(empty))
			e = logical.Substitute(e, []logical.Column{call.Result}, func(int) *expr.Expr { return filled })
		}
	}
	return e
}

// anyValue returns whether a test is true of some row of inner; if not, it is NULL if the test is NULL of some row.
func (b *block) anyValue(inner *logical.Node, test *expr.Expr, guards []*expr.Expr) *expr.Expr {
	yes, no, unknown := expr.Bool(true), expr.Bool(false), expr.Null(vector.Bool.Type())
	own := inner.Outputs()
	if test.Op != expr.OpCall || opposites[test.Name] == "" || logical.ColumnsIn(test.Args[0]).Meets(own) ||
		test.Name != "=" && !hasExtremes(test.Args[1].Type.Kind) {
		results := b.summarize(inner, guards, summary{"bool_or", test}, summary{"bool_or", expr.IsNull(test)})
		return logical.Case(results[0], yes, results[1], unknown, no)
	}
	// A plain comparison need not be made with every row: equality is a join, and the extremes settle the others.
	left, right := test.Args[0], test.Args[1]
	var found, hasNull *expr.Expr
	if test.Name == "=" {
		found, hasNull = b.membership(inner, test, guards)
	} else {
		results := b.summarize(inner, guards, summary{"min", right}, summary{"max", right}, summary{"bool_or", expr.IsNull(right)})
		found, hasNull = expr.Or(b.operate(test.Name, 0, left, results[0]), b.operate(test.Name, 0, left, results[1])), results[2]
	}
	return logical.Case(found, yes, expr.IsNull(hasNull), no, expr.Or(hasNull, expr.IsNull(left)), unknown, no)
}

// membership returns whether some row of inner meets an equality, and whether some row's side of it is NULL.
// Both read one decorrelated inner, as decorrelating changes it.
func (b *block) membership(inner *logical.Node, equality *expr.Expr, guards []*expr.Expr) (found, hasNull *expr.Expr) {
	link := b.Decorrelate(b.node, inner, guards, true)
	left, right := equality.Args[0], equality.Args[1]
	if left.CanFail() && len(guards) > 0 {
		left = logical.Case(expr.And(guards...), left, expr.Null(left.Type))
	}
	rows, computed := b.Compute(link.Inner, right, expr.IsNull(right))
	sources := logical.SetOf(append(computed[:1:1], link.Keys...)...).List()
	copies := b.Copies(sources)
	copied := func(e *expr.Expr) *expr.Expr {
		return logical.Substitute(e, sources, func(i int) *expr.Expr { return b.Read(copies[i]) })
	}
	value := copied(b.Read(computed[0]))
	on := []*expr.Expr{copied(expr.And(link.On...)), b.operate("=", 0, left, value)}
	values := logical.New(&logical.Aggregate{Keys: copies}, logical.Share(rows)(copies, sources))
	b.node = logical.New(&logical.Join{Kind: plan.Left, Conditions: on}, b.node, values)

	nulls := b.newAggregate("bool_or", []*expr.Expr{b.Read(computed[1])}, 0)
	link.Inner = rows
	b.joinLinked(link, []logical.Call{{Result: nulls.result, Spec: nulls.spec, Args: computed[1:]}})
	return expr.Not(expr.IsNull(value)), b.Read(nulls.result)
}

func hasExtremes(kind vector.Kind) bool {
	spec, err := aggregate.Resolve("min", []vector.Kind{kind})
	return err == nil && spec.ResultKind() == kind
}
