package flow

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/window"
)

// A Wait is how far one partition has come, and what a flow needs of it.
type Wait struct {
	// Input is what the flow reads. Stream, which has the partition, is the same unless that is a view.
	Input, Stream *catalog.Object
	source.Mark
	// Needed is the watermark of the stream that closes the next window, or window.End if none is waiting for it.
	// A session may need more.
	Needed int64

	byClock bool
	overdue int64 // from when the clock has passed that window
}

// An origin is a stream or table that a flow scans.
type origin struct {
	node    int
	stream  *catalog.Object
	byClock bool
	marks   []source.Mark
}

// origins takes no lock but those of the status and the logs.
func (f *Flow) origins() (origins []origin, err error) {
	clock, err := f.Tickets.Log.ClockAt(storage.Never)
	add := func(node int, o *catalog.Object, scan *plan.Scan, marks ...source.Mark) {
		if scan.ByClock {
			marks = []source.Mark{{Watermark: clock, HoldsBack: true}}
		}
		origins = append(origins, origin{node, o, scan.ByClock, marks})
	}
	for _, in := range f.inputs {
		if in.node != plan.None && (in.Flow == nil || in.scan.ByClock) {
			_, watermark := in.Rows.Log.Latest()
			add(in.node, in.Object, in.scan, source.Mark{Watermark: watermark, HoldsBack: true})
		}
	}
	for i, position := range f.Status().Sources {
		add(f.sources[i].Node, f.sources[i].Object, f.sources[i].Scan, position.Marks()...)
	}
	return origins, err
}

// waits returns those for the streams that the flow reads, itself or through views. busy must be held.
func (f *Flow) waits() (waits []Wait, err error) {
	if f.driver == nil {
		return nil, nil
	}
	if waits, err = f.waitsFor(f, nil); err != nil {
		return nil, err
	}
	for _, in := range f.inputs {
		if in.Flow == nil || in.node == plan.None || in.scan.ByClock {
			continue
		}
		for _, view := range append(slices.Clip(in.Flow.behind), in.Flow) {
			more, err := f.waitsFor(view, in)
			if err != nil {
				return nil, err
			}
			waits = append(waits, more...)
		}
	}
	return waits, nil
}

// waitsFor returns those for the origins of the flow itself, or of a view that it reads through an input.
func (f *Flow) waitsFor(scanner *Flow, through *input) (waits []Wait, err error) {
	origins, err := scanner.origins()
	for _, o := range origins {
		w, lag := Wait{Input: o.stream, Stream: o.stream, byClock: o.byClock, Needed: window.End}, int64(0)
		if through != nil {
			w.Input, o.node, lag = through.Object, through.node, through.Object.Lag
		}
		watermark := int64(window.End)
		for _, mark := range o.marks {
			watermark = min(watermark, mark.Watermark)
		}
		if o.byClock && err == nil {
			w.Needed, err = f.driver.dataflow.Due(map[int]int64{o.node: lag}, watermark)
		} else if o.stream.Watermark != nil && err == nil {
			w.Needed, w.overdue, err = f.nextClose(o.stream, o.node, lag, watermark)
		}
		for _, w.Mark = range o.marks {
			waits = append(waits, w)
		}
	}
	return waits, err
}

// Holding reports whether the partition keeps the next window from closing.
func (w Wait) Holding() bool { return w.HoldsBack && w.Needed != window.End && w.Watermark < w.Needed }

// isStuck reports whether it holds open a window that the clock has passed, and only new rows would change that.
func (w Wait) isStuck(now int64) bool {
	return w.Holding() && !w.byClock && !w.Unread && w.Stream.Watermark.IdleTimeout == 0 && w.overdue <= now
}

// Reason says why the next window has not closed and what would close it, or nothing if the partition is not Holding.
func (w Wait) Reason(now int64) string {
	if !w.Holding() {
		return ""
	}
	if w.byClock {
		return "The next window closes by itself, when the clock reaches " + FormatTime(vector.TimestampTZ, w.Needed) + "."
	}
	subject := fmt.Sprintf("stream %q", w.Stream.Name)
	if w.Partition != "" {
		subject = fmt.Sprintf("partition %q of %s", w.Partition, subject)
	}
	rule := w.Stream.Watermark
	need := fmt.Sprintf("The next window cannot close until %s has a row at %s or later. ", subject, w.format(w.Needed+rule.Delay))
	switch {
	case w.Unread:
		return need + "It has rows that are yet to be read; streamsql.sources says how that is going."
	case w.overdue > now+rule.MaxClockSkew:
		need += "That is more than max_clock_skew ahead of the server's clock, so such a row cannot move the watermark yet. "
		fallthrough
	case w.overdue > now:
		return need + "FLUSH STREAM " + w.Stream.Name + " TO a time past its end closes it now."
	case rule.IdleTimeout > 0:
		return need + "If none comes, the clock closes it once that has been silent for the idle_timeout."
	}
	return need + w.state() + " " + w.cure()
}

func (w Wait) state() string {
	if w.Watermark == window.Start {
		return "It has no watermark yet, since no row has moved it."
	}
	return "Its watermark is " + w.format(w.Watermark) + ", and only later rows move it."
}

func (w Wait) cure() string {
	const create = "Create the stream WITH (idle_timeout = '30 seconds') to "
	if w.Stream.IsExternal() {
		return "Each of its partitions must have later rows. FLUSH STREAM " + w.Stream.Name + " closes them now. " + create + "pass over silent ones."
	}
	return "FLUSH STREAM " + w.Stream.Name + " closes them now. " + create + "have the clock do it."
}

func (w Wait) format(time int64) string {
	return FormatTime(w.Stream.Columns[w.Stream.Watermark.Column].Type.Kind, time)
}

// FormatTime writes a watermark as a value of some kind, in UTC.
func FormatTime(kind vector.Kind, time int64) string {
	return form.Format(&vector.Vector{Kind: kind, Words: []int64{time}}, 0, datetime.UTC)
}
