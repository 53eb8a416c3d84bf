package physical

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// thenBy extends an order by those of some columns that it does not have, ascending.
func thenBy(order []vector.SortKey, columns []logical.Column) []vector.SortKey {
	keys, used := slices.Clone(order), logical.SetOf(logical.KeyColumns(order)...)
	for _, c := range columns {
		if !used.Has(c) {
			used.Add(c)
			keys = append(keys, vector.SortKey{Column: c})
		}
	}
	return keys
}

// Sort orders all of a snapshot's rows, or the rows of each step of a lasting query. Ties fall to the given columns,
// and the result has just those and the keys.
func (b *Builder) Sort(r Rows, order []vector.SortKey, columns []logical.Column) Rows {
	if len(order) > 0 && len(r.sorted) >= len(order) && slices.Equal(r.sorted[:len(order)], order) {
		return r
	}
	return b.sort(r, thenBy(order, columns), plan.None)
}

// sort returns the first rows, with just the columns of the keys.
func (b *Builder) sort(r Rows, keys []vector.SortKey, count int64) Rows {
	layout := logical.KeyColumns(keys)
	r = b.Arrange(r, layout)
	op := &plan.Sort{Keys: r.sortKeys(keys), Count: count, Stepwise: b.Lasting}
	if count != plan.None {
		r = b.add(op, layout, r.forward())
	}
	r = b.add(op, layout, r.gathered())
	r.sorted = keys
	return r
}

func (b *Builder) topN(n *logical.Node, op *logical.TopN) Rows {
	input := n.Inputs[0]
	total := op.Count
	if total != plan.None {
		total = min(total, math.MaxInt64-op.Offset) + op.Offset
	}
	switch all := thenBy(op.Order, slices.Concat(op.Ties, input.Needed.List())); {
	case op.Stepwise:
		return b.Limit(b.sort(b.Lower(input), all, plan.None), op)
	case op.TakesFirst(input.Traits):
		r, layout := b.narrowed(input)
		if !b.Lasting && total != plan.None { // no worker need send more
			r = b.add(&plan.Limit{Count: total}, layout, r.forward())
		}
		return b.Limit(r, op)
	case !b.Lasting && len(op.Partition) == 0 && !op.WithTies && op.Number == 0:
		return b.Limit(b.sort(b.Lower(input), all, total), op)
	}
	layout := keysFirst(op.Partition, input.Needed)
	r := b.Arrange(b.Lower(input), layout)
	if op.Timed {
		r = b.onTime(r, op.Order, input.Traits)
	}
	top := &plan.TopN{
		Mode: b.modeOf(n), Partition: len(op.Partition), Keys: r.sortKeys(thenBy(op.Order, op.Ties)),
		Offset: op.Offset, Count: op.Count, WithTies: op.WithTies, Numbered: n.Needed.Has(op.Number),
	}
	if top.Numbered {
		layout = append(layout, op.Number)
	}
	return b.add(b.eachWindow(n, top, op.Partition), layout, r.keyed(top.Partition))
}

// Limit keeps some of the rows, in the order in which they come. They must have been arranged.
func (b *Builder) Limit(r Rows, op *logical.TopN) Rows {
	limited := b.add(&plan.Limit{Offset: op.Offset, Count: op.Count}, r.columns, r.gathered())
	limited.sorted = r.sorted
	return limited
}

func (b *Builder) over(n *logical.Node, op *logical.Over) Rows {
	layout := keysFirst(op.Partition, n.Inputs[0].Needed)
	r := b.Arrange(b.Lower(n.Inputs[0]), layout)
	if op.Timed {
		r = b.onTime(r, op.Order, n.Inputs[0].Traits)
	}
	over := &plan.Over{Mode: b.modeOf(n), Partition: len(op.Partition), Keys: r.sortKeys(op.Order)}
	for _, call := range op.Calls {
		call.Columns, call.Filter = r.placesOf(call.Columns), r.place(call.Filter)
		for _, c := range []*int{&call.Frame.Key, &call.Frame.Start.Value, &call.Frame.End.Value} {
			*c = max(r.place(*c), 0)
		}
		over.Calls = append(over.Calls, call)
	}
	if op.Timed && !frame.NeedsOf(op.Calls).Endless {
		timed := &plan.TimedOver{TimeOrder: r.timeOrder(op.Partition, op.Order, n.Inputs[0].Traits), Calls: over.Calls, Final: op.Final}
		layout = slices.Concat(layout, op.Results)
		return b.addNode(plan.Node{Op: timed, From: []plan.Edge{r.keyed(over.Partition)}, Kinds: b.Kinds(layout), Lag: op.Lag()}, layout)
	}
	return b.add(b.eachWindow(n, over, op.Partition), slices.Concat(layout, op.Results), r.keyed(over.Partition))
}

// Net gives the sum of each epoch's changes to some columns, sorted by as much of an order as is among those.
func (b *Builder) Net(r Rows, order []vector.SortKey, columns []logical.Column) Rows {
	if hidden := slices.IndexFunc(order, func(key vector.SortKey) bool { return !slices.Contains(columns, key.Column) }); hidden >= 0 {
		order = order[:hidden]
	}
	r = b.Arrange(r, columns)
	return b.add(&plan.Net{Keys: r.sortKeys(thenBy(order, columns))}, columns, r.gathered())
}

// Label adds the column op, which says whether a row is added or retracted, to the query's columns.
func (b *Builder) Label(r Rows, op logical.Column) Rows {
	return b.add(&plan.Label{}, append(slices.Clone(b.Columns), op), b.Arrange(r, b.Columns).forward())
}
