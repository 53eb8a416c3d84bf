package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// broadcastRows is the most that are worth copying to every worker, to leave the other side where it is.
const broadcastRows = 50_000

func (b *Builder) join(n *logical.Node, op *logical.Join) Rows {
	join, left, right := &plan.Join{Kind: op.Kind, Mode: b.modeOf(n)}, n.Inputs[0], n.Inputs[1]
	if op.Kind == plan.Left && !b.Lasting && !op.IsOneWay() && right.Estimate() > 2*left.Estimate() {
		join.Kind, left, right = plan.Right, right, left
	}
	var leftKeys, rightKeys, rest []*expr.Expr
	for _, e := range op.Conditions {
		if l, r, ok := logical.EquatedSides(e, left.Needed, right.Needed); ok {
			leftKeys, rightKeys, join.NullsMatch = append(leftKeys, l), append(rightKeys, r), append(join.NullsMatch, e.Name != "=")
		} else {
			rest = append(rest, e)
		}
	}
	kept := n.Needed.With(logical.ColumnsIn(rest...)).With(logical.SetOf(op.Times[:]...))
	// A snapshot reads its inputs in the order of the graph, and keeps the right side.
	r := b.forgetting(n, join, right, b.joinSide(right, rightKeys, kept))
	l := b.forgetting(n, join, left, b.joinSide(left, leftKeys, kept))
	both := Rows{columns: slices.Concat(l.columns, r.columns), places: vector.Positions(len(l.columns) + len(r.columns))}
	if len(rest) > 0 {
		join.Condition = both.positional(expr.And(rest...))
	}
	layout := n.Needed.List()
	join.Columns = both.placesOf(layout)
	node := plan.Node{Op: b.eachWindow(n, join, l.columns, r.columns), From: []plan.Edge{l.keyed(len(leftKeys)), r.keyed(len(leftKeys))}, Kinds: b.Kinds(layout)}
	if !b.Lasting && join.Kind != plan.Right && join.Kind != plan.Full && (len(leftKeys) == 0 || right.Estimate() < broadcastRows) {
		node.From = []plan.Edge{l.forward(), {Node: r.node, Exchange: plan.Broadcast}}
	}
	switch times := [2]int(both.placesOf(op.Times[:])); {
	case op.Within != nil:
		node.Op, node.Lag = &plan.IntervalJoin{Join: *join, Times: times, Lower: op.Within.Lower, Upper: op.Within.Upper}, op.Within.Lag()
	case op.Asof != "":
		node.Op = &plan.AsofJoin{Join: *join, Times: times, Forward: op.LooksForward(), Strict: op.IsStrict()}
	case op.Lookup:
		node.Op, node.From[1].Aside = &plan.LookupJoin{Join: *join}, true
	}
	return b.unretracted(n, b.addNode(node, layout), join.Mode != b.modeOf(n))
}

// joinSide returns an input with its keys first, and then the other columns that it has among kept.
func (b *Builder) joinSide(n *logical.Node, keys []*expr.Expr, kept logical.Set) Rows {
	var layout []logical.Column
	for _, key := range keys {
		if key.Op == expr.OpColumn {
			layout = append(layout, key.Index)
		} else {
			layout = append(layout, b.NewColumn("key", key.Type))
		}
	}
	layout = keysFirst(layout, n.Needed.Within(kept))
	for _, c := range layout[len(keys):] {
		keys = append(keys, b.Read(c))
	}
	return b.project(b.Lower(n), layout, keys)
}
