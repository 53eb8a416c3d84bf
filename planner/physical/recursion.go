package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

// A round is a recursion's step while it is built. What does not read the working rows is computed once, outside.
type round struct {
	of      *logical.Recursion
	outside *Builder
	inputs  []plan.Edge
}

func (b *Builder) feed(n *logical.Node) Rows {
	r, layout := b.round.outside.narrowed(n)
	b.round.inputs = append(b.round.inputs, r.gathered())
	return b.add(&plan.Feed{Input: len(b.round.inputs) - 1}, layout)
}

func (b *Builder) recursion(n *logical.Node, op *logical.Recursion) Rows {
	step := &Builder{Query: b.Query, Graph: &plan.Graph{Zone: b.Graph.Zone}, shared: map[*logical.Shared]Rows{}}
	step.round = &round{op, b, []plan.Edge{b.Arrange(b.Lower(n.Inputs[0]), op.Sources[0]).gathered()}}
	step.Return(step.Arrange(step.Lower(n.Inputs[1]), op.Sources[1]))
	return b.add(&plan.Recursion{Step: step.Graph, Distinct: op.Distinct, Linear: isLinear(step.Graph)}, op.Columns, step.round.inputs...)
}

// isLinear reports whether each working row goes through a step by itself, with nothing waiting for the last.
func isLinear(step *plan.Graph) bool {
	isConstant := func(edge plan.Edge) bool {
		n := step.Nodes[edge.Node]
		for len(n.From) == 1 {
			n = step.Nodes[n.From[0].Node]
		}
		feed, ok := n.Op.(*plan.Feed)
		return ok && feed.Input > 0
	}
	for _, n := range step.Nodes {
		switch op := n.Op.(type) {
		case *plan.Feed, *plan.Project, *plan.Filter, *plan.Series, *plan.Unnest:
		case *plan.Union:
			if slices.ContainsFunc(n.From, isConstant) {
				return false
			}
		case *plan.Join:
			if op.Kind == plan.Right || op.Kind == plan.Full || !isConstant(n.From[1]) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
