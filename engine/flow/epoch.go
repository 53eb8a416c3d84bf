package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

func (f *Flow) report(node int, watermark int64) {
	if watermark == window.End {
		f.driver.dataflow.End(node)
	} else {
		f.driver.dataflow.SetWatermark(node, watermark)
	}
}

// satisfied reports whether a LIMIT has made all further input pointless.
func (f *Flow) satisfied() bool {
	for node, wanted := range f.driver.dataflow.Wanted()[:len(f.graph.Nodes)] {
		if wanted && len(f.graph.Nodes[node].From) == 0 {
			return false
		}
	}
	return true
}

// A backlog is an input's rows that the epoch has yet to take.
type backlog struct {
	*input
	pieces []storage.Piece
	cut    relation.Cut
}

// takeLogs adds what the inputs gained after done and up to an epoch, furthest behind first, and returns the tickets among it.
func (f *Flow) takeLogs(ctx context.Context, done, epoch storage.Epoch) (tickets []storage.Piece, err error) {
	var backlogs []*backlog
	for _, in := range f.inputs {
		pieces, cut, err := f.piecesOf(in, done, epoch)
		if err != nil {
			return nil, err
		}
		if in.Rows == f.Tickets {
			tickets = slices.DeleteFunc(pieces, isTick)
		} else if in.node != plan.None && len(pieces) > 0 {
			backlogs = append(backlogs, &backlog{in, pieces, cut})
		}
	}
	if backlogs, err = f.takeLookups(ctx, backlogs, done == 0); err != nil {
		return nil, err
	}
	if done == 0 {
		for node, values := range f.constants {
			f.driver.addValues(node, values)
		}
	}
	return tickets, f.takeBacklogs(ctx, backlogs)
}

func (f *Flow) takeBacklogs(ctx context.Context, backlogs []*backlog) error {
	for len(backlogs) > 0 {
		b := slices.MinFunc(backlogs, func(a, b *backlog) int { return cmp.Compare(a.watermark, b.watermark) })
		piece := b.pieces[0]
		b.pieces, b.watermark = b.pieces[1:], max(b.watermark, b.watermarkAfter(piece))
		backlogs = slices.DeleteFunc(backlogs, func(b *backlog) bool { return len(b.pieces) == 0 })
		f.report(b.node, b.watermark)
		read := func() (*vector.Batch, error) { return b.Rows.ReadScanned(piece, b.scan) }
		if !f.driver.add(b.node, b.cut.Chunk(piece, read)) {
			continue
		}
		if err := f.driver.run(ctx, false); err != nil || f.satisfied() {
			return err
		}
	}
	return nil
}

// runEpoch takes in the logs up to an epoch, and as much of the sources as a ticket in them, or else unlogged, allows.
func (f *Flow) runEpoch(ctx context.Context, epoch storage.Epoch, unlogged *ticket) error {
	for done := f.Status().Epoch; ; {
		cut, err := f.nextCut(done, epoch)
		if err != nil {
			return err
		}
		if cut == epoch {
			return f.runStretch(ctx, done, epoch, unlogged)
		}
		if err := f.runStretch(ctx, done, cut, nil); err != nil || f.satisfied() {
			return err
		}
		done = cut
	}
}

// runStretch takes the epochs after done and up to another as one. No trigger fires among them.
func (f *Flow) runStretch(ctx context.Context, done, epoch storage.Epoch, unlogged *ticket) error {
	f.driver.env.Muted = f.isMuted(epoch)
	if err := f.moveClock(ctx, epoch); err != nil {
		return err
	}
	if err := f.forget(ctx); err != nil {
		return err
	}
	pieces, err := f.takeLogs(ctx, done, epoch)
	if err != nil {
		return err
	}
	t := unlogged
	if len(pieces) > 0 { // a flow never has two outstanding
		if t, err = readTicket(pieces[0]); err != nil {
			return err
		}
	}
	if t != nil {
		if err := f.redeem(ctx, t); err != nil {
			return err
		}
	}
	f.reportClock()
	if err := f.driver.run(ctx, true); err != nil {
		return err
	}
	return f.fireAfterRows(ctx, done, epoch)
}

// constants yields the Values nodes.
func (f *Flow) constants(yield func(int, *plan.Values) bool) {
	for node := range f.graph.Nodes {
		if values, ok := f.graph.Nodes[node].Op.(*plan.Values); ok && !yield(node, values) {
			return
		}
	}
}

// finishEpoch lets readers see an epoch, and reports whether the flow has ended.
func (f *Flow) finishEpoch(epoch storage.Epoch) (ended bool) {
	status, ended := f.statusAfter(epoch)
	f.update(func(s *Status) { *s = status })
	return ended
}

func (f *Flow) statusAfter(epoch storage.Epoch) (s Status, ended bool) {
	f.reportSources()
	progress := f.driver.dataflow.Progress()
	s = Status{Epoch: epoch, Watermark: progress.Watermark, Sources: f.positions(), LateRows: f.driver.env.LateRows.Load()}
	for node := range f.graph.Nodes {
		s.StateRows += int64(f.driver.dataflow.StateRows(node))
	}
	return s, progress.Ended || f.satisfied()
}
