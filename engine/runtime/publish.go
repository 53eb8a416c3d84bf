package runtime

import (
	"encoding/json"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// journalLimit is how far the journal grows before a checkpoint, whatever the time. It bounds memory and recovery.
const journalLimit = 32 << 20

var errTorn = sqlerr.New(pgerrcode.InternalError, "nothing can be written, after an internal error in an earlier commit").
	WithDetail("That commit may be durable, though it is not shown.").WithHint("Restart the server. Nothing is lost.")

// publish makes a group durable, and only then lets anyone see it.
func (r *Runtime) publish(g *group) (err error) {
	defer sqlerr.Recover(&err) // or else the leader would never step down
	if r.torn {
		return errTorn
	}
	record := storage.Entry{Epoch: g.before.Epoch + 1, Clock: g.clock, Additions: g.firstTicks()}
	for _, w := range g.writes {
		for _, segment := range w.Committed {
			record.Additions = append(record.Additions, storage.Addition{Log: w.Object.ID, Segment: segment})
		}
	}
	n := note{Changes: noteChanges(g.changes), Counters: r.counters.list(r.counters.moved), Positions: positionsOf(g.writes), Receipts: g.receipts}
	if len(n.Changes)+len(n.Counters)+len(n.Positions)+len(n.Receipts) > 0 {
		if record.Note, err = json.Marshal(n); err != nil {
			return err
		}
	}
	next, err := r.advance(g.before, record, g.changes)
	if err != nil {
		return err
	}
	r.torn = true
	size, err := r.Store.Journal(record)
	if err == nil {
		r.show(g, next, record.Additions, n)
		r.noteGrowth(g, size)
	}
	r.torn = false
	return err
}

// show makes a durable group the latest state.
func (r *Runtime) show(g *group, next *State, additions []storage.Addition, n note) {
	r.counters.journaled(n.Counters)
	next.add(additions)
	next.move(n.Positions)
	replaced := r.endService(g.before, g.changes)
	if len(g.changes) > 0 {
		r.observers.announce(next.Catalog)
	}
	r.receipts.add(n.Receipts, func() { r.state.Store(next) })
	for _, w := range g.writes {
		if e := next.entry(w.Object.ID); e != nil {
			e.journaled.Announce()
		}
	}
	if r.startAndStop(g.before, next, g.changes, replaced); len(replaced) > 0 {
		r.running.Go(func() { r.retire(g.before, replaced) })
	}
}

// noteGrowth asks for a checkpoint if a group's record has made one worth while.
func (r *Runtime) noteGrowth(g *group, size int) {
	r.Meter.JournalBytes.Add(float64(size))
	if r.journalBytes += size; r.journalBytes > min(journalLimit, 2*r.Space.Portion()) || g.before.dropsMuch(g.changes) {
		select {
		case r.journalFull <- struct{}{}:
		default:
		}
	}
}

func (s *State) add(additions []storage.Addition) {
	for _, a := range additions {
		if e := s.entry(a.Log); e != nil {
			if e.journaled.Log.Append(a.Segment); a.Segment.Rows > 0 {
				e.heard.Store(max(e.heard.Load(), a.Segment.Clock))
			}
		}
	}
}

// startAndStop starts the flows of created objects, and stops those of dropped ones and the queries that read them.
func (r *Runtime) startAndStop(before, after *State, changes []catalog.Change, replaced []catalog.ID) {
	for _, change := range changes {
		if o := change.New; change.Old == nil && after.entry(o.ID) != nil {
			r.joinFeeders(after.entry(o.ID))
			r.start(o.ID, after.entry(o.ID))
		}
		if o := change.Old; o != nil && change.New != nil && o.Plan == nil && len(change.New.Columns) > len(o.Columns) && before.entry(o.ID) != nil {
			before.entry(o.ID).journaled.Retire()
			r.subscriptions.End(o.ID, sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "a column was added to %s", o).WithHint("Subscribe again."))
		}
		if o := change.Old; change.New == nil && before.entry(o.ID) != nil {
			r.endReaders(o, before.entry(o.ID), slices.Contains(replaced, o.ID))
		}
	}
}
