// Package advisory has the locks whose meaning is up to applications, as pg_advisory_lock takes them.
package advisory

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Key names a lock. One made of two integers is never the same as one made of one.
type Key struct {
	Number int64
	Paired bool
}

// A Hold is one grant of a lock. A session may have any number, of the same lock too.
type Hold struct {
	Key
	Session uint32
	Shared  bool
	// Serial is zero if the hold outlasts its transaction. Otherwise it rises with each that the session takes.
	Serial int
}

// Locks is safe for concurrent use, and its zero value has none held.
type Locks struct {
	mu       sync.Mutex
	holds    map[Key][]Hold
	wanted   map[uint32]Hold // by the session that waits
	released chan struct{}   // closed when any is
}

var errDeadlock = sqlerr.New(pgerrcode.DeadlockDetected, "deadlock detected")

// Try takes a lock unless it would have to wait.
func (l *Locks) Try(h Hold) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grant(h)
}

// Take waits for a lock, unless those who hold it wait for the same session.
func (l *Locks) Take(ctx context.Context, h Hold) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.grant(h) {
		if l.leadsTo(h.Session, h, map[uint32]bool{}) {
			return errDeadlock
		}
		released := l.released
		l.wanted[h.Session] = h
		l.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
		}
		l.mu.Lock()
		if delete(l.wanted, h.Session); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

func (h Hold) conflictsWith(other Hold) bool {
	return h.Session != other.Session && (!h.Shared || !other.Shared)
}

func (l *Locks) grant(h Hold) bool {
	if l.holds == nil {
		l.holds, l.wanted, l.released = map[Key][]Hold{}, map[uint32]Hold{}, make(chan struct{})
	}
	if slices.ContainsFunc(l.holds[h.Key], h.conflictsWith) {
		return false
	}
	l.holds[h.Key] = append(l.holds[h.Key], h)
	return true
}

// leadsTo reports whether a wait for h is, in the end, a wait for a session.
func (l *Locks) leadsTo(session uint32, h Hold, seen map[uint32]bool) bool {
	return slices.ContainsFunc(l.holds[h.Key], func(other Hold) bool {
		if !h.conflictsWith(other) || seen[other.Session] {
			return false
		}
		seen[other.Session] = true
		next, waits := l.wanted[other.Session]
		return other.Session == session || waits && l.leadsTo(session, next, seen)
	})
}

// Release gives up one hold, and reports whether there was such a one.
func (l *Locks) Release(h Hold) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.holds[h.Key], h)
	if i >= 0 {
		l.keep(h.Key, slices.Delete(l.holds[h.Key], i, i+1))
	}
	return i >= 0
}

// ReleaseWhere gives up some of a session's holds.
func (l *Locks) ReleaseWhere(session uint32, where func(Hold) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, holds := range l.holds {
		if rest := slices.DeleteFunc(holds, func(h Hold) bool { return h.Session == session && where(h) }); len(rest) < len(holds) {
			l.keep(key, rest)
		}
	}
}

func (l *Locks) keep(key Key, rest []Hold) {
	if l.holds[key] = rest; len(rest) == 0 {
		delete(l.holds, key)
	}
	if len(l.wanted) > 0 {
		close(l.released)
		l.released = make(chan struct{})
	}
}
