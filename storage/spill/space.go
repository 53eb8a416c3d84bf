// Package spill keeps on disk the rows that do not fit in memory: in order for a Sorter, and by key on a Shelf.
//
// A key's place is its hash, with the bits that choose a worker on top. So each worker owns a range of places,
// the rows of a key lie together, and keys that share a place are simply moved as one.
package spill

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// KeyGroupBits is how many of a hash's low bits choose its worker.
const KeyGroupBits = 10

// A Space is an engine's memory, and the disk behind it.
type Space struct {
	_     memory.Apart
	Pool  *memory.Pool
	Store *storage.Store

	merging *mergeTurns
}

// mergeTurns let one short merge and one long one run at a time. That bounds their memory and leaves the other cores
// to queries, and the newest levels do not pile up behind a merge that takes a minute.
type mergeTurns struct{ short, long sync.Mutex }

func (s *Space) turnFor(bytes int64) *sync.Mutex {
	if bytes > 256<<20 {
		return &s.merging.long
	}
	return &s.merging.short
}

// NewSpace returns one for a store.
func NewSpace(store *storage.Store) *Space {
	return &Space{Pool: memory.NewPool(store.Budget()), Store: store, merging: new(mergeTurns)}
}

// On returns the same space with another handle on its store.
func (s *Space) On(store *storage.Store) *Space {
	return &Space{Pool: s.Pool, Store: store, merging: s.merging}
}

// Gauge returns one for a holder. The space may be nil, and then nothing is measured.
func (s *Space) Gauge(holder string, wake func()) memory.Gauge {
	if s == nil {
		return memory.Gauge{}
	}
	return memory.Gauge{Pool: s.Pool, Holder: holder, Wake: wake}
}

// Portion is how many bytes of rows to work on at a time.
func (s *Space) Portion() int { return int(min(s.Pool.Limit()/24, 64<<20)) }

// Share returns the places that one of some workers owns.
func Share(worker, workers int) (low, high int64) {
	const shift = 63 - KeyGroupBits
	firstGroup := func(w int) int64 { return int64((w<<KeyGroupBits + workers - 1) / workers) }
	return firstGroup(worker) << shift, (firstGroup(worker+1)-1)<<shift | (1<<shift - 1)
}

// A Placer adds to rows the column of their places.
type Placer struct {
	// Key is the columns that decide the place.
	Key []int

	keys   []*vector.Vector
	hashes []uint64
	places vector.Vector
	placed vector.Batch
}

// Place returns b's rows with their places. They last until the next call.
func (p *Placer) Place(b *vector.Batch) *vector.Batch {
	p.keys = b.Pick(p.Key, p.keys)
	p.hashes, p.places.Kind = vector.Hash(p.keys, b.Len, p.hashes), vector.Int8
	places := p.places.Resize(b.Len)
	for row, hash := range p.hashes {
		places[row] = int64(bits.RotateLeft64(hash, -KeyGroupBits) >> 1)
	}
	p.placed = b.With(append(append(p.placed.Columns[:0], b.Columns...), &p.places))
	return &p.placed
}

// Unplaced returns rows without their places.
func Unplaced(b *vector.Batch) *vector.Batch {
	bare := b.With(slices.Clip(b.Columns[:len(b.Columns)-1]))
	return &bare
}

// orderOf returns the order of keys or, with none, of places.
func orderOf(keys []vector.SortKey, kinds []vector.Kind) vector.Order {
	if len(keys) == 0 {
		keys = []vector.SortKey{{Column: len(kinds) - 1}}
	}
	return vector.NewOrder(keys, kinds)
}
