package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/window"
)

// Trouble returns the error that keeps a view from giving results up to a pinned epoch, if any. It does not wait.
func (f *Flow) Trouble(epoch storage.Epoch) error {
	if err := f.obstacle(); err != nil {
		return err
	}
	return f.Failure(epoch)
}

// obstacle returns the error that has stopped or is stalling the flow, or a view behind it, without its sources' secrets.
func (f *Flow) obstacle() error {
	for _, view := range append(slices.Clip(f.behind), f) {
		status, health := view.status.Get()
		if status.Err == nil && !health.Failing {
			continue
		}
		cause := sqlerr.From(cmp.Or(status.Err, health.LastError))
		for _, c := range slices.Concat(view.sources, view.lookups) {
			cause = secret.Scrub(cause, c.Object.Options)
		}
		return cause
	}
	return nil
}

// IsReplaying reports whether a view that an engine had at some epoch has yet to reach it, and nothing keeps it from that.
func (f *Flow) IsReplaying(epoch storage.Epoch) bool {
	if f.began > epoch || f.obstacle() != nil {
		return false
	}
	whole, err := orStopped(f.isWhole(epoch))(f.Status())
	return !whole && err == nil
}

// Backlog returns how long ago the first epoch was committed that the flow has yet to finish, or zero.
func (f *Flow) Backlog(now int64) time.Duration {
	status := f.Status()
	next, err := f.nextEntry(max(status.Epoch, f.began))
	if err != nil || next == storage.Never || status.Ended { // the flow meets the same error, and reports it
		return 0
	}
	committed, err := f.inputsClock(next)
	if err != nil || committed == window.Start {
		return 0
	}
	return time.Duration(max(now-committed, 0)) * time.Microsecond
}
