package flow

import (
	"context"
	"slices"
	"time"

	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/window"
)

// cutsHistory reports whether the flow takes its history a stretch at a time, as if it had been there all along.
func (f *Flow) cutsHistory() bool {
	return !f.graph.FromNow && (len(f.graph.Signals()) > 0 || f.graph.Reset.Every > 0)
}

// holdsAfter returns the earliest epoch that the flow tells apart from those before it, if it goes on from done.
func (f *Flow) holdsAfter(done storage.Epoch) storage.Epoch {
	if f.cutsHistory() {
		return done
	}
	return max(f.began, done)
}

// nextCut returns the first epoch after done, and no later than limit, after which a signal or a timed reset fires.
func (f *Flow) nextCut(done, limit storage.Epoch) (cut storage.Epoch, err error) {
	if f.Status().Epoch > 0 || !f.cutsHistory() {
		return limit, nil
	}
	cut = limit
	for _, id := range f.graph.Signals() {
		next, err := f.nextSignal(id, done)
		if err != nil {
			return 0, err
		}
		cut = min(cut, next)
	}
	if f.graph.Reset.Every == 0 {
		return cut, nil
	}
	last, err := f.lastInPeriod(done)
	return min(cut, last), err
}

// lastInPeriod returns the last epoch with an entry before the timed reset that follows the first entry after done.
func (f *Flow) lastInPeriod(done storage.Epoch) (last storage.Epoch, err error) {
	if last, err = f.nextEntry(done); err != nil || last == storage.Never {
		return last, err
	}
	clock, err := f.clockAt(last)
	for i := 0; err == nil && i < len(f.inputs); i++ {
		var own storage.Epoch
		own, err = f.inputs[i].Rows.Log.LastBefore(f.firesAfter(f.graph.Reset, clock))
		last = max(last, own)
	}
	return last, err
}

// nextSignal returns the first epoch after done in which a stream has a row. For no stream that is never.
func (f *Flow) nextSignal(id uint64, done storage.Epoch) (storage.Epoch, error) {
	if id == 0 {
		return storage.Never, nil
	}
	signal := f.inputs[slices.IndexFunc(f.inputs, func(in *input) bool { return in.Object.ID == id })]
	return signal.Rows.NextRetained(done, f.began)
}

// firesAfter returns the first time after clock at which a trigger fires, or window.End if time does not fire it.
func (f *Flow) firesAfter(t plan.Trigger, clock int64) int64 {
	if t.Every == 0 || clock == window.Start {
		return window.End
	}
	zone := f.driver.env.Zone
	local := zone.ToLocal(clock)
	end := window.NewHop(t.Every, t.Every, 0).EndAfter(local)
	if t.Months != 0 {
		end = window.MonthsEndAfter(local, t.Months)
	}
	next := clock + end - local
	if t.Every > time.Hour.Microseconds() { // a long period keeps to the clock on the wall when that is put forward or back
		next = max(zone.ToInstant(end), clock+1)
	}
	return next
}

// nextTrigger returns when a timed trigger next has something to do, or window.End.
func (f *Flow) nextTrigger() int64 {
	switch {
	case f.graph.Emit.Every == 0: // a reset shows nothing, so it can wait for the next epoch
	case f.driver.dataflow.StateRows(f.hold) > 0:
		return f.firesAfter(f.graph.Emit, f.driver.env.Clock)
	case f.unreset:
		return f.firesAfter(f.graph.Reset, f.driver.env.Clock)
	}
	return window.End
}

// fireBeforeRows fires the timed triggers that have come due by an epoch's clock. At one time, the emission is first.
func (f *Flow) fireBeforeRows(ctx context.Context, clock int64) error {
	emit, reset := f.firesAfter(f.graph.Emit, f.driver.env.Clock), f.firesAfter(f.graph.Reset, f.driver.env.Clock)
	if reset < emit && reset <= clock {
		if err := f.fire(ctx, false, true); err != nil {
			return err
		}
	}
	return f.fire(ctx, emit <= clock, emit <= reset && reset <= clock)
}

// fireAfterRows fires what the rows after done and up to an epoch set off.
func (f *Flow) fireAfterRows(ctx context.Context, done, epoch storage.Epoch) error {
	if f.hold == plan.None {
		return nil
	}
	emit, err := f.nextSignal(f.graph.Emit.Signal, done)
	if err != nil {
		return err
	}
	reset, err := f.nextSignal(f.graph.Reset.Signal, done)
	if err != nil {
		return err
	}
	stirred := f.driver.env.Stirred.Swap(false)
	f.setUnreset(f.unreset || stirred)
	release := emit <= epoch && f.knowsInputsAt(epoch)
	if f.graph.Emit.Every > 0 { // what the history comes to is shown at once
		release = f.Status().Epoch == 0 && epoch == f.began || f.satisfied()
	} else if f.graph.Emit.Signal == 0 {
		release = stirred
	}
	return f.fire(ctx, release, reset <= epoch)
}

// knowsInputsAt is false of an epoch so old that change_retention has left no way to tell some input's rows.
func (f *Flow) knowsInputsAt(epoch storage.Epoch) bool {
	isForgotten := func(in *input) bool { return in.node != plan.None && !in.scan.First && in.Rows.KnownFrom() > epoch }
	return epoch >= f.began || !slices.ContainsFunc(f.inputs, isForgotten)
}

func (f *Flow) fire(ctx context.Context, release, reset bool) error {
	if release && f.driver.dataflow.StateRows(f.hold) > 0 {
		if err := f.cue(ctx, kit.Release); err != nil {
			return err
		}
	}
	if !reset || !f.unreset {
		return nil
	}
	defer f.setUnreset(false)
	defer f.driver.env.Stirred.Store(false)
	return f.cue(ctx, kit.Reset)
}

func (f *Flow) cue(ctx context.Context, cue kit.Cue) error {
	f.driver.env.Cue = cue
	defer func() { f.driver.env.Cue = kit.NoCue }()
	f.rouse()
	return f.driver.run(ctx, true)
}

func (f *Flow) setUnreset(unreset bool) {
	f.busy.Lock()
	defer f.busy.Unlock()
	f.unreset = unreset
}
