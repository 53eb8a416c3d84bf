package subscription

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// progressEvery is how often the subscribers of a quiet relation learn that other epochs have passed.
const progressEvery = time.Second

// A feed watches one relation for all of its subscribers, so that a writer wakes one goroutine however many they are.
type feed struct {
	flow.Stored
	durable func() storage.Epoch
	stop    context.CancelCauseFunc
	users   int // the hub's

	latest atomic.Pointer[news]

	mu sync.Mutex
	// recent has deltas by their epoch. Each lasts while a subscriber is sending it, and then until memory is collected.
	recent [256]weak.Pointer[delta]
}

// news says how far a relation can be read.
type news struct {
	whole   storage.Epoch
	failure error // what the view's rows cause at that epoch
	// The last news has ended set, with an error unless the view's inputs have ended.
	ended bool
	err   error

	stale chan struct{} // closed when there is later news
}

// run publishes news when there are rows or an error, and otherwise no more often than progressEvery.
func (f *feed) run(ctx context.Context) {
	wake := make(chan struct{}, 1)
	defer f.Rows.Watch(wake)()
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for due := true; ; {
		last, stopped := f.latest.Load(), context.Cause(ctx)
		now := f.look(last.whole)
		if stopped != nil {
			now.ended, now.err = true, stopped
		}
		if now.ended || now.whole > last.whole && (due || now.failure != nil || f.hasRows(last.whole, now.whole)) {
			now.stale = make(chan struct{})
			f.latest.Store(now)
			close(last.stale)
		}
		if now.ended {
			return
		}
		select {
		case <-wake:
			due = false
		case <-ticker.C:
			due = true
		case <-ctx.Done():
		}
	}
}

// look never waits for a view: one that is behind is whole as far as it has come.
func (f *feed) look(known storage.Epoch) (now *news) {
	var bug error
	defer func() {
		if bug != nil {
			now = &news{whole: known, ended: true, err: bug}
		}
	}()
	defer sqlerr.Recover(&bug)
	now = &news{whole: f.durable()}
	if f.Flow == nil {
		return now
	}
	now.whole = f.Flow.Served(now.whole)
	impatient, cancel := context.WithCancel(context.Background())
	cancel()
	err := f.Flow.Await(impatient, now.whole)
	status := f.Flow.Status()
	if replaced := status.Ended && f.Flow.Served(storage.Never) != storage.Never; err != nil || replaced { // maybe in mid-epoch
		now.whole = known
	}
	if !errors.Is(err, context.Canceled) {
		now.err = err
	}
	now.whole, now.ended = max(now.whole, status.Epoch), status.Ended || now.err != nil
	now.failure = f.failureAt(now.whole)
	return now
}

// hasRows is also true if that cannot be told. The subscribers then meet the error.
func (f *feed) hasRows(after, through storage.Epoch) bool {
	next, err := f.Rows.Log.NextChange(after)
	return next <= through || err != nil
}

func (f *feed) failureAt(epoch storage.Epoch) error {
	if f.Flow == nil {
		return nil
	}
	return f.Flow.Failure(epoch)
}

// isObscure reports whether it can no longer be told if the view had an error at an epoch. That may become so at
// any time, so ask after failureAt.
func (f *feed) isObscure(epoch storage.Epoch) bool {
	return f.Flow != nil && epoch < f.Flow.FailuresFrom()
}

// A delta is what a run of epochs comes to.
type delta struct {
	epoch            storage.Epoch // the last of them
	netted           sync.Once
	retracted, added []relation.Chunk
	shared           []*Shared // in place of those, if they are few
	failure, err     error
}

func (f *feed) net(d *delta, after storage.Epoch) *delta {
	d.netted.Do(func() {
		if d.failure = f.failureAt(d.epoch); d.failure == nil {
			d.retracted, d.added, d.err = f.Rows.Net(after, d.epoch)
			d.share()
		}
	})
	return d
}

// deltaOf returns a whole epoch's own delta, which the first to ask works out for all.
func (f *feed) deltaOf(epoch storage.Epoch) *delta {
	f.mu.Lock()
	slot := &f.recent[epoch%storage.Epoch(len(f.recent))]
	d := slot.Value()
	if d == nil || d.epoch != epoch {
		d = &delta{epoch: epoch}
		*slot = weak.Make(d)
	}
	f.mu.Unlock()
	return f.net(d, epoch-1)
}
