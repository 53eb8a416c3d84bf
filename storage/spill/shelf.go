package spill

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/disk"
	"github.com/streamsql/streamsql/vector"
)

// shelfLevels is how many a search may have to try before they are merged. At three times as many, writers wait.
const shelfLevels = 6

// A Reducer takes all the rows of some keys, oldest first, and gives fewer that mean the same.
type Reducer func(changes *vector.Batch, write func(*vector.Batch) error) error

// A Shelf is changes to the rows of keys, on disk. They are merged in the background. It is safe for concurrent use.
type Shelf struct {
	space *Space
	key   []int
	net   Reducer // nil unless any stretch of its changes can be reduced by itself

	mu      sync.Mutex
	runs    Runs
	merging chan struct{} // closed when the merge that is under way ends
}

// NewShelf returns a shelf of rows whose key is the given columns.
func (s *Space) NewShelf(key []int, runs Runs) *Shelf { return &Shelf{space: s, key: key, runs: runs} }

// NewLedger returns a shelf whose changes net reduces whenever they are rewritten, however few of them meet.
func (s *Space) NewLedger(key []int, runs Runs, net Reducer) *Shelf {
	return &Shelf{space: s, key: key, runs: runs, net: net}
}

// Runs returns what the shelf has now.
func (s *Shelf) Runs() Runs {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs
}

// NewChanges returns a sorter for Add.
func (s *Shelf) NewChanges() *Sorter { return &Sorter{space: s.space, key: s.key, filtered: true} }

// Add puts on the shelf all that a sorter has been given.
func (s *Shelf) Add(changes *Sorter) error {
	if err := changes.Spill(); err != nil {
		return err
	}
	runs := Runs(slices.Concat(changes.levels...))
	if ls := levelsOf(runs); len(ls) > 2 { // rows that came in the order of their places need no merge
		var err error
		if runs, err = s.rewrite(context.Background(), s.space.Store, ls, true, merge{reduce: s.net}); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = slices.Concat(s.runs, runs)
	return nil
}

// Tidy starts a merge if one is due. wasteful says that the caller knows most of the rows to be dead.
// reduce is called on another goroutine.
func (s *Shelf) Tidy(wasteful bool, reduce Reducer) {
	s.mu.Lock()
	ls, busy := levelsOf(s.runs), s.merging
	first, due := ls.crowded(shelfLevels)
	if len(ls) > 0 && (wasteful || ls.bytes() > 2*ls.largest()) {
		first, due = 0, true
	}
	if done := make(chan struct{}); due && busy == nil {
		skipped := len(slices.Concat(ls[:first]...))
		m := merge{reduce: s.net}
		if first == 0 {
			m = merge{reduce: reduce, thorough: wasteful}
		}
		if s.space.Store.Background(func(ctx context.Context) { s.mergeInTurn(ctx, skipped, ls[first:], m) }) {
			s.merging = done
		}
	}
	s.mu.Unlock()
	if busy != nil && len(ls) > 3*shelfLevels {
		<-busy
	}
}

// mergeInTurn replaces the levels that follow the first so many runs.
func (s *Shelf) mergeInTurn(ctx context.Context, skipped int, ls levels, m merge) {
	s.space.merging <- struct{}{}
	// Searches that reach the oldest level mostly find their keys there, so it goes without filters.
	merged, err := s.rewrite(ctx, s.space.Store.Impatient(), ls, skipped > 0, m)
	<-s.space.merging
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.runs = slices.Concat(s.runs[:skipped], merged, s.runs[skipped+len(slices.Concat(ls...)):])
	} else if ctx.Err() == nil && !disk.IsFull(err) {
		slog.Error("cannot merge stored state, which stays as it was", "cause", err)
	}
	close(s.merging)
	s.merging = nil
}

func (s *Shelf) rewrite(ctx context.Context, store *storage.Store, ls levels, filtered bool, m merge) (Runs, error) {
	return store.WriteRuns(filtered, func(w *storage.RunWriter) (err error) {
		defer sqlerr.Recover(&err)
		m.space, m.writer, m.output = s.space, w, s.space.ByPlace(s.key)
		return m.run(ctx, newReader(ls, nil))
	})
}
