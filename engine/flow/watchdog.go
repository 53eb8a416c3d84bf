package flow

import (
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/window"
)

// StuckAfter is how long a watermark must hold an overdue window open before a client is told.
const StuckAfter = 5 * time.Second

// A Watchdog tells a client, once, that the windows which it is waiting for are stuck. One goroutine uses it.
type Watchdog struct {
	flow  *Flow
	wall  clockwork.Clock
	timer clockwork.Timer // nil if there is nothing more to watch
	next  time.Time
	last  holder // at the last look
}

// A holder is a stream whose watermark keeps a window open that the clock has passed. The zero holder is none.
type holder struct {
	stream    Stored
	watermark int64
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
	if err != nil || h == (holder{}) || h != w.last {
		w.last, w.next = h, now.Add(StuckAfter)
		w.timer.Reset(StuckAfter)
		return err
	}
	w.Stop()
	return notify(h.notice())
}

// holder returns the one that is furthest behind, here or in the views that the flow reads.
func (f *Flow) holder(now int64) (holder, error) {
	for _, in := range f.inputs {
		if in.Flow != nil {
			if h, err := in.Flow.holder(now); err != nil || h != (holder{}) {
				return h, err
			}
		}
	}
	f.busy.Lock()
	defer f.busy.Unlock()
	var h holder
	for _, p := range f.pacers {
		if f.driver == nil || !p.mayStall() {
			continue
		}
		at, watermark, err := f.awaited(p)
		if err != nil {
			return h, err
		}
		if at <= now && (h == holder{} || watermark < h.watermark) {
			h = holder{p.stream, watermark}
		}
	}
	for i, position := range f.Status().Sources {
		c := f.sources[i]
		if f.driver == nil || !sourceMayStall(c) || position.Unread() || h != (holder{}) {
			continue
		}
		at, err := f.closesAt(c.Object, c.Node, 0, position.Floor)
		if err != nil {
			return h, err
		}
		if at <= now {
			h = holder{Stored{Object: c.Object}, position.Floor}
		}
	}
	return h, nil
}

func (h holder) notice() *sqlerr.Error {
	stream, detail := h.stream.Object, "It has no watermark yet, since no row has moved it."
	if h.watermark != window.Start {
		time := &vector.Vector{Kind: stream.Columns[stream.Watermark.Column].Type.Kind, Words: []int64{h.watermark}}
		detail = "Its watermark is " + form.Format(time, 0, datetime.UTC) + ", and only later rows move it."
	}
	notice := sqlerr.Notice("windows are waiting for stream %q", stream.Name).WithDetail("%s", detail)
	if stream.IsExternal() {
		return notice.WithHint("Each of its partitions must have later rows. Create the stream WITH (idle_timeout = '30 seconds') to pass over silent ones.")
	}
	return notice.WithHint("FLUSH STREAM %s closes them now. Create the stream WITH (idle_timeout = '30 seconds') to have the clock do it.", stream.Name)
}
