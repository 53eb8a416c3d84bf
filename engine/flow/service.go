package flow

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
)

// ErrRetired is the cause for which a cancelled flow ends as if its inputs had.
var ErrRetired = errors.New("the flow has been replaced")

// A service is the epochs for which a flow answers. A stand-in takes over at one epoch from the flow that it replaces.
type service struct{ first, end atomic.Uint64 }

// ServeFrom has a sink send nothing for the epochs before one that the flow has yet to see.
func (f *Flow) ServeFrom(epoch storage.Epoch) { f.service.first.Store(uint64(epoch)) }

// ServeUntil keeps the flow from taking an epoch that it has yet to see, and all later ones, unless it has an end already.
func (f *Flow) ServeUntil(epoch storage.Epoch) { f.service.end.CompareAndSwap(0, uint64(epoch)) }

// ServeOn undoes ServeUntil.
func (f *Flow) ServeOn() {
	f.service.end.Store(0)
	f.nudge()
}

func (f *Flow) nudge() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Finish returns when a sink shows all of an epoch that ends its service. It fails only if rows would be lost.
func (v *View) Finish(ctx context.Context, last storage.Epoch) error {
	err := v.Await(ctx, last)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if v.delivery.sink == nil && v.Outbox == nil && v.Status().Epoch > 0 {
		return nil
	}
	if err != nil {
		return err
	}
	return v.Deliver(ctx, last)
}

// Served returns the last epoch, up to a durable one, that is before the end of the flow's service.
func (f *Flow) Served(durable storage.Epoch) storage.Epoch {
	if end := storage.Epoch(f.service.end.Load()); end != 0 {
		return min(durable, end-1)
	}
	return durable
}

// isMuted reports whether an epoch's output is kept from a sink or client: a stand-in's, or what the contents of
// tables come to in a flow that starts from now.
func (f *Flow) isMuted(epoch storage.Epoch) bool {
	readsContents := func(in *input) bool { return in.node != plan.None && !in.scan.First && !f.skipsHistory(in) }
	return uint64(epoch) < f.service.first.Load() || f.graph.FromNow && epoch <= f.began && slices.ContainsFunc(f.inputs, readsContents)
}

// skipsHistory reports whether the flow leaves out the rows that an input had when it began.
// Rows that can be retracted are always read, or else there might be nothing to retract.
func (f *Flow) skipsHistory(in *input) bool {
	return f.graph.FromNow && !in.scan.First && in.Object.IsEndless() && !in.Object.MayRetract()
}

// piecesOf returns an input's part in a stretch of epochs, and the cut to make in it. Only the history from before
// the flow began is subject to retention. All the stretches of a backfill look up the current table.
func (f *Flow) piecesOf(in *input, done, epoch storage.Epoch) (pieces []storage.Piece, cut relation.Cut, err error) {
	if in.node == plan.None || done >= f.began {
		pieces, err = in.Rows.Log.Between(done, epoch)
		return pieces, cut, err
	}
	if in.scan.First && done > 0 {
		return nil, cut, nil
	}
	if in.scan.First {
		epoch = f.began
	}
	if cut, err = in.Rows.CutAt(f.began); err != nil || cut.After >= epoch {
		return nil, cut, err
	}
	if pieces, err = in.Rows.Retrace(max(done, cut.After), epoch); len(pieces) > 0 && f.skipsHistory(in) {
		pieces = []storage.Piece{pieces[len(pieces)-1].Emptied()} // for its watermark
	}
	return pieces, cut, err
}

// forget drops the state whose time is up, once the clock has moved and before any rows come.
func (f *Flow) forget(ctx context.Context) error {
	if !f.readsClock || !f.graph.Forgets() || f.driver.dataflow.Alarm() > f.driver.env.Clock {
		return nil
	}
	return f.cue(ctx, kit.NoCue)
}
