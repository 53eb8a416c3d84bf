package feed

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/exec"
)

// A Sibling is a feed whose upstream has one log for many tables. The siblings of an origin commit together, at one
// place in that log, so a transaction over several of them shows in all at once.
type Sibling interface {
	exec.Feed
	// Origin names the log, without connecting.
	Origin() string
	// NextSoon is Next, but once hurry has ended it gives a Position as soon as it can, even one that has not moved.
	NextSoon(ctx, hurry context.Context) (exec.Change, error)
	// Span returns the places between which the table is as the last Position left it. That Position is at the latter.
	Span() (first, last uint64)
	// NextUpTo is Next, but gives a Position just at a place, which is not before the Span.
	NextUpTo(ctx context.Context, place uint64) (exec.Change, error)
}

// Cohorts has one for each origin. The zero Cohorts is ready, and safe for concurrent use.
type Cohorts struct{ byOrigin sync.Map }

func (all *Cohorts) of(origin string) *cohort {
	c, _ := all.byOrigin.LoadOrStore(origin, &cohort{members: map[*Feeder]bool{}, meeting: newMeeting()})
	return c.(*cohort)
}

// A cohort is the feeders of an origin. They meet, each with what it has read. If all are at one place they commit,
// and otherwise they choose a place, read up to it, and meet again.
type cohort struct {
	mu      sync.Mutex
	members map[*Feeder]bool // for whom a meeting waits
	meeting *meeting         // the next
}

type meeting struct {
	// begun ends when the first member comes, which hurries the others.
	begun  context.Context
	begin  context.CancelFunc
	offers map[*Feeder]offer

	over      chan struct{} // closed once the rest is set
	committed bool          // or tried to
	err       error
	place     uint64
}

// An offer is what a member has read, and its Span.
type offer struct {
	*transaction
	first, last uint64
}

func newMeeting() *meeting {
	m := &meeting{offers: map[*Feeder]offer{}, over: make(chan struct{})}
	m.begun, m.begin = context.WithCancel(context.Background())
	return m
}

// commitNext reads a sibling until its changes have been committed with those of the others.
func (c *cohort) commitNext(ctx context.Context, t *transaction, sibling Sibling) error {
	next := func() (exec.Change, error) { return sibling.NextSoon(ctx, c.hurry()) }
	for {
		if err := t.take(next); err != nil {
			return err
		}
		first, last := sibling.Span()
		m := c.change(func() {
			c.members[t.Feeder], c.meeting.offers[t.Feeder] = true, offer{t, first, last}
			c.meeting.begin()
		})
		select {
		case <-m.over:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if m.committed {
			return m.err
		}
		next = func() (exec.Change, error) { return sibling.NextUpTo(ctx, m.place) }
	}
}

func (c *cohort) hurry() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.meeting.begun
}

func (c *cohort) waitFor(f *Feeder) { c.change(func() { c.members[f] = true }) }

// goOnWithout lasts until the feeder next comes to a meeting.
func (c *cohort) goOnWithout(f *Feeder) {
	c.change(func() {
		delete(c.members, f)
		delete(c.meeting.offers, f)
	})
}

func (c *cohort) awaited() []*Feeder {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.members))
}

// change edits the cohort, holds the next meeting if all have now come to it, and returns that meeting.
func (c *cohort) change(edit func()) *meeting {
	c.mu.Lock()
	edit()
	m := c.meeting
	whole := len(m.offers) > 0 && len(m.offers) == len(c.members)
	if whole {
		c.meeting = newMeeting()
	}
	if c.mu.Unlock(); whole {
		m.hold()
	}
	return m
}

// hold chooses the furthest place that needs no more reading or, if there is none, the nearest that all can reach.
func (m *meeting) hold() {
	defer close(m.over)
	var transactions []*transaction
	var firsts, lasts []uint64
	for _, o := range m.offers {
		transactions, firsts, lasts = append(transactions, o.transaction), append(firsts, o.first), append(lasts, o.last)
	}
	m.place = max(slices.Max(firsts), slices.Min(lasts))
	if m.committed = slices.Min(lasts) == slices.Max(lasts); m.committed {
		m.err = commit(transactions...)
	}
}
