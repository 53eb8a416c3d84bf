package runtime

import (
	"cmp"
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
	// torn is the leader's. It stays set if a bug has kept an epoch in the journal from being shown whole.
	torn bool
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
		if c.err = r.admit(&g, c); c.err == nil {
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
func (r *Runtime) admit(g *group, c *Commit) (err error) {
	defer sqlerr.Recover(&err)
	if err := r.checkReceipt(g, c); err != nil {
		return err
	}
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
	// A feeder reads its records again for a column that has been added, since they may have that field.
	if o == nil || !o.TakesRowsOf(w.Object) || o.Fed && len(o.Columns) != len(w.Object.Columns) {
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
