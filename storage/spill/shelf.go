package spill

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"weak"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/disk"
	"github.com/streamsql/streamsql/vector"
)

// shelfLevels is how many a search may have to try before they are merged. At four times as many, writers wait.
const shelfLevels = 10

// A Reducer takes all the rows of some keys, oldest first, and gives fewer that mean the same.
type Reducer func(changes *vector.Batch, write func(*vector.Batch) error) error

// A Shelf is changes to the rows of keys, on disk. They are merged in the background. It is safe for concurrent use.
type Shelf struct {
	space *Space
	key   []int
	rule  Rule

	mu     sync.Mutex
	runs   Runs
	claims []*claim                   // oldest first
	spare  weak.Pointer[vector.Batch] // the last sorter's memory, until it is collected
}

// A claim is the runs of a merge that is under way. Those that come after it can be merged meanwhile.
type claim struct {
	runs Runs
	done chan struct{}
}

// NewShelf returns a shelf of rows whose key is the given columns.
func (s *Space) NewShelf(key []int, rule Rule, runs Runs) *Shelf {
	return &Shelf{space: s, key: key, rule: rule, runs: runs}
}

// Runs returns what the shelf has now.
func (s *Shelf) Runs() Runs {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs
}

// NewChanges returns a sorter for Settle.
func (s *Shelf) NewChanges() *Sorter {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.spare.Value()
	s.spare = weak.Pointer[vector.Batch]{}
	return &Sorter{space: s.space, folder: s.folder(), filtered: true, held: held}
}

func (s *Shelf) folder() folder { return folder{rule: s.rule, key: s.key} }

// Settle returns all that a sorter has been given, as runs for Add.
func (s *Shelf) Settle(ctx context.Context, changes *Sorter) (Runs, error) {
	held := weak.Make(changes.held)
	if err := changes.Spill(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.spare = held
	s.mu.Unlock()
	runs := Runs(slices.Concat(changes.levels...))
	if ls := levelsOf(runs); len(ls) > 2 { // rows that came in the order of their places need no merge
		return s.rewrite(ctx, s.space.Store, ls, merge{})
	}
	return runs, nil
}

// Add puts later changes on the shelf.
func (s *Shelf) Add(runs Runs) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = slices.Concat(s.runs, runs)
}

// Tidy starts a merge if one is due. wasteful says that the caller knows most of the rows to be dead.
// reduce is called on another goroutine.
func (s *Shelf) Tidy(wasteful bool, reduce Reducer) {
	s.mu.Lock()
	var backlog chan struct{}
	if len(s.claims) > 0 && len(levelsOf(s.runs)) > 4*shelfLevels {
		backlog = s.claims[0].done
	}
	s.startMerge(wasteful, reduce)
	s.mu.Unlock()
	if backlog != nil {
		<-backlog
	}
}

// startMerge is Tidy without its wait. mu must be held.
func (s *Shelf) startMerge(wasteful bool, reduce Reducer) {
	free, idle := s.runs, len(s.claims) == 0
	if !idle {
		_, end := s.claims[len(s.claims)-1].within(s.runs)
		free = s.runs[end:]
	}
	ls := levelsOf(free)
	first, due := ls.crowded(shelfLevels)
	if idle && len(ls) > 0 && (wasteful || ls.bytes() > 2*ls.largest()) {
		first, due = 0, true
	}
	if !due {
		return
	}
	var m merge
	if idle && first == 0 { // it has the whole history of its keys
		m = merge{reduce: reduce, thorough: wasteful}
	}
	c := &claim{Runs(slices.Concat(ls[first:]...)), make(chan struct{})}
	if s.space.Store.Background(func(ctx context.Context) { s.mergeInTurn(ctx, c, m) }) {
		s.claims = append(s.claims, c)
	}
}

func (c *claim) within(runs Runs) (first, end int) {
	first = slices.Index(runs, c.runs[0])
	return first, first + len(c.runs)
}

func (s *Shelf) mergeInTurn(ctx context.Context, c *claim, m merge) {
	ls := levelsOf(c.runs)
	turn := s.space.turnFor(ls.bytes())
	turn.Lock()
	merged, err := s.rewrite(ctx, s.space.Store.Impatient(), ls, m)
	turn.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, end := c.within(s.runs); err == nil {
		s.runs = slices.Concat(s.runs[:first], merged, s.runs[end:])
	} else if ctx.Err() == nil && !disk.IsFull(err) {
		slog.Error("cannot merge stored state, which stays as it was", "cause", err)
	}
	s.claims = slices.DeleteFunc(s.claims, func(other *claim) bool { return other == c })
	close(c.done)
}

func (s *Shelf) rewrite(ctx context.Context, store *storage.Store, ls levels, m merge) (Runs, error) {
	return store.WriteRuns(true, func(w *storage.RunWriter) (err error) {
		defer sqlerr.Recover(&err)
		m.space, m.folder, m.writer, m.output = s.space, s.folder(), w, s.space.ByPlace(s.key)
		return m.run(ctx, newReader(ls, nil))
	})
}
