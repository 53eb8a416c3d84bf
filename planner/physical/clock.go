package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
)

func (b *Builder) during(n *logical.Node, op *logical.During) Rows {
	r, layout := b.narrowed(n.Inputs[0])
	bounds := slices.Clone(op.Bounds)
	for i := range bounds {
		bounds[i].Column = r.place(bounds[i].Column)
	}
	return b.add(&plan.During{Bounds: bounds}, layout, r.forward(), b.endless())
}

// Hold keeps the result back until the query's triggers release it, if it has any.
func (b *Builder) Hold(r Rows) Rows {
	if b.Triggers == (plan.Triggers{}) {
		return r
	}
	b.Root.Traits.Roles = nil // the watermark goes on while rows are held
	layout := b.Root.Needed.List()
	from := []plan.Edge{b.Arrange(r, layout).gathered()}
	if b.Emit.Signal != 0 {
		from = append(from, b.endless())
	}
	return b.add(&plan.Hold{}, layout, from...)
}

func (b *Builder) endless() plan.Edge { return b.add(&plan.Endless{}, nil).forward() }
