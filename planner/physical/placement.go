package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
)

// A placement says that each of a node's rows is on the worker that owns a key. For each part of that key it
// lists the columns that equal it. It is nil if nothing is known.
type placement [][]int

// place marks the node's keyed edges whose rows are already where they belong, and returns where its own are.
func (b *Builder) place(n *plan.Node) placement {
	inputs := make([]placement, len(n.From))
	for i := range n.From {
		edge := &n.From[i]
		switch edge.Exchange {
		case plan.Forward:
			inputs[i] = b.placements[edge.Node]
		case plan.Keyed:
			edge.InPlace = slices.EqualFunc(b.placements[edge.Node], edge.Keys, slices.Contains)
			for _, key := range edge.Keys {
				inputs[i] = append(inputs[i], []int{key})
			}
		}
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		return inputs[0].through(op.Columns)
	case *plan.Partial:
		return inputs[0].through(op.Keys)
	case *plan.Project:
		sources := make([]int, len(op.Exprs))
		for i, e := range op.Exprs {
			if sources[i] = plan.None; e.Op == expr.OpColumn {
				sources[i] = e.Index
			}
		}
		return inputs[0].through(sources)
	case *plan.Aggregate, *plan.HopAggregate, *plan.SessionAggregate, *plan.TopN, *plan.Over:
		return inputs[0]
	case *plan.Join:
		return joined(op, inputs[0], inputs[1], len(b.Graph.Nodes[n.From[0].Node].Kinds)).through(op.Columns)
	}
	return nil
}

// through returns the placement of rows whose column i is the old column sources[i].
func (p placement) through(sources []int) (moved placement) {
	for _, equal := range p {
		var columns []int
		for i, source := range sources {
			if slices.Contains(equal, source) {
				columns = append(columns, i)
			}
		}
		moved = append(moved, columns)
	}
	return moved
}

// joined returns the placement of a join's left columns and then its right. A side that may be padded tells nothing.
func joined(op *plan.Join, left, right placement, leftWidth int) placement {
	if op.Kind == plan.Right || op.Kind == plan.Full {
		return nil
	}
	if op.Kind != plan.Inner || right == nil {
		return left
	}
	both := make(placement, len(left))
	for i := range both {
		both[i] = []int{left[i][0], leftWidth + right[i][0]}
	}
	return both
}
