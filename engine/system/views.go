package system

import (
	"context"

	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/window"
)

// listViews waits for each view to catch up.
func (o Observer) listViews(ctx context.Context, rows *pgcatalog.Rows) error {
	for _, stored := range o.flows() {
		failure := stored.Flow.Reach(ctx, o.State.Epoch)
		if err := ctx.Err(); err != nil {
			return err
		}
		status := stored.Flow.Status()
		rows.Add(stored.Object.Name, stored.Object.Noun(), watermark(status.Watermark), status.LateRows, status.StateRows,
			o.failure(stored.Object, failure), stored.Object.Schema)
	}
	return nil
}

// listOperators numbers nodes as EXPLAIN does.
func (o Observer) listOperators(ctx context.Context, rows *pgcatalog.Rows) error {
	flows := o.flows()
	for i, look := range flow.Inspect(ctx, flows...) {
		view := flows[i].Object
		details := planner.Describe(view.Plan, o.State.Catalog)
		for node, f := range look.Nodes {
			inputs := []int{}
			for _, edge := range view.Plan.Nodes[node].From {
				inputs = append(inputs, edge.Node+1)
			}
			rows.Add(view.Name, node+1, plan.Name(view.Plan.Nodes[node].Op), details[node], inputs,
				f.RowsIn, f.RowsOut, f.StateRows, f.StateBytes, watermark(f.Watermark), view.Schema)
		}
	}
	return ctx.Err()
}

func (o Observer) listWatermarks(ctx context.Context, rows *pgcatalog.Rows) error {
	flows, now := o.flows(), o.now()
	for i, look := range flow.Inspect(ctx, flows...) {
		view := flows[i].Object
		for _, w := range o.waits(look) {
			rows.Add(view.Name, w.Input.Name, pgcatalog.OrNull(w.Partition), watermark(w.Watermark), w.Holding(),
				timeUnless(window.End, w.Needed), pgcatalog.OrNull(w.Reason(now)), w.Stream.Name, view.Schema)
		}
	}
	return ctx.Err()
}

// waits gives streams their present names, and names partitions only to those who have a right on their stream.
// Of a partition that is scanned twice, it keeps the wait that ends first.
func (o Observer) waits(look flow.Inspection) (waits []flow.Wait) {
	type key struct {
		input, stream uint64
		partition     string
	}
	places := map[key]int{}
	for _, w := range look.Waits {
		k := key{w.Input.ID, w.Stream.ID, w.Partition}
		w.Input, w.Stream, w.Partition = o.latest(w.Input), o.latest(w.Stream), file.Label(w.Partition)
		if !o.sees(w.Stream) {
			w.Partition = ""
		}
		if i, known := places[k]; !known {
			places[k], waits = len(waits), append(waits, w)
		} else if w.Needed < waits[i].Needed {
			waits[i] = w
		}
	}
	return waits
}
