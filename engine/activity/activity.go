// Package activity lists the sessions of an engine, says what each is doing, and lets one interrupt another.
package activity

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"sync"
	"time"
)

// A Connection is the way from a session to its client. Its methods may be called from any goroutine.
type Connection interface {
	RemoteAddr() net.Addr
	// Cancel ends the statement that is running, if there is one.
	Cancel()
	// Terminate ends the session, and tells the client why.
	Terminate(cause error)
}

// A Status is what a session last said of itself.
type Status struct {
	ID                                                      uint32
	Role                                                    uint64 // the ID of the one that logged in
	User, Database, Application                             string
	Connection                                              Connection // nil if the session is embedded
	State                                                   string     // as pg_stat_activity spells it
	Query                                                   string     // which may hold secrets
	Started, TransactionStarted, QueryStarted, StateChanged time.Time
}

// A Backend is one session's entry. It is safe for concurrent use.
type Backend struct {
	mu     sync.Mutex
	status Status
}

// Status returns a copy.
func (b *Backend) Status() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.status
}

// Update changes the status.
func (b *Backend) Update(change func(*Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
}

// A Registry is safe for concurrent use, and its zero value is empty.
type Registry struct {
	mu       sync.Mutex
	backends map[uint32]*Backend
	lastID   uint32
}

// Add returns an entry with an ID of its own, which is a positive int4.
func (r *Registry) Add(started time.Time) *Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backends == nil {
		r.backends = map[uint32]*Backend{}
	}
	for taken := true; taken; taken = r.backends[r.lastID] != nil {
		r.lastID = r.lastID%(1<<31-1) + 1
	}
	r.backends[r.lastID] = &Backend{status: Status{ID: r.lastID, State: "idle", Started: started, StateChanged: started}}
	return r.backends[r.lastID]
}

// Remove undoes Add.
func (r *Registry) Remove(id uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.backends, id)
}

// Find returns the status of one session, if there is such a one.
func (r *Registry) Find(id uint32) (status Status, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b := r.backends[id]; b != nil {
		return b.Status(), true
	}
	return status, false
}

// List returns the status of each session, by ID.
func (r *Registry) List() (all []Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for b := range maps.Values(r.backends) {
		all = append(all, b.Status())
	}
	slices.SortFunc(all, func(a, b Status) int { return cmp.Compare(a.ID, b.ID) })
	return all
}
