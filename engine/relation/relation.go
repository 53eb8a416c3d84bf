// Package relation reads a log of changes as the rows that it adds up to.
//
// A log with no retractions is scanned as it is. For any other, and for keys and indexes, a tally in memory
// is built on first use and then follows the log. Only the log is ever stored.
package relation

import (
	"slices"
	"sync"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A Relation is a log and what is derived from it. It is safe for concurrent use.
//
// Every epoch given to a method must be whole in the log, and no earlier than the last given to Compact.
type Relation struct {
	*history
	Kinds   []vector.Kind
	columns []catalog.Column // nil unless columns can have been added

	tallies []*tally
	// wider is what As last returned, and widerFor what it was given.
	wider    *Relation
	widerFor *catalog.Object
}

// A history is what a relation has in common with those that read its log with more columns or fewer.
type history struct {
	Log       storage.Log
	retention retention

	mu        sync.Mutex // guards the tallies of all those relations
	compacted storage.Epoch

	watchMu  sync.Mutex
	watchers []chan<- struct{}
}

// New returns an empty relation.
func New(kinds []vector.Kind) *Relation { return &Relation{history: new(history), Kinds: kinds} }

// Watch has Announce send to wake, unless that would block, until stop is called.
func (r *Relation) Watch(wake chan<- struct{}) (stop func()) {
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	r.watchers = append(r.watchers, wake)
	return func() {
		r.watchMu.Lock()
		defer r.watchMu.Unlock()
		i := slices.Index(r.watchers, wake)
		r.watchers = slices.Delete(r.watchers, i, i+1)
	}
}

// Announce tells the watchers that the log has another whole epoch.
func (r *Relation) Announce() {
	r.watchMu.Lock()
	defer r.watchMu.Unlock()
	for _, wake := range r.watchers {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

// tallyOf returns the tally by some columns or, for nil, of whole rows. It may be later than epoch. mu must be held.
func (r *Relation) tallyOf(key []int, epoch storage.Epoch) (*tally, error) {
	i := slices.IndexFunc(r.tallies, func(t *tally) bool { return slices.Equal(t.key, key) })
	if i < 0 {
		i, r.tallies = len(r.tallies), append(r.tallies, newTally(r.Kinds, key))
	}
	if r.tallies[i].epoch < r.compacted { // a wider relation has compacted the log under it
		r.tallies[i] = newTally(r.Kinds, key)
	}
	t := r.tallies[i]
	if err := t.follow(r, epoch); err != nil {
		r.tallies = slices.Delete(r.tallies, i, i+1) // it may have taken in part of an epoch
		return nil, err
	}
	return t, nil
}

// Count adds to totals[i] how many rows agree with row i of b in the key's columns or, for a nil key, are
// identical to it. It counts as of the given epoch or a later one.
func (r *Relation) Count(key []int, epoch storage.Epoch, b *vector.Batch, totals []int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, err := r.tallyOf(key, epoch)
	if err == nil {
		t.count(b, totals)
	}
	return err
}

// History is the log's Between for a flow that reads the past in stretches. It waits for a compaction that
// was settled before the flow began.
func (r *Relation) History(after, through storage.Epoch) ([]storage.Piece, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Log.Between(after, through)
}

// Compact replaces the history up to horizon by the rows that it adds up to, if much of the log is dead.
// The changes stay readable by Net until the log is told to Forget them.
func (r *Relation) Compact(store *storage.Store, horizon func() storage.Epoch) error {
	rows, retractions := r.Log.Size()
	if retractions < max(rows/4, vector.BatchRows) {
		return nil
	}
	through := r.Log.Boundary(horizon())
	pieces, err := r.Log.Between(0, through)
	if err != nil || len(pieces) < 2 {
		return err
	}
	sum := newTally(r.Kinds, nil)
	if err := sum.applyAll(r, pieces, 1); err != nil {
		return err
	}
	w := store.NewWriter(through, pieces[len(pieces)-1].Watermark)
	for _, chunk := range sum.chunks(vector.Positions(len(r.Kinds))) {
		b, err := chunk.Read()
		if err == nil {
			err = w.Write(b)
		}
		if err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if horizon() < through {
		return nil // a flow has begun meanwhile, and may have read a part of this history
	}
	for _, t := range slices.Clone(r.tallies) {
		if _, err := r.tallyOf(t.key, through); err != nil {
			return err
		}
	}
	r.compacted = through
	// The empty segment keeps the watermark if no row is left.
	return r.Log.Rewrite(through, append(w.Take(), storage.NewSegment(vector.NewBatch(r.Kinds), through, w.Watermark)), time.Now())
}
