package physical

import (
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/vector"
)

// group aggregates r, the rows of n's input.
func (b *Builder) group(n *logical.Node, op *logical.Aggregate, r Rows) Rows {
	var results []logical.Column
	for _, call := range op.Calls {
		results = append(results, call.Result)
	}
	if op.Window != nil {
		return b.windowAggregate(r, op.Window, op.Keys, op.Calls, results)
	}
	final, calls := &plan.Aggregate{Updating: b.Lasting && !op.Stepwise, Stepwise: op.Stepwise, Resets: op.Resets}, slices.Clone(op.Calls)
	if op.Expiry != nil {
		final.Expiry, calls = new(*op.Expiry), slices.Insert(calls, 0, b.extreme("min", op.Earliest))
		final.Expiry.Key = slices.Index(op.Keys, op.Expiry.Key)
	}
	if final.Forgets = final.Updating && op.Expiry == nil && !final.Resets && len(op.Keys) > 0 && b.mayForget(n.Inputs[0], r); final.Forgets {
		var deadline logical.Column
		r, deadline = b.withDeadline(r)
		calls = slices.Insert(calls, 0, b.extreme("max", deadline))
	}
	if final.Updating {
		calls = slices.Insert(calls, 0, logical.Call{Spec: aggregate.Spec{Name: "count"}})
	}
	for i := range calls {
		calls[i].Spec.Retractable = b.mode(n.Inputs[0]) == plan.Retracting
	}
	var edge plan.Edge
	final.Groups, edge = b.partial(r, op.Keys, nil, calls)
	from := []plan.Edge{edge}
	if final.Forgets {
		from = append(from, b.endless())
	}
	return b.unretracted(n, b.add(final, slices.Concat(op.Keys, results), from...), final.Forgets)
}

func (b *Builder) extreme(name string, time logical.Column) logical.Call {
	return logical.Call{Spec: aggregate.Spec{Name: name, Args: []vector.Kind{b.Type(time).Kind}}, Args: []logical.Column{time}}
}

func (b *Builder) countWindow(n *logical.Node, op *logical.CountWindow) Rows {
	layout := keysFirst(op.Partition, n.Inputs[0].Needed)
	r := b.Arrange(b.Lower(n.Inputs[0]), layout)
	return b.add(&plan.CountWindow{Partition: len(op.Partition), Size: op.Size, Slide: op.Slide}, append(layout, op.ID), r.keyed(len(op.Partition)))
}

// partial reduces rows by keys and slice on each worker, and returns the edge that brings each key's groups together.
func (b *Builder) partial(r Rows, keys, slice []logical.Column, calls []logical.Call) (plan.Groups, plan.Edge) {
	layout := slices.Concat(keys, slice)
	op, groups, kinds := &plan.Partial{Keys: r.placesOf(layout)}, plan.Groups{Keys: len(keys)}, b.Kinds(layout)
	for _, call := range calls {
		op.Calls = append(op.Calls, plan.Call{Spec: call.Spec, Columns: r.placesOf(call.Args), Filter: r.place(call.Filter)})
		groups.Aggregates, kinds = append(groups.Aggregates, call.Spec), append(kinds, call.Spec.StateKinds()...)
	}
	return groups, b.addNode(plan.Node{Op: op, From: []plan.Edge{r.forward()}, Kinds: kinds}, layout).keyed(len(keys))
}

// windowAggregate finishes a window over rows that have its slice.
func (b *Builder) windowAggregate(r Rows, w *logical.Window, keys []logical.Column, calls []logical.Call, results []logical.Column) Rows {
	layout := slices.Concat(keys, w.Bounds[:], results)
	if w.Hop != nil {
		groups, edge := b.partial(r, keys, w.Slice, slices.Concat([]logical.Call{b.extreme("min", w.Earliest)}, calls))
		return b.add(&plan.HopAggregate{Groups: groups, Hop: *w.Hop}, layout, edge)
	}
	groups, edge := b.partial(r, keys, w.Slice, slices.Concat([]logical.Call{b.extreme("min", w.Earliest), b.extreme("max", w.Earliest)}, calls))
	// A session that ends at the watermark is still open, and its window_time is just before that.
	op := &plan.SessionAggregate{Groups: groups, Session: *w.Session, Revision: w.Revision}
	return b.addNode(plan.Node{Op: op, From: []plan.Edge{edge}, Kinds: b.Kinds(layout), Lag: 1}, layout)
}

func (b *Builder) window(n *logical.Node, w *logical.Window) Rows {
	r, layout := b.narrowed(n.Inputs[0])
	timing := plan.Timing{Time: r.place(w.Time), Watermarked: w.IsWatermarked(n.Inputs[0].Traits), Lateness: b.Lateness}
	switch {
	case w.Calendar != nil:
		return b.add(&plan.AssignCalendar{Timing: timing, Calendar: *w.Calendar}, slices.Concat(layout, w.Bounds[:]), r.forward())
	case w.Hop != nil && w.Slice != nil:
		return b.add(&plan.AssignHop{Timing: timing, Hop: *w.Hop, Shift: w.Shift}, slices.Concat(layout, w.Slice), r.forward())
	case w.Hop != nil:
		return b.add(&plan.AssignHop{Timing: timing, Hop: *w.Hop, Expand: true}, slices.Concat(layout, w.Bounds[:]), r.forward())
	case w.Slice != nil:
		return b.add(&plan.AssignSession{Timing: timing, Session: *w.Session}, slices.Concat(layout, w.Slice), r.forward())
	}
	// Nothing aggregates the sessions, so each keeps its rows until its bounds are known.
	sliced := *w
	sliced.Slice, sliced.Earliest = []logical.Column{b.NewColumn("slice", b.Type(w.Time))}, w.Time
	r = b.add(&plan.AssignSession{Timing: timing, Session: *w.Session}, slices.Concat(layout, sliced.Slice), r.forward())
	kept := n.Needed.Without(n.Added()).List()
	rows := logical.Call{Spec: aggregate.Spec{Name: "rows", Args: b.Kinds(kept)}, Args: kept}
	sessions := b.windowAggregate(r, &sliced, w.Partition, []logical.Call{rows}, kept)
	// A row has its own spelling of the key, such as 1.00 in the partition of 1.0.
	sessions.columns, sessions.places = sessions.columns[len(w.Partition):], sessions.places[len(w.Partition):]
	return sessions
}
