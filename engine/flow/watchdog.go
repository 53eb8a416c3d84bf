package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// StuckAfter is how long a watermark must hold an overdue window open before a client is told.
const StuckAfter = 5 * time.Second

// A Watchdog tells a client, once, that the windows which it is waiting for are stuck, and each time that a source
// is held up. One goroutine uses it.
type Watchdog struct {
	watched Stored
	wall    clockwork.Clock
	timer   clockwork.Timer // nil if there is nothing to watch
	next    time.Time
	// mayStick is false once the client has been told of its windows.
	mayStick bool
	// These are as of the last look.
	last   Wait // that was stuck
	heldUp bool
}

// NewWatchdog watches a relation, or just a flow, and all that is behind it.
func NewWatchdog(watched Stored, wall clockwork.Clock) *Watchdog {
	w, f := &Watchdog{watched: watched, wall: wall, next: wall.Now().Add(StuckAfter)}, watched.Flow
	w.mayStick = f != nil && (slices.ContainsFunc(f.pacers, pacer.mayStall) || f.followsSources())
	if w.mayStick || len(watched.origins()) > 0 {
		w.timer = wall.NewTimer(StuckAfter)
	}
	return w
}

func (p pacer) mayStall() bool { return p.flow == nil && p.stream.Object.Watermark.IdleTimeout == 0 }

// followsSources reports whether the flow, or a view behind it, has a watermark that only a source's rows move.
func (f *Flow) followsSources() bool {
	own := func(f *Flow) bool { return slices.ContainsFunc(f.sources, sourceMayStall) }
	return own(f) || slices.ContainsFunc(f.behind, own)
}

func sourceMayStall(c *source.Cursor) bool {
	return c.Object.Endless && c.Object.Watermark != nil && c.Object.Watermark.IdleTimeout == 0 && !c.Scan.ByClock
}

// Alarm rings when it is time to Check.
func (w *Watchdog) Alarm() <-chan time.Time {
	if w.timer == nil {
		return nil
	}
	return w.timer.Chan()
}

// Stop must follow NewWatchdog.
func (w *Watchdog) Stop() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}

// Check gives a notice if one is due. It may be called at any time.
func (w *Watchdog) Check(notify func(*sqlerr.Error) error) error {
	now := w.wall.Now()
	if w.timer == nil || now.Before(w.next) {
		return nil
	}
	w.next = now.Add(StuckAfter)
	w.timer.Reset(StuckAfter)
	holdUp, told := w.watched.holdUp(), w.heldUp
	if w.heldUp = holdUp != nil; w.heldUp && !told {
		return notify(holdUp)
	}
	if w.heldUp || !w.mayStick {
		return nil
	}
	h, err := w.watched.Flow.holder(datetime.FromTime(now))
	if err != nil || h.Stream == nil || h.Stream != w.last.Stream || h.Watermark != w.last.Watermark {
		w.last = h
		return err
	}
	w.mayStick = false
	return notify(sqlerr.Notice("windows are waiting for stream %q", h.Stream.Name).WithDetail("%s", h.state()).WithHint("%s", h.cure()))
}

// holder returns the overdue wait that is furthest behind, in the first view behind the flow that has one, or else here.
func (f *Flow) holder(now int64) (holder Wait, err error) {
	for _, flow := range append(slices.Clip(f.behind), f) {
		flow.busy.Lock()
		waits, err := flow.waits()
		flow.busy.Unlock()
		waits = slices.DeleteFunc(waits, func(w Wait) bool { return !w.isStuck(now) })
		if err != nil {
			return holder, err
		}
		if len(waits) > 0 {
			return slices.MinFunc(waits, func(a, b Wait) int { return cmp.Compare(a.Watermark, b.Watermark) }), nil
		}
	}
	return holder, nil
}
