package flow

import (
	"context"
	"slices"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// timing is what a flow knows about the clock.
//
// Every epoch has a reading of the clock, journaled with it, and those are all that a dataflow ever sees. A flow that
// has work at some time sleeps until then and commits a tick: an entry with no rows, in the logs that must hear of it.
type timing struct {
	id         catalog.ID // zero for a query
	wall       clockwork.Clock
	readsClock bool
	pacers     []pacer
	// heeding has the nodes that act on the clock or on a cue, and hold the one among them that is a Hold.
	heeding []int
	hold    int
	// unreset says that rows have come since the last reset. It is guarded by busy.
	unreset bool
}

// A pacer is what moves the watermark of one of a flow's inputs, maybe through views, which make it lag.
// It is a stream's own watermark, or else the clock as some flow has it.
type pacer struct {
	node   int
	lag    int64
	stream Stored
	flow   *Flow
}

func newTiming(f *Flow, id catalog.ID) timing {
	t := timing{id: id, readsClock: f.graph.ReadsClock(), hold: plan.None}
	for node := range f.graph.Nodes {
		switch op := f.graph.Nodes[node].Op.(type) {
		case *plan.Scan:
			if op.ByClock {
				t.pacers = append(t.pacers, pacer{node: node, flow: f})
			}
		case *plan.Hold:
			t.hold, t.heeding = node, append(t.heeding, node)
		case *plan.During:
			t.heeding = append(t.heeding, node)
		case *plan.Aggregate:
			if op.Resets || op.Forgets {
				t.heeding = append(t.heeding, node)
			}
		}
	}
	for _, in := range f.inputs {
		for _, p := range in.pacers() {
			if p.node, p.lag = in.node, in.Object.Lag; !slices.Contains(t.pacers, p) {
				t.pacers = append(t.pacers, p)
			}
		}
	}
	return t
}

func (in *input) pacers() []pacer {
	switch {
	case in.node == plan.None || in.scan.ByClock:
	case in.Flow != nil:
		return in.Flow.pacers
	case in.Object.Watermark != nil:
		return []pacer{{stream: in.Stored}}
	}
	return nil
}

func (in *input) watermarkAfter(piece storage.Piece) int64 {
	if in.scan.ByClock {
		return piece.Clock
	}
	return piece.Watermark
}

// NewTick returns an entry with no rows for a log that has columns of the given kinds.
func NewTick(kinds []vector.Kind, epoch storage.Epoch, clock int64) *storage.Segment {
	tick := storage.NewSegment(vector.NewBatch(kinds), epoch, window.Start)
	tick.Clock = clock
	return tick
}

func isTick(piece storage.Piece) bool { return piece.Len() == 0 }

// clockAt returns the latest reading that the inputs have up to an epoch.
func (f *Flow) clockAt(epoch storage.Epoch) (int64, error) {
	clock, err := f.inputsClock(epoch)
	return max(clock, f.driver.env.Clock), err
}

func (f *Flow) inputsClock(epoch storage.Epoch) (int64, error) {
	clock := int64(window.Start)
	for _, in := range f.inputs {
		own, err := in.Rows.Log.ClockAt(epoch)
		if err != nil {
			return 0, err
		}
		clock = max(clock, own)
	}
	return clock, nil
}

// moveClock gives the dataflow an epoch's clock, before its rows.
func (f *Flow) moveClock(ctx context.Context, epoch storage.Epoch) error {
	clock, err := f.clockAt(epoch)
	if err == nil {
		err = f.fireBeforeRows(ctx, clock)
	}
	f.busy.Lock()
	defer f.busy.Unlock()
	f.driver.env.Clock = clock
	f.rouse()
	return err
}

func (f *Flow) rouse() {
	for _, node := range f.heeding {
		f.driver.dataflow.Rouse(node)
	}
}

// reportClock moves the watermarks that follow the clock, once the rows that came before it have been taken.
func (f *Flow) reportClock() {
	if !f.readsClock {
		return
	}
	for _, in := range f.inputs {
		if in.node != plan.None && in.scan.ByClock {
			in.watermark = f.driver.env.Clock
			f.report(in.node, in.watermark)
		}
	}
	f.reportSources()
}
