package flow

import (
	"context"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/storage"
)

// reportSources tells the dataflow how far the sources have come.
func (f *Flow) reportSources() {
	for _, c := range f.sources {
		if c.Clock = f.driver.env.Clock; c.Listed && c.Scan.ByClock && !c.Ended() {
			f.report(c.Node, c.Clock)
		} else {
			f.report(c.Node, c.Watermark())
		}
	}
}

func (f *Flow) positions() (positions []source.Position) {
	for _, c := range f.sources {
		positions = append(positions, c.Clone())
	}
	return positions
}

func (f *Flow) closeSources() {
	for _, c := range f.sources {
		c.Close()
	}
}

// Drain returns when the flow has read all that its endless sources have now, and the others to their end.
func (f *Flow) Drain(ctx context.Context) error {
	for i := range f.sources {
		if err := f.drain(ctx, i, func(reached goal) goal { return reached }); err != nil {
			return err
		}
	}
	return nil
}

// A goal tests how far a source has been read.
type goal = func(source.Position) bool

// drain returns when one source has come to a goal, which is made from that of having read all that it has now.
func (f *Flow) drain(ctx context.Context, i int, aim func(goal) goal) error {
	// After a restart, only the journaled tickets tell a source of all the partitions that it has had.
	journaled, _ := f.Tickets.Log.Latest()
	var reached goal
	err := f.waitUntil(ctx, func(s Status) (bool, error) {
		if s.Epoch >= max(journaled, 1) && reached == nil {
			readAll, err := f.sources[i].Goal(ctx, s.Sources[i])
			if err != nil {
				return false, err
			}
			reached = aim(readAll)
		}
		return reached != nil && reached(s.Sources[i]), nil
	})
	if f.Status().Ended {
		return nil
	}
	return err
}

// A Report says how the reading of a source, or the writing of a sink, is going.
type Report struct {
	monitor.Health
	Object *catalog.Object
	Lag    int64
	Ended  bool
	Err    error // why it has stopped
	Held   error // of a row, which keeps a sink from sending while it lasts
}

// Sources reports on each that the flow follows. It does not wait.
func (f *Flow) Sources() (reports []Report) {
	status, reading := f.status.Get()
	for i, c := range f.sources {
		r := Report{Object: c.Object, Ended: status.Ended, Err: status.Err}
		var position source.Position
		if status.Epoch > 0 {
			position = status.Sources[i]
		}
		if r.Lag, r.Health = c.Lag(position); position.Ended() {
			r.Ended = true
		} else if reading.Failing || !r.Failing && reading.FailedAt.After(r.FailedAt) {
			r.Health = reading
		}
		reports = append(reports, r)
	}
	return reports
}

// Sink reports on a sink. It does not wait.
func (v *View) Sink(epoch storage.Epoch) Report {
	status, health := v.status.Get()
	r := Report{Health: health, Object: v.object, Ended: status.Ended, Err: status.Err, Held: v.Failure(epoch)}
	if v.Outbox != nil {
		r.Lag, r.Health = v.Outbox.Lag()
		r.Ended = r.Ended && r.Lag == 0
	}
	return r
}
