package system

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// A Run is what a snapshot query has done.
type Run struct {
	Plan                *planner.Plan
	Nodes               []exec.Figures
	Planning, Execution time.Duration
}

// Explain returns the lines of EXPLAIN ANALYZE.
func (r Run) Explain(options *ast.Explain) []string {
	notes := make([]string, len(r.Nodes))
	for i, f := range r.Nodes {
		if notes[i] = rowsAndState(f); !options.NoTiming {
			notes[i] += "; time: " + milliseconds(f.Time)
		}
	}
	if options.NoSummary {
		return r.Plan.Explain(notes...)
	}
	return append(r.Plan.Explain(notes...), "Planning Time: "+milliseconds(r.Planning), "Execution Time: "+milliseconds(r.Execution))
}

// Explain returns the lines of EXPLAIN ANALYZE for a view or sink.
func (o Observer) Explain(ctx context.Context, view flow.Stored) []string {
	look := flow.Inspect(ctx, view)[0]
	notes := make([]string, len(look.Nodes))
	for i, f := range look.Nodes {
		if notes[i] = rowsAndState(f); f.Watermark != window.Start {
			notes[i] += "; watermark: " + flow.FormatTime(vector.Timestamp, f.Watermark)
		}
	}
	lines := append(planner.ExplainStored(view.Object.Plan, o.State.Catalog, notes...),
		fmt.Sprint("Late Rows: ", view.Flow.Status().LateRows), "Execution Time: "+milliseconds(look.Worked))
	for _, w := range o.waits(look) {
		if w.Holding() {
			lines = append(lines, w.Reason(o.now()))
		}
	}
	return lines
}

func (o Observer) now() int64 { return datetime.FromTime(o.Runtime.Clock.Now()) }

func rowsAndState(f exec.Figures) string {
	text := fmt.Sprintf("rows: %d in, %d out", f.RowsIn, f.RowsOut)
	if f.StateRows > 0 {
		text += fmt.Sprintf(", %d kept", f.StateRows)
	}
	if f.StateBytes > 0 {
		text += "; memory: " + humanize.IBytes(uint64(f.StateBytes))
	}
	return text
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", 1000*d.Seconds()) }
