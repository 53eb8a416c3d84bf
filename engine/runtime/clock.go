package runtime

import (
	"errors"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

func (r *Runtime) now() int64 { return datetime.FromTime(r.Clock.Now()) }

// Tick implements flow.Host. It leaves out the objects that are gone.
func (r *Runtime) Tick(ids []catalog.ID) (storage.Epoch, int64, error) {
	for {
		s, c := r.State(), new(Commit)
		for _, id := range ids {
			if e := s.entry(id); e != nil {
				c.Writes = append(c.Writes, writeOf(s.Catalog.ByID(id), flow.NewTick(e.journaled.Kinds, 1, 0)))
			}
		}
		if err := r.Commit(c); !errors.Is(err, catalog.ErrChanged) {
			s = r.State()
			return s.Epoch, s.Clock, err
		}
	}
}

// firstTicks tell the views that the group creates what time it is.
func (g *group) firstTicks() (ticks []storage.Addition) {
	for _, change := range g.changes {
		if o := change.New; change.Old == nil && o.Plan != nil && o.Plan.ReadsClock() {
			ticks = append(ticks, storage.Addition{Log: o.ID, Segment: flow.NewTick(flow.TicketKinds, g.before.Epoch+1, g.clock)})
		}
	}
	return ticks
}

// IdleFrom implements flow.Host.
func (r *Runtime) IdleFrom(stream *catalog.Object) int64 {
	if e := r.State().entry(stream.ID); e != nil {
		return e.idleFrom(stream)
	}
	return window.End
}

func (e *entry) idleFrom(o *catalog.Object) int64 {
	if o.Watermark == nil || o.Watermark.IdleTimeout == 0 || o.Fed && !o.Sequential { // a feeder judges the silence of partitions
		return window.End
	}
	return e.heard.Load() + o.Watermark.IdleTimeout
}

// idleWatermark returns where the clock has taken a silent stream's watermark, or window.Start. Every commit to the
// stream records that first, so the rows that end a silence meet it whether or not a view has needed it.
func (e *entry) idleWatermark(o *catalog.Object, clock int64) int64 {
	if clock < e.idleFrom(o) {
		return window.Start
	}
	zone, err := relation.ZoneOf(o)
	if err != nil {
		return window.Start // its writers and readers meet the error
	}
	return zone.ToLocal(clock) - o.Watermark.Delay
}

// listen has the rows of a graph's signals end their epochs, until stop is called.
func (r *Runtime) listen(graph *plan.Graph) (stop func()) {
	count := func(change int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, id := range graph.Signals() {
			if r.listeners[id] += change; r.listeners[id] == 0 {
				delete(r.listeners, id)
			}
		}
	}
	count(1)
	return func() { count(-1) }
}

// signals reports whether a commit writes to a signal.
func (r *Runtime) signals(c *Commit) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(c.Writes, func(w *Write) bool { return r.listeners[w.Object.ID] > 0 })
}
