package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// The lists of a view's checkpoint. Each part of a node's state has one too.
const (
	rowsList     = "rows"
	failuresList = "failures"
)

func stateList(node, part int) string { return fmt.Sprintf("state %d.%d", node, part) }

// facts are the rest of a view's checkpoint. Inputs and sources are in the order of the plan.
type facts struct {
	Ended      bool
	LateRows   int64
	Clock      int64
	Unreset    bool `json:",omitempty"`
	Watermarks []int64
	Sources    []source.Position `json:",omitempty"`
	Staged     json.RawMessage   `json:",omitempty"` // by the sink
	Filings    relation.Filed    `json:",omitempty"`
}

// save cuts a checkpoint and writes it.
func (v *View) save(status Status, ended bool, unneeded func() storage.Epoch) error {
	write, err := v.cut(status, ended, unneeded)
	if err != nil {
		return err
	}
	return write()
}

// cut fixes a checkpoint between epochs. Any goroutine may write it, before the next is cut. A view that has ended needs no state.
func (v *View) cut(status Status, ended bool, unneeded func() storage.Epoch) (write func() error, err error) {
	horizon := func() storage.Epoch { return min(unneeded(), status.Epoch) }
	ctx := context.Background()
	v.upkeep.wantsSave.Store(false)
	if err := errors.Join(v.compact(horizon), v.failures.Compact(ctx, v.store, horizon)); err != nil {
		return nil, err
	}
	if _, err := v.Rows.Expire(horizon()); err != nil {
		return nil, err
	}
	v.Rows.Forget(v.keepsChanges(), horizon)
	v.failures.Log.Forget(storage.Retention{}, time.Now())
	c := storage.NewCheckpoint(status.Epoch)
	v.Rows.Log.SaveIn(c, rowsList)
	v.failures.Log.SaveIn(c, failuresList)
	known := facts{Ended: ended, LateRows: status.LateRows, Clock: v.driver.env.Clock, Unreset: v.unreset, Staged: v.delivery.staged}
	for _, in := range v.inputs {
		known.Watermarks = append(known.Watermarks, in.watermark)
	}
	known.Sources = status.Sources
	if ended { // no later checkpoint would have what the background did
		if _, err := v.file(ctx, status.Epoch); unlessFull(err) != nil {
			return nil, err
		}
	}
	known.Filings = v.Rows.Filed()
	known.Filings.SaveIn(c, rowsList)
	if c.Facts, err = json.Marshal(known); err != nil {
		return nil, err
	}
	shelving := map[int]exec.Shelved{}
	for node := 0; !ended && node < len(v.graph.Nodes); node++ {
		if shelving[node], err = v.saveNode(node, c); err != nil {
			return nil, err
		}
	}
	v.unsavedBytes = 0
	return func() error { return v.writeCheckpoint(c, shelving) }, nil
}

func (v *View) writeCheckpoint(c *storage.Checkpoint, shelving map[int]exec.Shelved) error {
	for node, shelved := range shelving {
		if shelved == nil {
			continue
		}
		parts, err := shelved()
		if err != nil {
			return err
		}
		for part, runs := range parts {
			c.Runs[stateList(node, part)] = runs
		}
	}
	if err := v.store.Save(v.object.ID, c); err != nil {
		return err
	}
	v.Tickets.Log.Trim(c.Epoch)
	if v.Rows.IsLarge() {
		v.inBackground(&v.upkeep.filing, "cannot index a view", func(ctx context.Context) (bool, error) { return v.file(ctx, v.Status().Epoch) })
	}
	return nil
}

// saveBackfill comes before the first epoch is shown, if the journal could not bring that back: a table that has been
// looked up in files is not in it, and nor is how much of the compacted history was left.
func (v *View) saveBackfill(epoch storage.Epoch) error {
	if v.Status().Epoch > 0 || len(v.lookups) == 0 && !v.cutsHistory() || v.delivery.sink != nil { // which shows only what is saved
		return nil
	}
	status, ended := v.statusAfter(epoch)
	return v.save(status, ended, keepAll)
}

// keepAll is the horizon of a log that may not be compacted.
func keepAll() storage.Epoch { return 0 }

func (v *View) keepsChanges() storage.Retention { return storage.Retention(v.object.KeepsChanges()) }

// saveNode adds what has changed in a node's state to its earlier saves, or starts afresh if those are mostly dead.
// One that shelves its state leaves that to be finished.
func (v *View) saveNode(node int, c *storage.Checkpoint) (exec.Shelved, error) {
	v.busy.Lock()
	defer v.busy.Unlock()
	if shelved, err := v.driver.dataflow.Shelve(node); shelved != nil || err != nil {
		return shelved, err
	}
	parts := make([][]*storage.Segment, len(v.graph.Nodes[node].From))
	if saved := v.store.Saved(v.object.ID); saved != nil {
		for part := range parts {
			parts[part] = saved.Lists[stateList(node, part)]
		}
	}
	whole := worthRewriting(slices.Concat(parts...), int64(v.driver.dataflow.StateRows(node)))
	writers := make([]*storage.Writer, len(parts))
	for part := range writers {
		writers[part] = v.store.NewWriter(c.Epoch, window.Start)
	}
	err := v.driver.dataflow.Save(node, whole, func(part int, b *vector.Batch) error { return writers[part].Write(b) })
	for part, w := range writers {
		if whole {
			parts[part] = nil
		}
		c.Lists[stateList(node, part)] = slices.Concat(parts[part], w.Take())
	}
	return nil, err
}

// worthRewriting reports whether saves are so many, or so much of them is dead, that the live rows should replace them.
// One row may be most of the state, so a rewrite also waits until the first save is outgrown or outnumbered.
func worthRewriting(saves []*storage.Segment, live int64) bool {
	const spareSegments = 256
	if len(saves) == 0 || int64(len(saves)) > spareSegments+live/64 {
		return true
	}
	oldest := slices.MinFunc(saves, func(a, b *storage.Segment) int { return cmp.Compare(a.First, b.First) }).First
	var first, later storage.Summary
	for _, s := range saves {
		sum := &later
		if s.First == oldest {
			sum = &first
		}
		sum.Rows, sum.Bytes = sum.Rows+s.Rows, sum.Bytes+s.Bytes
	}
	return first.Rows+later.Rows > 2*live && (later.Bytes > first.Bytes || first.Rows > 2*live)
}

// restore loads the view's checkpoint, if it has one, and reports whether it had ended.
func (v *View) restore() (ended bool, err error) {
	c := v.store.Saved(v.object.ID)
	if c == nil {
		return false, nil
	}
	var known facts
	if err := json.Unmarshal(c.Facts, &known); err != nil {
		return false, err
	}
	v.busy.Lock()
	defer v.busy.Unlock()
	v.driver.env.LateRows.Store(known.LateRows)
	v.driver.env.Clock, v.unreset = known.Clock, known.Unreset
	v.restoreInputs(known)
	for node := range v.graph.Nodes {
		if err := v.restoreNode(node, c); err != nil {
			return false, err
		}
	}
	if err := v.driver.dataflow.Resume(); err != nil {
		return false, err
	}
	v.finishEpoch(c.Epoch)
	v.upkeep.wantsSave.Store(v.Rows.IsLarge()) // which takes up any filing that was cut short
	return known.Ended, nil
}

func (v *View) restoreInputs(known facts) {
	for i, in := range v.inputs {
		if in.watermark = known.Watermarks[i]; in.node != plan.None {
			v.report(in.node, in.watermark)
		}
	}
	for i, position := range known.Sources {
		v.sources[i].Position = position
	}
	v.reportSources()
	for _, s := range v.lookups {
		v.driver.dataflow.End(s.Node)
	}
	for node := range v.constants {
		v.driver.dataflow.End(node)
	}
}

func (v *View) restoreNode(node int, c *storage.Checkpoint) error {
	for part := range v.graph.Nodes[node].From {
		v.driver.dataflow.Unshelve(node, part, c.Runs[stateList(node, part)])
		for _, segment := range c.Lists[stateList(node, part)] {
			b, err := segment.Read()
			if err == nil {
				err = v.driver.dataflow.Load(node, part, b)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
