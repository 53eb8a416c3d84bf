package rewrite

import (
	"slices"

	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// A pruner drops the columns that nothing reads, down to the scans, so that they are never decoded.
type pruner struct {
	shared map[*logical.Shared]logical.Set
}

func (r rewriter) prune() {
	p := pruner{map[*logical.Shared]logical.Set{}}
	needed := logical.SetOf(slices.Concat(r.Columns, logical.KeyColumns(r.Order))...)
	if r.Lasting { // results are sorted by it as they appear
		needed.Add(r.Root.Traits.WindowBound(r.Root.Outputs()))
	}
	p.prune(r.Root, needed)
	for _, shared := range slices.Backward(r.Root.CountRefs()) {
		p.prune(shared.Node, p.shared[shared])
	}
}

func (p pruner) prune(n *logical.Node, needed logical.Set) {
	n.Needed = needed
	if p.narrow(n, needed) {
		*n = *n.Inputs[0]
		p.prune(n, needed)
		return
	}
	below := needed.Without(n.Added()).With(n.Reads())
	for i, input := range n.Inputs {
		switch op := n.Op.(type) {
		case *logical.Union:
			p.prune(input, logical.SetOf(op.Sources[i]...))
		case *logical.Recursion:
			p.prune(input, logical.SetOf(op.Sources[i]...))
		default:
			p.prune(input, below.Within(input.Outputs()))
		}
	}
}

// narrow drops what the node makes and nothing needs, and reports whether it is left with nothing to do.
func (p pruner) narrow(n *logical.Node, needed logical.Set) (idle bool) {
	switch op := n.Op.(type) {
	case *logical.Scan:
		if !needed.Has(op.Proctime) {
			op.Proctime, op.ByClock = 0, false
		}
		if !needed.Has(op.Arrival) {
			op.Arrival = 0
		}
		if !needed.Has(op.Late) {
			op.Late = 0
		} else {
			needed = needed.With(logical.SetOf(op.Columns[op.Object.Watermark.Column]))
		}
		op.Positions, op.Columns = keep(op.Positions, op.Columns, needed), keep(op.Columns, op.Columns, needed)
	case *logical.Values:
		if op.Pending {
			break
		}
		op.Rows = &vector.Batch{Columns: keep(op.Rows.Columns, op.Columns, needed), Len: op.Rows.Len}
		op.Columns = keep(op.Columns, op.Columns, needed)
	case *logical.Map:
		op.Exprs, op.Columns = keep(op.Exprs, op.Columns, needed), keep(op.Columns, op.Columns, needed)
		return len(op.Columns) == 0
	case *logical.Over:
		if op.Final { // its traits rest on all its calls
			break
		}
		op.Calls, op.Results = keep(op.Calls, op.Results, needed), keep(op.Results, op.Results, needed)
		return len(op.Calls) == 0 && !op.Timed
	case *logical.Aggregate:
		op.Calls = slices.DeleteFunc(op.Calls, func(call logical.Call) bool { return !needed.Has(call.Result) })
	case *logical.TopN:
		if op.TakesFirst(n.Inputs[0].Traits) && !op.Stepwise {
			op.Ties = nil
		}
	case *logical.Union:
		for i, sources := range op.Sources {
			op.Sources[i] = keep(sources, op.Columns, needed)
		}
		op.Columns = keep(op.Columns, op.Columns, needed)
	case *logical.Ref:
		op.Sources, op.Columns = keep(op.Sources, op.Columns, needed), keep(op.Columns, op.Columns, needed)
		p.shared[op.Shared] = p.shared[op.Shared].With(logical.SetOf(op.Sources...))
	}
	return false
}

// keep returns the items that go with needed columns.
func keep[T any](items []T, columns []logical.Column, needed logical.Set) []T {
	kept := make([]T, 0, len(items))
	for i, c := range columns {
		if needed.Has(c) {
			kept = append(kept, items[i])
		}
	}
	return kept
}
