package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// onTime leaves out the rows that have no place in an order by time. Those of a closing window are never late.
func (b *Builder) onTime(r Rows, order []vector.SortKey, input logical.Traits) Rows {
	role := input.Roles[order[0].Column]
	timing := plan.Timing{Time: r.place(order[0].Column), Watermarked: role.Event && !role.Window}
	return b.add(&plan.OnTime{Timing: timing}, r.columns, r.forward())
}

func (r Rows) timeOrder(partition []logical.Column, order []vector.SortKey, input logical.Traits) plan.TimeOrder {
	return plan.TimeOrder{Partition: len(partition), Keys: r.sortKeys(order), Delay: input.Delay(order[0].Column)}
}

func (b *Builder) match(n *logical.Node, op *logical.Match) Rows {
	input := n.Inputs[0]
	r := b.onTime(b.Arrange(b.Lower(input), keysFirst(op.Partition, input.Needed)), op.Order, input.Traits)
	m := &plan.Match{Mode: b.mode(input), TimeOrder: r.timeOrder(op.Partition, op.Order, input.Traits), Rules: op.Rules, Measures: r.formula(op.Measures)}
	for _, condition := range op.Conditions {
		m.Conditions = append(m.Conditions, r.formula(condition))
	}
	layout := slices.Concat(op.Partition, op.Results)
	return b.addNode(plan.Node{Op: m, From: []plan.Edge{r.keyed(m.Partition)}, Kinds: b.Kinds(layout), Lag: op.Lag(input.Traits)}, layout)
}

// formula returns f with positions for the columns that it reads.
func (r Rows) formula(f plan.Formula) plan.Formula {
	f.Reads = slices.Clone(f.Reads)
	for i := range f.Reads {
		args := slices.Clone(f.Reads[i].Args)
		for j, arg := range args {
			args[j] = r.positional(arg)
		}
		f.Reads[i].Args = args
	}
	return f
}
