// Package relation reads a log of changes as the rows that it adds up to.
//
// A log with no retractions is scanned as it is. For any other, and for keys and indexes, a tally in memory
// is built on first use and then follows the log. A large relation has filings on disk instead.
package relation

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// A Relation is a log and what is derived from it. It is safe for concurrent use.
//
// Every epoch given to a method must be whole in the log, and no earlier than the last given to Compact.
type Relation struct {
	*history
	Kinds   []vector.Kind
	columns []catalog.Column // nil unless columns can have been added

	tallies   []*tally
	filings   []*filing
	space     *spill.Space // nil for one that stays small
	gauge     memory.Gauge
	evictedAt int64         // the log's bytes when the tallies last had to give way
	searched  atomic.Int64  // keys, in the filings
	heldTo    atomic.Uint64 // the horizon of the last compaction that was tried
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
	if grown := t.table.Keys.Size() + 8*len(t.counts); r.space != nil && grown > t.measured+t.measured/8+r.space.Portion()/64 {
		t.measured = grown
		return t, r.gauge.Measure(r.tallies, true)
	}
	return t, nil
}

// Count adds to totals[i] how many rows agree with row i of b in the key's columns or, for a nil key, are
// identical to it. It counts as of the given epoch or a later one.
func (r *Relation) Count(key []int, epoch storage.Epoch, b *vector.Batch, totals []int64) error {
	if r.usesFiling(key) {
		return r.countFiled(key, epoch, b, totals)
	}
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
