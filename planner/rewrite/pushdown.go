package rewrite

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

type conditions = []*expr.Expr

// push returns n filtered by the conditions, with those and its own filters as low as they can go.
func (r rewriter) push(n *logical.Node, filter conditions) *logical.Node {
	switch op := n.Op.(type) {
	case *logical.Filter:
		return r.push(n.Inputs[0], slices.Concat(r.simplify(op.Conditions), filter))
	case *logical.Join:
		return r.pushJoin(n, op, filter)
	case *logical.Union:
		for i, input := range n.Inputs {
			renamed := make(conditions, len(filter))
			for j, e := range filter {
				renamed[j] = logical.Substitute(e, op.Columns, func(c int) *expr.Expr { return r.Read(op.Sources[i][c]) })
			}
			n.Inputs[i] = r.push(input, renamed)
		}
		return n
	case *logical.Over:
		noteBest(op, filter)
	}
	var below, above conditions
	for _, e := range filter {
		if lowered := r.through(n, e); lowered != nil {
			below = append(below, lowered)
		} else {
			above = append(above, e)
		}
	}
	for i, input := range n.Inputs {
		n.Inputs[i] = r.push(input, below)
	}
	return logical.Where(n, above...)
}

// through returns a condition on n's input that does the work of one on its output, or nil.
func (r rewriter) through(n *logical.Node, e *expr.Expr) *expr.Expr {
	reads := logical.ColumnsIn(e)
	within := func(columns []logical.Column) bool {
		return len(columns) > 0 && logical.SetOf(columns...).Covers(reads)
	}
	passes := false
	switch op := n.Op.(type) {
	case *logical.Map:
		return inline(e, op)
	case *logical.Aggregate:
		passes = within(op.Keys)
	case *logical.TopN:
		passes = within(op.Partition)
	case *logical.CountWindow:
		passes = within(op.Partition)
	case *logical.Match:
		passes = within(op.Partition)
	case *logical.Over:
		passes = within(op.Partition)
	case *logical.Window:
		passes = op.Session == nil && !reads.Meets(n.Added()) || within(op.Partition)
	case *logical.Expand, *logical.During:
		passes = !reads.Meets(n.Added())
	}
	if passes && !e.Volatile() {
		return e
	}
	return nil
}

// inline returns e with the definitions of a map's columns, or nil if repeating those would be wrong or costly.
func inline(e *expr.Expr, m *logical.Map) *expr.Expr {
	const mostNodes = 200
	added := 0
	inlined := logical.Substitute(e, m.Columns, func(i int) *expr.Expr {
		if m.Exprs[i].Volatile() {
			added += mostNodes
		}
		m.Exprs[i].Walk(func(*expr.Expr) { added++ })
		return m.Exprs[i]
	})
	if added > mostNodes {
		return nil
	}
	return inlined
}

// simplify folds conditions and splits them into as many as it can. One that fails to fold is left for later.
func (r rewriter) simplify(filter conditions) (simple conditions) {
	if len(filter) == 0 {
		return nil
	}
	whole := expr.And(filter...)
	if folded, err := expr.Fold(whole, r.Zone); err == nil {
		whole = folded
	}
	for _, e := range logical.Conjuncts(whole) {
		if !isConstant(e, true) {
			simple = append(simple, factor(e)...)
		}
	}
	return simple
}

// factor takes what every arm of an OR has out of it, where a join or an index can use it.
func factor(e *expr.Expr) conditions {
	if e.Op != expr.OpOr || e.Volatile() {
		return conditions{e}
	}
	common := logical.Conjuncts(e.Args[0])
	for _, arm := range e.Args[1:] {
		own := logical.Conjuncts(arm)
		if common = slices.DeleteFunc(common, func(c *expr.Expr) bool { return c.CanFail() || !contains(own, c) }); len(common) == 0 {
			return conditions{e}
		}
	}
	arms := make(conditions, len(e.Args))
	for i, arm := range e.Args {
		arms[i] = expr.And(slices.DeleteFunc(logical.Conjuncts(arm), func(c *expr.Expr) bool { return contains(common, c) })...)
	}
	return append(common, expr.Or(arms...))
}

func contains(list conditions, e *expr.Expr) bool {
	return slices.ContainsFunc(list, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// isConstant reports whether e is a constant that a filter treats as the given truth.
func isConstant(e *expr.Expr, truth bool) bool {
	return e.Op == expr.OpConstant && (e.Value.Words[0] != 0) == truth
}

func (r rewriter) pushJoin(n *logical.Node, op *logical.Join, filter conditions) *logical.Node {
	if op.IsOneWay() {
		return r.pushOneWay(n, op, filter)
	}
	if op.Kind == plan.Full && r.rejectsNulls(filter, n.Inputs[1]) {
		slices.Reverse(n.Inputs)
		op.Kind = plan.Left
	} else if op.Kind == plan.Full && r.rejectsNulls(filter, n.Inputs[0]) {
		op.Kind = plan.Left
	}
	if op.Kind == plan.Inner || op.Kind == plan.Left && r.rejectsNulls(filter, n.Inputs[1]) {
		op.Kind = plan.Inner
		return r.orderJoins(n, filter)
	}
	var left, right conditions
	if op.Conditions = r.simplify(op.Conditions); op.Kind != plan.Full {
		left, filter = splitBy(filter, n.Inputs[0].Outputs())
		right, op.Conditions = splitBy(op.Conditions, n.Inputs[1].Outputs())
	}
	n.Inputs[0], n.Inputs[1] = r.push(n.Inputs[0], left), r.push(n.Inputs[1], right)
	return logical.Where(n, filter...)
}

// splitBy separates the conditions that need only the given columns.
func splitBy(filter conditions, columns logical.Set) (inside, rest conditions) {
	for _, e := range filter {
		if columns.Covers(logical.ColumnsIn(e)) && !e.Volatile() {
			inside = append(inside, e)
		} else {
			rest = append(rest, e)
		}
	}
	return inside, rest
}

// rejectsNulls reports whether the filter drops every row in which a side of an outer join is padded.
func (r rewriter) rejectsNulls(filter conditions, side *logical.Node) bool {
	if len(filter) == 0 {
		return false
	}
	columns := side.Outputs().List()
	padded := logical.Substitute(expr.And(filter...), columns, func(i int) *expr.Expr { return expr.Null(r.Type(columns[i])) })
	folded, err := expr.Fold(padded, r.Zone)
	return err == nil && slices.ContainsFunc(logical.Conjuncts(folded), func(e *expr.Expr) bool { return isConstant(e, false) })
}
