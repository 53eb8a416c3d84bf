package runtime

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// journalLimit is how far the journal grows before a checkpoint, whatever the time. It bounds memory and recovery.
const journalLimit = 32 << 20

// A Commit is all that a transaction changed.
type Commit struct {
	Changes  []catalog.Change
	Writes   []*Write
	Examined []Examined
	// Receipt, if set, is kept with the changes. The commit fails if its key is taken.
	Receipt *storage.Receipt

	err  error
	done chan struct{}
}

// A Write is a transaction's changes to one table or stream.
type Write struct {
	// Object is the definition that the rows fit, and Indexes those that they were checked against, as of Checked.
	Object  *catalog.Object
	Indexes []*catalog.Object
	Checked storage.Epoch
	// Own has the rows in epochs of its own. Their watermarks leave out what has been committed since.
	Own relation.Layer
	// Earliest is the least event time among them.
	Earliest int64
	// Upserts says that some came from ON CONFLICT, which would have done otherwise had it seen a duplicate.
	Upserts bool
	// Zone is that in which an error shows times.
	Zone *datetime.Zone
	// Position is how far a fed relation has read with them.
	Position []byte

	// Committed is set by Commit to the rows as the log has them.
	Committed []*storage.Segment
}

// commits lets whoever is waiting share one sync: one of them leads, and commits for all.
type commits struct {
	queueMu  sync.Mutex
	queue    []*Commit
	due      int // if not zero, gathered is closed when the queue is so long
	gathered chan struct{}
	crowd    crowd
	leader   chan struct{} // full while someone leads

	journalBytes int // since the last checkpoint began; the leader's
	journalFull  chan struct{}
}

// Commit returns when the changes are durable and readable, or with an error and none of them made.
func (r *Runtime) Commit(c *Commit) error {
	if err := r.stage(c); err != nil {
		return err
	}
	began := time.Now()
	c.done = make(chan struct{})
	r.enqueue(c)
	select {
	case <-c.done:
	case r.leader <- struct{}{}:
		r.lead()
		<-r.leader
	}
	r.Meter.Commits.Observe(time.Since(began).Seconds())
	return c.err
}

// Append commits rows that need no checks. Those of a view that is gone are left out: it may still have readers.
func (r *Runtime) Append(id catalog.ID, rows *vector.Batch) error {
	err := r.appendSegment(id, storage.NewSegment(rows, 1, window.Start))
	if r.State().entry(id) == nil {
		return nil
	}
	return err
}

func (r *Runtime) appendSegment(id catalog.ID, segment *storage.Segment) error {
	o := r.State().Catalog.ByID(id)
	if o == nil {
		return catalog.ErrChanged
	}
	return r.Commit(&Commit{Writes: []*Write{writeOf(o, segment)}})
}

func writeOf(o *catalog.Object, segment *storage.Segment) *Write {
	w := &Write{Object: o, Own: relation.Layer{Relation: relation.New(nil)}, Earliest: window.End}
	w.Own.Log.Append(segment)
	return w
}

func (r *Runtime) lead() {
	for waiting := r.gather(); len(waiting) > 0; {
		waiting = waiting[r.commitEpoch(waiting):]
	}
}

// commitEpoch commits those that are waiting, as far as the first with a signal, and returns how many it has dealt with.
func (r *Runtime) commitEpoch(waiting []*Commit) int {
	g := group{before: r.State(), catalog: r.State().Catalog, clock: max(r.State().Clock, r.now())}
	var admitted []*Commit
	for i, c := range waiting {
		if c.err = r.checkReceipt(&g, c); c.err == nil {
			c.err = g.admit(c)
		}
		if c.err == nil {
			admitted = append(admitted, c)
		}
		if i+1 < len(waiting) && r.signals(c) {
			waiting = waiting[:i+1]
			break
		}
	}
	if len(admitted) > 0 {
		began := time.Now()
		err := r.publish(&g)
		r.crowd.synced(len(waiting)+r.waiting(), time.Since(began))
		for _, c := range admitted {
			c.err = err
		}
	}
	for _, c := range waiting {
		close(c.done)
	}
	return len(waiting)
}

// A group is the commits of one epoch.
type group struct {
	before   *State
	clock    int64
	catalog  *catalog.Catalog
	changes  []catalog.Change
	writes   []*Write
	receipts []*storage.Receipt
}

// admit adds a commit to the group, unless what has been committed since it began conflicts with it.
func (g *group) admit(c *Commit) (err error) {
	defer sqlerr.Recover(&err)
	next, err := g.catalog.Apply(c.Changes...)
	if err != nil {
		return err
	}
	for _, w := range c.Writes {
		if err := g.check(w, next); err != nil {
			return err
		}
	}
	if err := cmp.Or(g.checkExamined(c), g.checkNewIndexes(c, next)); err != nil {
		return err
	}
	g.catalog, g.changes = next, append(g.changes, c.Changes...)
	for _, w := range c.Writes {
		g.stamp(w)
		g.writes = append(g.writes, w)
	}
	if c.Receipt != nil {
		c.Receipt.Clock, g.receipts = g.clock, append(g.receipts, c.Receipt)
	}
	return nil
}

func (g *group) check(w *Write, now *catalog.Catalog) error {
	o := now.ByID(w.Object.ID)
	if o == nil || !o.TakesRowsOf(w.Object) {
		return catalog.ErrChanged
	}
	if o.Plan != nil {
		return nil
	}
	indexes := now.Indexes(o.ID)
	if _, retractions := w.Own.Log.Size(); retractions == 0 && len(indexes) == 0 {
		return nil
	}
	layers, stale := []relation.Layer{w.Own.As(o)}, !slices.Equal(indexes, w.Indexes)
	if e := g.before.entry(o.ID); e != nil {
		last, _ := e.journaled.Log.Latest()
		layers, stale = append(layers, relation.Layer{Relation: e.journaled.As(o), Epoch: g.before.Epoch}), stale || last > w.Checked
	}
	for _, other := range g.writes {
		if other.Object.ID == o.ID {
			layers, stale = append(layers, other.Own.As(o)), true
		}
	}
	if !stale {
		return nil
	}
	if err := relation.CheckRetractions(w.Committed, layers); err != nil {
		return err
	}
	err := relation.CheckKeys(o, indexes, w.Committed, layers, w.Zone)
	if err != nil && w.Upserts && sqlerr.From(err).Code == pgerrcode.UniqueViolation {
		return relation.ErrConflict
	}
	return err
}

// stamp puts a write in the group's epoch, after the watermark that the stream has by then.
func (g *group) stamp(w *Write) {
	watermark := int64(window.Start)
	if e := g.before.entry(w.Object.ID); e != nil {
		_, watermark = e.journaled.Log.Latest()
		watermark = max(watermark, e.idleWatermark(w.Object, g.clock))
	}
	for _, other := range slices.Backward(g.writes) {
		if other.Object.ID == w.Object.ID {
			watermark = other.Committed[len(other.Committed)-1].Watermark
			break
		}
	}
	for i, segment := range w.Committed {
		w.Committed[i] = segment.After(g.before.Epoch+1, watermark, w.Earliest)
		w.Committed[i].Clock = g.clock
	}
}

// publish makes a group durable, and only then lets anyone see it.
func (r *Runtime) publish(g *group) (err error) {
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
	size, err := r.Store.Journal(record)
	if err != nil {
		return err
	}
	r.Meter.JournalBytes.Add(float64(size))
	r.counters.journaled(n.Counters)
	next.add(record.Additions)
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
	if r.journalBytes += size; r.journalBytes > min(journalLimit, 2*r.Space.Portion()) || g.before.dropsMuch(g.changes) {
		select {
		case r.journalFull <- struct{}{}:
		default:
		}
	}
	return nil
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
