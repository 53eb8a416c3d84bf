package rewrite

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// closeByWindow has a node that treats windows apart wait for each to close, and reports whether it does.
func (r rewriter) closeByWindow(n *logical.Node) bool {
	if !r.Lasting || r.revises() {
		return false
	}
	// A start is best, as FLUSH STREAM judges the rows by it, unless it would keep windows past their ends.
	merit := func(key []logical.Column) int64 {
		if role := n.Inputs[0].Traits.Roles[key[0]]; !role.Shared {
			return role.ToEnd
		}
		return -1
	}
	areBounds := func(input *logical.Node, c logical.Column) bool { return input.Traits.Roles[c].Window }
	for _, key := range keysOf(n) {
		if slices.EqualFunc(n.Inputs, key, areBounds) && (n.WindowBounds == nil || merit(key) > merit(n.WindowBounds)) {
			n.WindowBounds = key
		}
	}
	return n.WindowBounds != nil
}

// keysOf returns the keys by which a join, top-N or window function keeps rows apart. Each is a column of every input.
func keysOf(n *logical.Node) (keys [][]logical.Column) {
	switch op := n.Op.(type) {
	case *logical.TopN:
		return slices.Collect(slices.Chunk(op.Partition, 1))
	case *logical.Over:
		return slices.Collect(slices.Chunk(op.Partition, 1))
	case *logical.Join:
		left, right := n.Inputs[0].Outputs(), n.Inputs[1].Outputs()
		for _, e := range op.Conditions {
			if l, r, equated := logical.EquatedSides(e, left, right); equated && l.Op == expr.OpColumn && r.Op == expr.OpColumn && !op.IsOneWay() {
				keys = append(keys, []logical.Column{l.Index, r.Index})
			}
		}
	}
	return keys
}

// chooseJoin settles whether a join that is not by window follows the watermark.
func (r rewriter) chooseJoin(n *logical.Node, op *logical.Join) error {
	left, right := n.Inputs[0], n.Inputs[1]
	areEventTimes := func(times [2]logical.Column) bool {
		return left.Traits.Roles[times[0]].Event && right.Traits.Roles[times[1]].Event
	}
	switch {
	case op.Lookup && left.Traits.Changes != "":
		return sqlerr.Unsupported("a lookup join of rows that can change").At(op.Pos).
			WithDetail("These could, because %s.", left.Traits.Changes).
			WithHint("Without FOR SYSTEM_TIME AS OF, the join follows the changes of both sides.")
	case op.Asof != "":
		if r.Lasting && !areEventTimes(op.Times) || !r.Type(op.Times[0]).Kind.OrderedByWord() {
			return r.asofByOver(n, op)
		}
	case !op.Lookup && r.Lasting:
		for _, bounds := range r.TimeBounds(op.Conditions, left.Outputs(), right.Outputs()) {
			if areEventTimes(bounds.Times) {
				op.Times, op.Within = bounds.Times, &bounds
				op.Conditions = slices.DeleteFunc(op.Conditions, func(e *expr.Expr) bool { return slices.Contains(bounds.Implied, e) })
				break
			}
		}
	}
	return nil
}

// pushOneWay is pushJoin for an ASOF or lookup join, whose sides must keep their places.
func (r rewriter) pushOneWay(n *logical.Node, op *logical.Join, filter conditions) *logical.Node {
	left, filter := splitBy(filter, n.Inputs[0].Outputs())
	var right conditions
	if op.Lookup {
		if op.Conditions = r.simplify(op.Conditions); op.Kind == plan.Inner {
			op.Conditions, filter = append(op.Conditions, filter...), nil
		}
		right, op.Conditions = splitBy(op.Conditions, n.Inputs[1].Outputs())
	}
	n.Inputs[0], n.Inputs[1] = r.push(n.Inputs[0], left), r.push(n.Inputs[1], right)
	return logical.Where(n, filter...)
}

// timelyPair returns two parts between whose times there are bounds, the first as the query was written, or nil.
// They are joined before any other: after a plain join, a time is no longer an event time.
func (r rewriter) timelyPair(g *joinGraph) (a, b *joinPart) {
	if !r.Lasting || len(g.parts) == 2 {
		return nil, nil
	}
	var all conditions
	for _, edge := range g.edges {
		all = append(all, edge.condition)
	}
	for i, b := range g.parts {
		for _, a := range g.parts[:i] {
			if a != b && len(r.TimeBounds(all, a.columns, b.columns)) > 0 {
				return a, b
			}
		}
	}
	return nil, nil
}
