// Package claim queues writers that are about to change the same rows.
//
// A commit's own check is what keeps tables right. Claims only spare writers from failing it: one that holds
// a claim, and has seen the latest version of its rows, knows that nobody will commit a change to them first.
// So a wait that would deadlock is just left out, and any true conflict then fails at commit.
package claim

import (
	"context"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/catalog"
)

// Queues holds the claims on every table, oldest first. It is safe for concurrent use, and its zero value is empty.
type Queues struct {
	mu     sync.Mutex
	claims map[catalog.ID][]*Claim
}

// An Owner is a transaction. One goroutine at a time may use it.
type Owner struct {
	claims []*Claim
	awaits []*Claim // guarded by the mutex of the Queues
}

// A Claim is on some rows of a table.
type Claim struct {
	table    catalog.ID
	rows     Rows
	owner    *Owner
	released chan struct{}
}

// mostClaims is how many an owner makes before it takes whole tables, which keeps the queues short.
const mostClaims = 256

// Holds reports whether one of the owner's claims covers some rows.
func (o *Owner) Holds(table catalog.ID, rows Rows) bool {
	return rows.isEmpty() || slices.ContainsFunc(o.claims, func(c *Claim) bool { return c.table == table && c.rows.covers(rows) })
}

// Take returns when all earlier claims on the rows have been released. The owner has the claim even after an error.
func (q *Queues) Take(ctx context.Context, o *Owner, table catalog.ID, rows Rows) (*Claim, error) {
	if len(o.claims) >= mostClaims {
		rows = All
	}
	c := &Claim{table: table, rows: rows, owner: o, released: make(chan struct{})}
	o.claims = append(o.claims, c)
	defer func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		o.awaits = nil
	}()
	for _, earlier := range q.enqueue(c) {
		select {
		case <-earlier.released:
		case <-ctx.Done():
			return c, context.Cause(ctx)
		}
	}
	return c, nil
}

// enqueue returns the claims for which c must wait.
func (q *Queues) enqueue(c *Claim) []*Claim {
	q.mu.Lock()
	defer q.mu.Unlock()
	blocked := map[*Owner]bool{c.owner: true}
	for _, earlier := range q.claims[c.table] {
		// An owner with no other claim is awaited by nobody.
		if earlier.rows.Meets(c.rows) && (len(c.owner.claims) == 1 || !earlier.owner.isAmong(blocked)) {
			c.owner.awaits = append(c.owner.awaits, earlier)
		}
	}
	if q.claims == nil {
		q.claims = map[catalog.ID][]*Claim{}
	}
	q.claims[c.table] = append(q.claims[c.table], c)
	return c.owner.awaits
}

// isAmong reports whether the owner is blocked, or waits for one that is, and notes the answer there.
func (o *Owner) isAmong(blocked map[*Owner]bool) bool {
	if _, known := blocked[o]; !known {
		blocked[o] = slices.ContainsFunc(o.awaits, func(c *Claim) bool { return c.owner != nil && c.owner.isAmong(blocked) })
	}
	return blocked[o]
}

// Release gives up a claim, unless it is nil or has been released.
func (q *Queues) Release(c *Claim) {
	if c == nil || c.owner == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	same := func(other *Claim) bool { return other == c }
	c.owner.claims, c.owner = slices.DeleteFunc(c.owner.claims, same), nil
	if q.claims[c.table] = slices.DeleteFunc(q.claims[c.table], same); len(q.claims[c.table]) == 0 {
		delete(q.claims, c.table)
	}
	close(c.released)
}

// ReleaseAll gives up all of an owner's claims.
func (q *Queues) ReleaseAll(o *Owner) {
	for len(o.claims) > 0 {
		q.Release(o.claims[len(o.claims)-1])
	}
}
