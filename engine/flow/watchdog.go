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

// A Watchdog tells a client, once, that the windows which it is waiting for are stuck. One goroutine uses it.
type Watchdog struct {
	flow  *Flow
	wall  clockwork.Clock
	timer clockwork.Timer // nil if there is nothing more to watch
	next  time.Time
	last  Wait // that was stuck at the last look
}

// NewWatchdog watches a flow, which may be nil, and the views behind it.
func NewWatchdog(f *Flow, wall clockwork.Clock) *Watchdog {
	w := &Watchdog{flow: f, wall: wall, next: wall.Now().Add(StuckAfter)}
	if f != nil && (slices.ContainsFunc(f.pacers, pacer.mayStall) || f.followsSources()) {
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

// Check gives the notice if it is due. It may be called at any time.
func (w *Watchdog) Check(notify func(*sqlerr.Error) error) error {
	now := w.wall.Now()
	if w.timer == nil || now.Before(w.next) {
		return nil
	}
	h, err := w.flow.holder(datetime.FromTime(now))
	if err != nil || h.Stream == nil || h.Stream != w.last.Stream || h.Watermark != w.last.Watermark {
		w.last, w.next = h, now.Add(StuckAfter)
		w.timer.Reset(StuckAfter)
		return err
	}
	w.Stop()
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
