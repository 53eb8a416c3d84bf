package relation

import (
	"errors"
	"slices"
	"weak"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// Within has a relation stay within a space, before anyone reads it.
func (r *Relation) Within(space *spill.Space) *Relation {
	// The pool must not keep a dropped relation alive.
	held := weak.Make(r)
	r.space, r.gauge = space, space.Gauge("An index", func() {
		if r := held.Value(); r != nil {
			go r.giveWay()
		}
	})
	return r
}

func (r *Relation) giveWay() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropTallies()
	r.evictedAt = r.Log.Bytes()
}

// dropTallies frees their memory. mu must be held.
func (r *Relation) dropTallies() {
	r.tallies = nil
	r.gauge.Close()
}

// tallyBytes is about how much memory a tally and an index take for so many rows and bytes of a log.
func tallyBytes(rows, bytes int64) int64 { return bytes + bytes/4 + 64*rows }

// fitsInMemory reports whether tallies may be kept. mu must be held.
func (r *Relation) fitsInMemory() bool {
	if r.space == nil {
		return true
	}
	rows, _ := r.Log.Size()
	share := r.space.Pool.Limit() / 3
	if r.evictedAt > 0 && r.Log.Bytes() > r.evictedAt/2 { // others need the memory
		share /= 32
	}
	return tallyBytes(rows, r.Log.Bytes()) <= share
}

// usesFiling reports whether a search by a key, or for nil by whole rows, goes to disk.
// One that could be in memory does so until its searches have cost as much as building the tally would.
func (r *Relation) usesFiling(key []int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.fitsInMemory() {
		r.dropTallies()
		return true
	}
	rows, _ := r.Log.Size()
	return len(r.tallies) == 0 && r.filed(key) != nil && r.searched.Load() < rows/32
}

// filed returns the filing by a key or, for nil, one by a unique key, if there is one. mu must be held.
func (r *Relation) filed(key []int) *filing {
	for _, f := range r.filings {
		if slices.Equal(f.Columns, key) || key == nil && f.Unique {
			return f
		}
	}
	return nil
}

// filingBy is filed, but makes one if need be.
func (r *Relation) filingBy(key Key) *filing {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := r.filed(key.Columns)
	if f == nil && key.Columns == nil {
		key = Key{vector.Positions(len(r.Kinds)), true}
	}
	if f == nil {
		f = &filing{Key: key, relation: r, shelf: r.newLedger(key.Columns, nil)}
		r.filings = append(r.filings, f)
	}
	return f
}

// countFiled is Count for a large relation.
func (r *Relation) countFiled(key []int, epoch storage.Epoch, b *vector.Batch, totals []int64) error {
	near := newTally(r.Kinds, key)
	err := r.filingBy(Key{key, true}).find(b, epoch, false, func(found *vector.Batch) error {
		near.apply(found, 1)
		return nil
	})
	near.count(b, totals)
	return err
}

// soughtRows returns a row for each range of a lookup, with only the key's columns, if each is one whole key.
func soughtRows(lookup *plan.Lookup, kinds []vector.Kind) (b *vector.Batch, whole bool) {
	b = vector.NewBatch(kinds)
	for _, r := range lookup.Ranges {
		if len(r.Low) != len(lookup.Key) || !slices.Equal(r.Low, r.High) {
			return nil, false
		}
		for i, column := range lookup.Key {
			b.Columns[column].Append(r.Low[i], vector.Identity(1))
		}
		b.Len++
	}
	return b, true
}

var errTooMany = errors.New("the rows that were found are too many to hold")

// findFiled is Scan for a lookup of whole keys.
func findFiled(columns, key []int, sought *vector.Batch, layers []Layer) ([]Chunk, error) {
	sum, room := newTally(layers[0].Kinds, nil), layers[0].space.Pool.Limit()/8
	for _, layer := range layers {
		err := layer.filingBy(Key{Columns: key}).find(sought, layer.Epoch, true, func(found *vector.Batch) error {
			if sum.apply(found, 1); tallyBytes(int64(sum.table.Len()), int64(sum.table.Keys.Size())) > room {
				return errTooMany
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sum.chunks(columns), sum.conflict()
}

// conflict returns ErrConflict if a row has been retracted too often. Only a transaction's own layer can do that,
// when another has changed the row too.
func (t *tally) conflict() error {
	if slices.ContainsFunc(t.counts, func(count int64) bool { return count < 0 }) {
		return ErrConflict
	}
	return nil
}

// scanFiled is Scan for all the rows.
func scanFiled(columns []int, layers []Layer) ([]Chunk, error) {
	var all spill.Runs
	key := Key{layers[0].filingBy(Key{}).Columns, true}
	for _, layer := range layers {
		runs, err := layer.filingBy(key).runsAt(layer.Epoch)
		if err != nil {
			return nil, err
		}
		all = slices.Concat(all, runs)
	}
	return layers[0].sumChunks(all, columns, (*tally).conflict), nil
}

// sumChunks returns what changes add up to, a range of places at a time. adjust sees each sum first.
func (r *Relation) sumChunks(changes spill.Runs, columns []int, adjust func(*tally) error) []Chunk {
	rows, bytes := changes.Size()
	chunks := make([]Chunk, 1+tallyBytes(rows, bytes)/int64(min(r.space.Portion(), 4<<20)))
	width := storage.LastPlace / int64(len(chunks))
	for i := range chunks {
		low, high := int64(i)*width, int64(i+1)*width-1
		if i == len(chunks)-1 {
			high = storage.LastPlace
		}
		chunks[i] = Chunk{1 + int(rows)/len(chunks), func() (*vector.Batch, error) {
			sum := newTally(r.Kinds, nil)
			err := changes.Within(low, high).Visit(func(b *vector.Batch) { sum.apply(b, 1) })
			if err == nil {
				err = adjust(sum)
			}
			return sum.narrowed(repeated(sum.liveIDs(), sum.counts), columns), err
		}}
	}
	return chunks
}

func (l Layer) isTooLarge() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.fitsInMemory()
}
