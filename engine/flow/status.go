package flow

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/window"
)

// Status says how a flow is doing.
type Status struct {
	Epoch     storage.Epoch // the last that it has finished, or zero
	Watermark int64
	LateRows  int64
	StateRows int64
	Sources   []source.Position
	Ended     bool  // it will give nothing more
	Err       error // why it has stopped
}

// Status returns how the flow is doing now.
func (f *Flow) Status() Status {
	status, _ := f.status.Get()
	return status
}

func (f *Flow) update(change func(*Status)) { f.status.Update(change) }

// waitUntil returns when done is true of the flow's status, the flow has stopped, or a source is stalling it.
func (f *Flow) waitUntil(ctx context.Context, done func(Status) (bool, error)) error {
	return f.status.Demand(ctx, orStopped(done))
}

func orStopped(done func(Status) (bool, error)) func(Status) (bool, error) {
	return func(s Status) (bool, error) {
		if s.Err != nil || s.Ended {
			return true, s.Err
		}
		return done(s)
	}
}

// Await returns when the flow's output is whole up to a durable epoch. That costs nothing if its inputs have not changed.
func (f *Flow) Await(ctx context.Context, epoch storage.Epoch) error {
	if status := f.Status(); status.Epoch >= epoch && status.Err == nil {
		return nil
	}
	for _, view := range f.behind {
		if err := view.waitUntil(ctx, view.isWhole(epoch)); err != nil {
			return err
		}
	}
	return f.waitUntil(ctx, f.isWhole(epoch))
}

// Reach is Await, and then returns any error that rows cause at that epoch.
func (f *Flow) Reach(ctx context.Context, epoch storage.Epoch) error {
	if err := f.Await(ctx, epoch); err != nil {
		return err
	}
	return f.Failure(epoch)
}

// isWhole returns a test for Await, which holds once the views behind the flow have been awaited.
func (f *Flow) isWhole(epoch storage.Epoch) func(Status) (bool, error) {
	return func(s Status) (bool, error) {
		if s.Epoch == 0 {
			return false, nil
		}
		next, err := f.nextEntry(s.Epoch)
		return next > epoch, err
	}
}

// outwaitInputs awaits the views behind the flow, however long their sources stall them.
func (f *Flow) outwaitInputs(ctx context.Context, epoch storage.Epoch) error {
	for _, view := range f.behind {
		if err := view.status.Wait(ctx, orStopped(view.isWhole(epoch))); err != nil {
			return err
		}
	}
	return nil
}

// Passed implements outbox.Flow.
func (f *Flow) Passed(ctx context.Context, epoch storage.Epoch) (storage.Epoch, error) {
	err := f.status.Wait(ctx, func(s Status) (bool, error) { return s.Epoch > epoch, nil })
	return f.Status().Epoch, err
}

// nextEntry returns the first epoch after the given one for which an input has an entry so far.
func (f *Flow) nextEntry(after storage.Epoch) (storage.Epoch, error) {
	next := storage.Never
	for _, in := range f.inputs {
		own, err := in.Rows.Log.Next(after)
		if err != nil {
			return 0, err
		}
		next = min(next, own)
	}
	return next, nil
}

// Failure returns an error that rows cause, as of an epoch that has been awaited, here or in the views behind.
func (f *Flow) Failure(epoch storage.Epoch) error {
	for _, view := range f.behind {
		if err := view.ownFailure(epoch); err != nil {
			return err
		}
	}
	return f.ownFailure(epoch)
}

// FailuresFrom returns the first epoch about which Failure can tell. It finds none in those before, which are compacted.
func (f *Flow) FailuresFrom() storage.Epoch {
	from := f.failures.Log.Compacted()
	for _, view := range f.behind {
		from = max(from, view.failures.Log.Compacted())
	}
	return from
}

// failuresMayChangeBehind reports whether a view behind the flow may have failed or recovered in an epoch.
func (f *Flow) failuresMayChangeBehind(epoch storage.Epoch) bool {
	return slices.ContainsFunc(f.behind, func(view *Flow) bool {
		next, err := view.failures.Log.Next(epoch - 1)
		return next == epoch || err != nil || epoch <= view.failures.Log.Compacted()
	})
}

func (f *Flow) ownFailure(epoch storage.Epoch) error {
	if rows, _ := f.failures.Log.Size(); rows == 0 {
		return nil
	}
	chunks, err := relation.Scan([]int{0, 1, 2}, nil, relation.Layer{Relation: f.failures, Epoch: epoch})
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err != nil {
			return err
		}
		if b.Len > 0 {
			return kit.FailureAt(b, 0)
		}
	}
	return err
}

// Deadline returns the watermark that a stream needs, to close all that is open on it here and holds a row from
// no later than horizon.
func (f *Flow) Deadline(stream catalog.ID, horizon int64) (int64, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if f.driver == nil {
		return window.Start, nil
	}
	return f.driver.dataflow.Deadline(f.lagsBehind(stream), horizon)
}

// Reads reports whether the flow reads an object, itself or through views.
func (f *Flow) Reads(id catalog.ID) bool {
	scans := func(f *Flow) bool {
		return slices.ContainsFunc(f.inputs, func(in *input) bool { return in.Object.ID == id })
	}
	return scans(f) || slices.ContainsFunc(f.behind, scans) || f.follows(id)
}
