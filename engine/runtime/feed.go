package runtime

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/feed"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
)

// positions has those of fed relations. A State's never changes.
type positions map[catalog.ID][]byte

func positionsOf(writes []*Write) (moved positions) {
	for _, w := range writes {
		if w.Position == nil {
			continue
		}
		if moved == nil {
			moved = positions{}
		}
		moved[w.Object.ID] = w.Position
	}
	return moved
}

// move gives new positions to a state that nobody has seen yet.
func (s *State) move(moved positions) {
	if len(moved) > 0 {
		next := maps.Clone(moved)
		for id, position := range s.positions {
			if next[id] == nil && s.entry(id) != nil {
				next[id] = position
			}
		}
		s.positions = next
	}
}

func (s *State) fed() (fed []flow.Stored) {
	for id, e := range s.entries.Scan {
		if e.feeder != nil {
			fed = append(fed, s.Stored(id))
		}
	}
	return fed
}

// Feeders reports on those of all fed relations.
func (s *State) Feeders() (reports []flow.Report) {
	for _, stored := range s.fed() {
		progress, health := s.entry(stored.Object.ID).feeder.Get()
		report := flow.Report{Health: health, Object: stored.Object, Lag: progress.Lag, Ended: progress.Ended}
		if health.Failing && sqlerr.From(health.LastError).Code == pgerrcode.ObjectNotInPrerequisiteState { // as from exec.Gone
			report.Err = health.LastError
		}
		reports = append(reports, report)
	}
	return reports
}

// Sink reports on one.
func (s *State) Sink(id catalog.ID) flow.Report { return s.entry(id).view.Sink(s.Epoch) }

// newFeeder returns nil unless an object is fed.
func (r *Runtime) newFeeder(o *catalog.Object) *feed.Feeder {
	if !o.Fed {
		return nil
	}
	return &feed.Feeder{Object: o, Config: r.Connectors(), Space: r.Space, Host: feedHost{r, o}}
}

// joinFeeders comes before some entries are started, so that none gets ahead of a sibling.
func (r *Runtime) joinFeeders(entries ...*entry) {
	for _, e := range entries {
		if e.feeder != nil {
			e.feeder.Join(&r.cohorts)
		}
	}
}

func (r *Runtime) startFeeder(id catalog.ID, e *entry) {
	var ctx context.Context
	ctx, e.stop = context.WithCancelCause(r.ctx)
	r.running.Go(func() {
		e.feeder.Run(ctx)
		if <-ctx.Done(); r.State().entry(id) == nil || r.Store.IsTemporary() {
			r.dropFeed(e.feeder)
		}
	})
}

func (r *Runtime) dropFeed(f *feed.Feeder) {
	f.Drop(r.ctx, func(err error) {
		slog.Error("cannot yet free what the source keeps for a dropped table", "table", f.Object.Name, "token", f.Object.Token, "cause", Blame(err, f.Object))
	})
}

// resumeDrops goes on freeing what sources keep for tables that were dropped before the last stop.
func (r *Runtime) resumeDrops() {
	for _, owner := range r.Store.Owners() {
		if owner&feed.LeaseBit == 0 || r.State().entry(owner&^feed.LeaseBit) != nil {
			continue
		}
		if o, err := feed.Leased(r.Store, owner); err != nil {
			slog.Error("cannot read the lease of a dropped table", "cause", err)
		} else {
			r.running.Go(func() { r.dropFeed(r.newFeeder(o)) })
		}
	}
}

func (r *Runtime) flushFeeder(ctx context.Context, o *catalog.Object) error {
	e := r.State().entry(o.ID)
	if e == nil {
		return nil
	}
	err := e.feeder.Flush(ctx)
	if err != nil && ctx.Err() == nil {
		return Blame(err, o)
	}
	return err
}

// A feedHost implements feed.Host.
type feedHost struct {
	runtime *Runtime
	object  *catalog.Object
}

func (h feedHost) Committed() (relation.Layer, []byte, func()) {
	s := h.runtime.Pin()
	rows := s.Stored(h.object.ID).Rows
	if rows == nil { // it has been dropped, so the commit will fail
		rows = relation.Of(h.object).Within(h.runtime.Space)
	}
	return relation.Layer{Relation: rows, Epoch: s.Epoch}, s.positions[h.object.ID], func() { h.runtime.Unpin(s) }
}

func (h feedHost) Definition() *catalog.Object { return h.runtime.State().Catalog.ByID(h.object.ID) }

// Commit leaves out the relations that have been dropped, so that their siblings go on.
func (h feedHost) Commit(updates []feed.Update) error {
	s, c := h.runtime.State(), new(Commit)
	for _, u := range updates {
		c.Writes = append(c.Writes, &Write{
			Object: u.Object, Indexes: s.Catalog.Indexes(u.Object.ID), Checked: s.Epoch, Own: u.Changes, Earliest: u.Earliest, Position: u.Position,
		})
	}
	err := h.runtime.Commit(c)
	isDropped := func(u feed.Update) bool { return h.runtime.State().entry(u.Object.ID) == nil }
	if rest := slices.DeleteFunc(updates, isDropped); errors.Is(err, catalog.ErrChanged) && len(rest) > 0 && len(rest) < len(c.Writes) {
		return h.Commit(rest)
	}
	return err
}
