package rewrite

import (
	"slices"

	"github.com/streamsql/streamsql/planner/logical"
)

// groupDistinctCounts has a snapshot that only counts the distinct values of one column group by that column first.
// Groups are shared among the workers and can move to disk, and one set of all the values can do neither.
func (r rewriter) groupDistinctCounts() {
	if r.Lasting {
		return
	}
	r.Root.Walk(func(n *logical.Node) {
		op, is := n.Op.(*logical.Aggregate)
		if !is || len(op.Keys) > 0 || len(op.Calls) == 0 {
			return
		}
		counted := op.Calls[0].Args
		differs := func(call logical.Call) bool {
			return !call.CountsDistinct() || call.Filter != 0 || !slices.Equal(call.Args, counted)
		}
		if slices.ContainsFunc(op.Calls, differs) {
			return
		}
		for i := range op.Calls {
			op.Calls[i].Spec.Distinct = false
		}
		n.Inputs[0] = logical.New(&logical.Aggregate{Keys: slices.Clone(counted)}, n.Inputs[0])
	})
}
