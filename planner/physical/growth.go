package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// Growing says, for each node so far, whether its output can add up to ever more rows.
func (b *Builder) Growing() []bool {
	endless := map[uint64]bool{}
	b.Root.Walk(func(n *logical.Node) {
		if scan, ok := n.Op.(*logical.Scan); ok {
			endless[scan.Object.ID] = scan.Object.IsEndless()
		}
	})
	growing := make([]bool, len(b.Graph.Nodes))
	for i, n := range b.Graph.Nodes {
		fed := slices.ContainsFunc(n.From, func(edge plan.Edge) bool { return growing[edge.Node] })
		switch op := n.Op.(type) {
		case *plan.Scan:
			growing[i] = endless[op.Relation]
		case *plan.Additions:
			growing[i] = true
		case *plan.Aggregate:
			growing[i] = fed && op.Keys > 0 && !op.Resets && !op.Forgets
		case *plan.TopN:
			growing[i] = fed && op.Partition > 0
		case *plan.During:
			growing[i] = fed && !slices.ContainsFunc(op.Bounds, func(bound plan.Bound) bool { return bound.Until })
		case *plan.Limit:
			growing[i] = fed && op.Count == plan.None
		default:
			growing[i] = fed
		}
	}
	return growing
}

// mayForget reports whether state_ttl applies to the rows of n. It does not if they can be retracted: the
// retraction of a forgotten row would find nothing to undo.
func (b *Builder) mayForget(n *logical.Node, r Rows) bool {
	return b.StateTTL > 0 && n.Traits.Changes == "" && b.Growing()[r.node]
}

// withDeadline adds a last column that says when the rows' state_ttl is up.
func (b *Builder) withDeadline(r Rows) (Rows, logical.Column) {
	deadline, place := b.NewColumn("deadline", vector.TimestampTZ.Type()), len(b.Layouts[r.node])
	timed := b.add(&plan.Deadline{TTL: b.StateTTL}, append(slices.Clip(b.Layouts[r.node]), deadline), r.forward())
	timed.columns, timed.places = append(slices.Clip(r.columns), deadline), append(slices.Clip(r.places), place)
	return timed, deadline
}

// forgetting returns one input of a join, with each row retracted when its state_ttl is up, if that applies.
// A semi join that retracts nothing would give a row again whenever its matches came back.
func (b *Builder) forgetting(n *logical.Node, join *plan.Join, input *logical.Node, r Rows) Rows {
	op := n.Op.(*logical.Join)
	keepsAll := op.Within == nil && op.Asof == "" && !op.Lookup && n.WindowBounds == nil
	if !keepsAll || op.Kind != plan.Inner && n.Traits.Changes == "" || !b.mayForget(input, r) {
		return r
	}
	join.Mode = plan.Retracting
	timed, deadline := b.withDeadline(r)
	during := &plan.During{Bounds: []plan.Bound{{Column: timed.place(deadline), Until: true}}}
	timed.node = b.add(during, b.Layouts[timed.node], timed.forward(), b.endless()).node
	return b.Arrange(timed, r.columns)
}

// unretracted keeps what n forgets from being retracted, if nothing else would retract its rows.
func (b *Builder) unretracted(n *logical.Node, r Rows, forgets bool) Rows {
	if !forgets || n.Traits.Changes != "" {
		return r
	}
	return b.add(&plan.Additions{}, r.columns, r.forward())
}
