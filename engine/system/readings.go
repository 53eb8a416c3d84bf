package system

import (
	"context"
	"runtime"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

func (o Observer) readServer(to *samples) {
	r, server := o.Runtime, subject{samples: to}
	connections := map[string]int{"active": 0, "idle": 0, "idle in transaction": 0, "idle in transaction (aborted)": 0}
	for _, status := range r.Activity.List() {
		connections[status.State]++
	}
	for state, count := range connections {
		subject{to, prometheus.Labels{"state": state}}.add("connections", float64(count), "Open sessions, by their state in pg_stat_activity.")
	}
	server.add("epoch", float64(o.State.Epoch), "The number of the last epoch that is durable.")
	server.add("goroutines", float64(runtime.NumGoroutine()), "Goroutines of the process.")
	server.add("memory_budget_bytes", float64(r.Store.Budget()), "The memory budget.")
	server.add("memory_held_bytes", float64(r.Space.Pool.Used()), "Memory that state, indexes and sorts hold.")
	server.add("memory_held_limit_bytes", float64(r.Space.Pool.Limit()), "How much they may hold before they move to disk.")
	disk := r.Store.Disk()
	server.add("disk_stored_bytes", float64(disk.Stored), "Size of the stored rows and state, without the journal.")
	if disk.Floor > 0 {
		server.add("disk_free_bytes", float64(disk.Free), "Free space in the data directory's file system.")
		server.add("disk_floor_bytes", float64(disk.Floor), "Free space below which writes are refused.")
	}
}

func (o Observer) readViews(ctx context.Context, to *samples) {
	flows := o.flows()
	for i, look := range flow.Inspect(ctx, flows...) {
		f, view := flows[i].Flow, to.about("view", flows[i].Object)
		status, totals := f.Status(), totalsOf(flows[i].Object.Plan, look)
		view.add("view_input_rows_total", float64(totals.in), "Rows that a view or sink has read.")
		view.add("view_output_rows_total", float64(totals.out), "Rows that it has given, retractions included.")
		view.add("view_late_rows_total", float64(status.LateRows), "Rows that it has left out for being late, since it was created.")
		view.add("view_busy_seconds_total", look.Worked.Seconds(), "Time for which it has been computing.")
		view.add("view_state_rows", float64(totals.rows), "Rows that its operators keep.")
		view.add("view_state_bytes", float64(totals.bytes), "Memory that its operators hold.")
		view.add("view_backlog_seconds", f.Backlog(o.now()).Seconds(), "Age of the oldest commit that it has yet to process.")
		view.add("view_failing", isFailing(f.Trouble(o.State.Epoch)), "1 while an error keeps it from giving results.")
		if status.Watermark != window.Start && status.Watermark != window.End {
			seconds := float64(datetime.ToTime(status.Watermark).UnixMilli()) / 1000
			view.add("view_watermark_timestamp_seconds", seconds, "Its watermark, if it has one and has not ended.")
		}
	}
}

type totals struct{ in, out, rows, bytes int64 }

func totalsOf(graph *plan.Graph, look flow.Inspection) (t totals) {
	for i, f := range look.Nodes {
		t.out, t.rows, t.bytes = f.RowsOut, t.rows+f.StateRows, t.bytes+f.StateBytes // the last node gives the result
		switch graph.Nodes[i].Op.(type) {
		case *plan.Scan:
			t.in += f.RowsIn
		case *plan.Sink:
			t.out = f.RowsIn
		}
	}
	return t
}

// readConnectors gives the worst of a source's readers, whose names the role may have no right to.
func (o Observer) readConnectors(to *samples) {
	type worst struct {
		object  *catalog.Object
		lag     int64
		failing float64
	}
	sources := map[catalog.ID]worst{}
	for _, r := range o.sources() {
		_, err := r.status()
		known := sources[r.Object.ID]
		sources[r.Object.ID] = worst{r.Object, max(known.lag, r.Lag), max(known.failing, isFailing(err))}
	}
	for id, w := range sources {
		source := to.about("source", w.object)
		source.add("source_lag_offsets", float64(w.lag), "Offsets of a source that its slowest reader has yet to read.")
		source.add("source_failing", w.failing, "1 while a reader of it is retrying or has stopped.")
		source.add("source_rejected_rows_total", float64(o.Runtime.Rejections.Count(id)), "Malformed records that have been skipped.")
	}
	for _, r := range o.sinks() {
		_, err := r.status()
		sink := to.about("sink", r.Object)
		sink.add("sink_lag_rows", float64(r.Lag), "Rows that a sink has yet to deliver.")
		sink.add("sink_failing", isFailing(err), "1 while it is retrying, is held or has stopped.")
	}
}

func isFailing(err error) float64 { return float64(vector.BoolWord(err != nil)) }
