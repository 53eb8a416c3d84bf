package runtime

import (
	"cmp"
	"maps"
	"sync"

	"github.com/streamsql/streamsql/catalog"
)

// counters number the rows of serial and identity columns. No transaction undoes them. Those that have moved
// are journaled with the next commit, whoever makes it, so a number costs no sync of its own.
type counters struct {
	mu          sync.Mutex
	last, moved map[counterKey]int64
}

type counterKey struct {
	Numbering catalog.ID
	Column    int
}

// A savedCounter has the last number that was drawn.
type savedCounter struct {
	counterKey
	Last int64
}

func counterOf(o *catalog.Object, column int) counterKey {
	return counterKey{cmp.Or(o.Numbering, o.ID), column}
}

// Draw returns the first of n numbers in a row that a column has never been given. Any later Commit makes that durable.
func (r *Runtime) Draw(o *catalog.Object, column, n int) int64 {
	c, key := &r.counters, counterOf(o, column)
	c.mu.Lock()
	defer c.mu.Unlock()
	first := c.last[key] + 1
	c.last[key] += int64(n)
	c.moved[key] = c.last[key]
	return first
}

// DrawThrough sees that a column is given no number up to last from now on.
func (r *Runtime) DrawThrough(o *catalog.Object, column int, last int64) {
	c, key := &r.counters, counterOf(o, column)
	c.mu.Lock()
	defer c.mu.Unlock()
	if last > c.last[key] {
		c.last[key], c.moved[key] = last, last
	}
}

func (c *counters) list(which map[counterKey]int64) (saved []savedCounter) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, last := range which {
		saved = append(saved, savedCounter{key, last})
	}
	return saved
}

// journaled notes that some values are durable.
func (c *counters) journaled(saved []savedCounter) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range saved {
		if c.moved[s.counterKey] == s.Last {
			delete(c.moved, s.counterKey)
		}
	}
}

func (c *counters) restore(saved []savedCounter) {
	for _, s := range saved {
		c.last[s.counterKey] = max(c.last[s.counterKey], s.Last)
	}
}

// settleCounters ends recovery. It forgets the counters that no table has, and sees that none of their IDs is used again.
func (r *Runtime) settleCounters(c *catalog.Catalog) {
	used := map[catalog.ID]bool{}
	for _, o := range c.Objects() {
		used[counterOf(o, 0).Numbering] = true
		r.lastID.Store(max(r.lastID.Load(), o.Numbering))
	}
	maps.DeleteFunc(r.counters.last, func(key counterKey, _ int64) bool {
		r.lastID.Store(max(r.lastID.Load(), key.Numbering))
		return !used[key.Numbering]
	})
}
