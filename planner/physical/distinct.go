package physical

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// aggregate computes each count(DISTINCT) of one column from one set, if no row can be retracted.
func (b *Builder) aggregate(n *logical.Node, op *logical.Aggregate) Rows {
	r := b.Lower(n.Inputs[0])
	if b.mode(n.Inputs[0]) == plan.Retracting || !slices.ContainsFunc(op.Calls, logical.Call.CountsDistinct) {
		return b.group(n, op, r)
	}
	always := b.NewColumn("always", vector.Bool.Type())
	r = b.withComputed(r, append(slices.Clip(r.columns), always), map[logical.Column]*expr.Expr{always: expr.Bool(true)})
	merged, counts := *op, map[logical.Column]*expr.Expr{}
	merged.Calls = b.mergeDistinct(op.Calls, always, counts)
	return b.withComputed(b.group(n, &merged, r), n.Needed.List(), counts)
}

// mergeDistinct returns the calls to make, and puts in counts how to read the results of those that it replaced.
func (b *Builder) mergeDistinct(calls []logical.Call, always logical.Column, counts map[logical.Column]*expr.Expr) []logical.Call {
	var others, sets []logical.Call
	for _, call := range calls {
		if !call.CountsDistinct() {
			others = append(others, call)
			continue
		}
		i := slices.IndexFunc(sets, func(set logical.Call) bool {
			return set.Args[0] == call.Args[0] && len(set.Args) <= aggregate.MaxDistinctFilters
		})
		if i < 0 {
			i = len(sets)
			sets = append(sets, logical.Call{Result: b.NewColumn("distinct_counts", vector.Int8.Array().Type()), Args: call.Args[:1:1]})
		}
		set := &sets[i]
		set.Args = append(set.Args, cmp.Or(call.Filter, always))
		filters := len(set.Args) - 1
		set.Spec = aggregate.DistinctCounts(call.Spec.Args[0], filters)
		counts[call.Result], _ = b.Subscript(b.Read(set.Result), expr.Word(vector.Int4, int64(filters)), 0) // the kinds fit
	}
	return append(others, sets...)
}

// withComputed returns rows that have the given columns: those in computed, and others of r.
func (b *Builder) withComputed(r Rows, layout []logical.Column, computed map[logical.Column]*expr.Expr) Rows {
	exprs := make([]*expr.Expr, len(layout))
	for i, c := range layout {
		if exprs[i] = computed[c]; exprs[i] == nil {
			exprs[i] = b.Read(c)
		}
	}
	return b.project(r, layout, exprs)
}
