package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// due returns when the flow next has work that only time brings, or window.End. If that time has come,
// it also returns the logs that need a tick.
func (f *Flow) due() (at int64, logs []catalog.ID, err error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if at = window.End; f.driver == nil {
		return at, nil, nil
	}
	now := datetime.FromTime(f.wall.Now())
	note := func(own int64, id catalog.ID) {
		if at = min(at, own); own <= now && !slices.Contains(logs, id) {
			logs = append(logs, id)
		}
	}
	if last, _ := f.Tickets.Log.Latest(); f.readsClock && last <= f.Status().Epoch { // or else a tick is on its way
		note(min(f.driver.dataflow.Alarm(), f.nextTrigger()), f.id)
	}
	for _, p := range f.pacers {
		own, id, err := f.paceDue(p, now)
		if err != nil {
			return 0, nil, err
		}
		note(own, id)
	}
	return at, logs, nil
}

// paceDue returns when a tick of some log would move a pacer far enough to close something, or a time to ask again.
func (f *Flow) paceDue(p pacer, now int64) (at int64, log catalog.ID, err error) {
	if p.flow != nil {
		ticked, err := p.flow.Tickets.Log.ClockAt(storage.Never)
		if err == nil {
			at, err = f.driver.dataflow.Due(map[int]int64{p.node: p.lag}, ticked)
		}
		return at, p.flow.id, err
	}
	stream := p.stream.Object
	if stream.Watermark.IdleTimeout == 0 {
		return window.End, stream.ID, nil
	}
	if idle := f.host.IdleFrom(stream); idle > now {
		return idle, stream.ID, nil
	}
	_, watermark := p.stream.Rows.Log.Latest()
	_, at, err = f.nextClose(stream, p.node, p.lag, watermark)
	return at, stream.ID, err
}

// nextClose returns the next watermark of a stream that would close something, and when it would get there if it
// kept up with the clock. Both are window.End if nothing is waiting.
func (f *Flow) nextClose(stream *catalog.Object, node int, lag, watermark int64) (needed, at int64, err error) {
	needed, err = f.driver.dataflow.Due(map[int]int64{node: lag}, watermark)
	if err != nil || needed == window.End {
		return window.End, window.End, err
	}
	zone, err := relation.ZoneOf(stream)
	if err != nil {
		return 0, 0, err
	}
	return needed, zone.ToInstant(needed + stream.Watermark.Delay), nil
}

func (f *Flow) tick(logs []catalog.ID) error {
	epoch, clock, err := f.host.Tick(logs)
	if err == nil && f.id == 0 && f.readsClock {
		f.Tickets.Log.Trim(f.Status().Epoch)
		f.Tickets.Log.Append(NewTick(TicketKinds, epoch, clock))
	}
	return err
}

// tickIfDue returns when the flow next has work that only time brings, and ticks if that has come.
func (f *Flow) tickIfDue() (at int64, ticked bool, err error) {
	f.ticking.Lock()
	defer f.ticking.Unlock()
	at, logs, err := f.due()
	if len(logs) == 0 {
		return at, false, err
	}
	return at, true, f.tick(logs)
}

// KeepUp returns when a view has done all the work that is due by a time.
func (f *Flow) KeepUp(ctx context.Context, now int64) error {
	for {
		if err := f.Await(ctx, f.host.Epoch()); err != nil {
			return err
		}
		if at, ticked, err := f.tickIfDue(); err != nil || !ticked || at > now {
			return cmp.Or(err, f.Await(ctx, f.host.Epoch())) // it may have ticked by itself
		}
	}
}
