package runtime

import (
	"context"
	"encoding/json"
	"log/slog"
	"strconv"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/feed"
	"github.com/streamsql/streamsql/engine/outbox"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/disk"
	"github.com/streamsql/streamsql/window"
)

// baseOwner owns the checkpoint that stands in for the journal: the catalog, and the logs that commits append to.
const baseOwner = 0

// baseFacts are the catalog in that checkpoint.
type baseFacts struct {
	LastID    catalog.ID
	Clock     int64
	Restored  storage.Epoch `json:",omitempty"`
	Objects   []*catalog.Object
	Created   map[catalog.ID]storage.Epoch
	Switched  map[catalog.ID]storage.Epoch `json:",omitempty"`
	Counters  []savedCounter
	Positions positions                     `json:",omitempty"`
	Filings   map[catalog.ID]relation.Filed `json:",omitempty"`
}

// A note is what a journal entry holds besides rows.
type note struct {
	Changes   []notedChange      `json:",omitempty"`
	Counters  []savedCounter     `json:",omitempty"`
	Positions positions          `json:",omitempty"`
	Receipts  []*storage.Receipt `json:",omitempty"`
}

// A notedChange has no Object if it is a drop.
type notedChange struct {
	ID     catalog.ID
	Object *catalog.Object
}

func noteChanges(changes []catalog.Change) []notedChange {
	n := make([]notedChange, len(changes))
	for i, change := range changes {
		if n[i].Object = change.New; change.New != nil {
			n[i].ID = change.New.ID
		} else {
			n[i].ID = change.Old.ID
		}
	}
	return n
}

// changes is the inverse of noteChanges, given the catalog before.
func (n note) changes(before *catalog.Catalog) []catalog.Change {
	latest := map[catalog.ID]*catalog.Object{}
	changes := make([]catalog.Change, len(n.Changes))
	for i, noted := range n.Changes {
		old, changed := latest[noted.ID]
		if !changed {
			old = before.ByID(noted.ID)
		}
		changes[i], latest[noted.ID] = catalog.Change{Old: old, New: noted.Object}, noted.Object
	}
	return changes
}

func logList(id catalog.ID) string { return strconv.FormatUint(id, 10) }

// recover loads the base checkpoint and replays the journal after it.
func (r *Runtime) recover() error {
	s, err := r.loadBase()
	if err != nil {
		return err
	}
	err = r.Store.Replay(s.Epoch, func(record storage.Entry) (err error) {
		var n note
		if len(record.Note) > 0 {
			if err := json.Unmarshal(record.Note, &n); err != nil {
				return err
			}
		}
		r.counters.restore(n.Counters)
		r.receipts.add(n.Receipts, func() {})
		for _, noted := range n.Changes {
			r.lastID.Store(max(r.lastID.Load(), noted.ID))
			r.link(noted.Object)
		}
		if s, err = r.advance(s, record, n.changes(s.Catalog)); err == nil {
			s.add(record.Additions)
			s.move(n.Positions)
		}
		return err
	})
	if err == nil {
		err = r.checkProgram(s.Catalog)
	}
	if err != nil {
		return err
	}
	r.state.Store(s)
	r.settleCounters(s.Catalog)
	if err := r.DropStandIns(s.Catalog.StandIns()); err != nil {
		return err
	}
	for _, owner := range r.Store.Owners() {
		if owner >= catalog.FirstUserID && owner&feed.LeaseBit == 0 && r.State().entry(owner&^outbox.OwnerBit) == nil {
			if err := r.Store.Discard(owner); err != nil {
				return err
			}
		}
	}
	r.Store.Sweep()
	return r.adoptBackup()
}

func (r *Runtime) loadBase() (*State, error) {
	s := &State{Epoch: 1, Clock: window.Start, Catalog: catalog.BuiltIn()}
	r.lastID.Store(catalog.FirstUserID)
	saved := r.Store.Saved(baseOwner)
	if saved == nil {
		return s, nil
	}
	var facts baseFacts
	if err := json.Unmarshal(saved.Facts, &facts); err != nil {
		return nil, err
	}
	r.lastID.Store(facts.LastID)
	r.restored = facts.Restored
	r.counters.restore(facts.Counters)
	var err error
	if s.Catalog, err = catalog.Restore(facts.Objects); err != nil {
		return nil, err
	}
	s.Epoch, s.Clock, s.positions = saved.Epoch, facts.Clock, facts.Positions
	for _, o := range facts.Objects {
		r.link(o)
		if r.addEntry(s, o, facts.Created[o.ID]); s.entry(o.ID) != nil {
			s.entry(o.ID).journaled.Restore(saved, logList(o.ID), facts.Filings[o.ID])
		}
	}
	for id, epoch := range facts.Switched {
		s.entries.Set(id, s.entry(id).switchedAt(epoch, s.Catalog.ByID(id)))
	}
	return s, nil
}

func (r *Runtime) checkpointRegularly() {
	ticker := time.NewTicker(r.CheckpointInterval)
	defer ticker.Stop()
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-ticker.C:
		case <-r.journalFull:
		}
		if err := r.checkpoint(); err != nil {
			slog.Error("a checkpoint failed, so the journal is kept", "cause", err)
		}
	}
}

// checkpoint saves all that the journal holds, and truncates it. Views save themselves.
func (r *Runtime) checkpoint() (err error) {
	defer sqlerr.Recover(&err)
	r.endLaggards()
	freed, err := r.expire()
	if err != nil {
		return err
	}
	if saved := r.Store.Saved(baseOwner); r.Epoch() == 1 || saved != nil && saved.Epoch == r.Epoch() && !freed && !r.forgetChanges() && !r.awaitsCompaction() {
		return nil
	}
	began := time.Now()
	err = r.saveBase()
	r.Meter.Journal.Count(began, err)
	return err
}

func (r *Runtime) saveBase() (err error) {
	filings := r.tidyTables()
	r.forgetChanges()
	s, c, err := r.cut()
	if err != nil {
		return err
	}
	facts := baseFacts{LastID: r.lastID.Load(), Clock: s.Clock, Created: map[catalog.ID]storage.Epoch{}, Counters: r.counters.list(r.counters.last)}
	for _, o := range append(s.Catalog.Objects(), s.Catalog.StandIns()...) {
		if !o.IsBuiltIn() {
			facts.Objects = append(facts.Objects, o)
		}
	}
	facts.Objects = append(facts.Objects, s.Catalog.Globals()...)
	for id, filed := range filings {
		filed.SaveIn(c, logList(id))
	}
	facts.Filings, facts.Restored, c.Urgent = filings, r.restored, true
	facts.Switched, facts.Positions = map[catalog.ID]storage.Epoch{}, s.positions
	for id, e := range s.entries.Scan {
		if facts.Created[id] = e.created; e.switched != 0 {
			facts.Switched[id] = e.switched
		}
	}
	if c.Facts, err = json.Marshal(facts); err != nil {
		return err
	}
	if err := r.saveReceipts(s.Clock); err != nil {
		return err
	}
	if err := r.Store.Save(baseOwner, c); err != nil {
		return err
	}
	return r.Store.TruncateJournal(s.Epoch)
}

// awaitsCompaction reports whether a reader has let go of a table's dead rows since the last checkpoint.
func (r *Runtime) awaitsCompaction() bool {
	for id, e := range r.State().entries.Scan {
		if e.journaled.AwaitsCompaction(func() storage.Epoch { return r.horizon(id) }) {
			return true
		}
	}
	return false
}

// tidyTables compacts the logs that commits append to, and files those that are large.
func (r *Runtime) tidyTables() map[catalog.ID]relation.Filed {
	ctx, latest, filings := context.Background(), r.State(), map[catalog.ID]relation.Filed{}
	for id, e := range latest.entries.Scan {
		// Rows of a later epoch may have columns that e does not know.
		err := e.journaled.Compact(ctx, r.Store, func() storage.Epoch { return min(r.horizon(id), latest.Epoch) })
		if err == nil && e.view == nil && e.journaled.IsLarge() {
			_, err = e.journaled.File(ctx, r.Keys(id), latest.Epoch)
			filings[id] = e.journaled.Filed()
		}
		// A full disk or a damaged table may not hold up the checkpoint, which is what frees space.
		if err != nil && !disk.IsFull(err) {
			slog.Error("cannot compact a table", "table", latest.Catalog.ByID(id).Name, "cause", err)
		}
	}
	return filings
}

// cut returns the state and its logs between two commits.
func (r *Runtime) cut() (*State, *storage.Checkpoint, error) {
	r.leader <- struct{}{}
	defer func() { <-r.leader }()
	if r.torn { // the logs may have a part of the next epoch
		return nil, nil, errTorn
	}
	r.journalBytes = 0
	s := r.State()
	c := storage.NewCheckpoint(s.Epoch)
	for id, e := range s.entries.Scan {
		e.journaled.Log.SaveIn(c, logList(id))
	}
	return s, c, nil
}
