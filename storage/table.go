package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

// filterPolicy errs once in a hundred.
const (
	filterBits   = 10
	filterPolicy = bloom.FilterPolicy(filterBits)
)

// A table holds the pages of a large run. Like a block, it is deleted once its handle is unreachable.
type table struct {
	id    uint64
	store *Store

	misses  atomic.Int64 // how many more pages have been searched in vain than not, of late
	loading sync.Mutex
	loaded  bool
	filter  []byte // nil if it has none, or there was no room for it
}

func (s *Store) trackTable(id uint64) *table {
	t := &table{id: id, store: s.impatient}
	whenUnreachable(t, s, (*Store).deleteTable, id)
	return t
}

func (s *Store) deleteTable(id uint64) {
	s.Background(func(ctx context.Context) {
		span := pebble.KeyRange{Start: key(runPrefix, id), End: key(runPrefix, id+1)}
		if err := s.data.Excise(ctx, span); err != nil && ctx.Err() == nil {
			slog.Error("cannot free a run", "run", id, "cause", err)
		}
	})
}

// findTables tracks those that the directory has.
func (s *Store) findTables() error {
	it, err := s.data.NewIter(&pebble.IterOptions{LowerBound: []byte{runPrefix}, UpperBound: []byte{runPrefix + 1}})
	if err != nil {
		return err
	}
	for valid := it.First(); valid; {
		id := binary.BigEndian.Uint64(it.Key()[1:])
		s.foundTables[id] = s.trackTable(id)
		s.lastBlock.Store(max(s.lastBlock.Load(), id))
		valid = it.SeekGE(key(runPrefix, id+1))
	}
	if err := it.Close(); !pebble.IsCorruptionError(err) {
		return err
	}
	return s.findTablesByBounds()
}

// findTablesByBounds reads none of them, so that a damaged one fails only its readers. It may track some that do not exist.
func (s *Store) findTablesByBounds() error {
	levels, err := s.data.SSTables(pebble.WithKeyRangeFilter([]byte{runPrefix}, []byte{runPrefix + 1}))
	for _, file := range slices.Concat(levels...) {
		first, last := uint64(1), binary.BigEndian.Uint64(file.Largest.UserKey[1:])
		if file.Smallest.UserKey[0] == runPrefix {
			first = binary.BigEndian.Uint64(file.Smallest.UserKey[1:])
		}
		for id := first; id <= last; id++ {
			if s.foundTables[id] == nil {
				s.foundTables[id] = s.trackTable(id)
			}
		}
		s.lastBlock.Store(max(s.lastBlock.Load(), last))
	}
	return err
}

// noteSearch counts a page that was read for some places.
func (t *table) noteSearch(found bool) {
	if !found {
		t.misses.Add(1)
	} else if t.misses.Load() > 0 {
		t.misses.Add(-1)
	}
}

// likely returns those of some places that a table of so many rows may have.
func (t *table) likely(places []int64, rows int64) ([]int64, error) {
	filter, err := t.loadFilter(rows * filterBits / 8)
	if filter == nil {
		return places, err
	}
	var spelled [8]byte
	return slices.DeleteFunc(slices.Clone(places), func(place int64) bool {
		binary.LittleEndian.PutUint64(spelled[:], uint64(place))
		return !filterPolicy.MayContain(pebble.TableFilter, filter, spelled[:])
	}), nil
}

// loadFilter keeps the filter in memory once misses have cost as many bytes, while all of them fit in as much as the
// block cache has. So the room goes to the tables that mostly lack what is sought.
func (t *table) loadFilter(bytes int64) ([]byte, error) {
	t.loading.Lock()
	defer t.loading.Unlock()
	s := t.store
	if t.loaded || t.misses.Load()*pageBytes < bytes || s.filterBytes.Load() > s.budget.Cache() {
		return t.filter, nil
	}
	value, closer, err := s.data.Get(filterKey(t.id))
	if t.loaded = errors.Is(err, pebble.ErrNotFound); t.loaded {
		return nil, nil
	}
	if err != nil {
		return nil, errBlock(t.id, err)
	}
	t.filter, t.loaded = slices.Clone(value), true
	s.filterBytes.Add(int64(len(value)))
	whenUnreachable(t, s, func(s *Store, bytes int) { s.filterBytes.Add(-int64(bytes)) }, len(value))
	return t.filter, closer.Close()
}
