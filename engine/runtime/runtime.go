// Package runtime commits writes in epochs, runs the views that follow them, and recovers both after a crash.
package runtime

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/tidwall/btree"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/activity"
	"github.com/streamsql/streamsql/engine/advisory"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/feed"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/meter"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/engine/subscription"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// Config says how a runtime works.
type Config struct {
	flow.Config
	CheckpointInterval time.Duration
	GoFunctions        udf.Set
}

// A Runtime is the living state of a data directory. It is safe for concurrent use.
type Runtime struct {
	Config
	Store    *storage.Store
	Claims   claim.Queues
	Activity activity.Registry
	Locks    advisory.Locks

	state    atomic.Pointer[State]
	lastID   atomic.Uint64
	counters counters
	receipts receipts
	commits
	restored      storage.Epoch // when the directory was last started from a backup, or zero
	observers     observers
	cohorts       feed.Cohorts
	subscriptions *subscription.Hub
	switching     sync.Mutex // held while sinks hand over to their stand-ins

	mu      sync.Mutex
	pins    map[storage.Epoch]int
	queries map[*flow.Query]context.CancelCauseFunc
	// retiring has the views that have been replaced, and may have earlier epochs to finish.
	retiring map[catalog.ID]*flow.View
	// listeners counts the running flows for which a stream is a signal.
	listeners map[catalog.ID]int

	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
}

// A State is all objects as of a durable epoch. It never changes, though the logs in it grow.
type State struct {
	Epoch   storage.Epoch
	Clock   int64 // when the epoch was committed; it never goes back
	Catalog *catalog.Catalog
	entries btree.Map[catalog.ID, *entry]
	// positions says how far each fed relation has read.
	positions positions
}

// An entry is what a stored object has besides its definition.
type entry struct {
	created storage.Epoch
	// switched is when a view took the place of another, or zero.
	switched storage.Epoch
	// journaled is what commits append to: a table's or stream's rows, or a view's tickets.
	journaled *relation.Relation
	view      *flow.View
	feeder    *feed.Feeder
	stop      context.CancelCauseFunc
	// heard is when a stream last had rows, or else was made or opened: the time that a server is down is no silence.
	heard *atomic.Int64
}

func (s *State) entry(id catalog.ID) *entry {
	e, _ := s.entries.Get(id)
	return e
}

// Stored returns an object with its rows and flow, if it has any yet.
func (s *State) Stored(id catalog.ID) flow.Stored {
	stored := flow.Stored{Object: s.Catalog.ByID(id)}
	if e := s.entry(id); e != nil && e.view != nil {
		stored.Rows, stored.Flow = e.view.Rows, e.view.Flow
	} else if e != nil {
		stored.Rows, stored.Feeder = e.journaled, e.feeder
	}
	return stored
}

// Flows returns the materialized views and sinks, each after those that it reads.
func (s *State) Flows() []flow.Stored {
	var flows []flow.Stored
	for id, e := range s.entries.Scan {
		if e.view != nil && s.Catalog.ByID(id).Replaces == 0 {
			flows = append(flows, s.Stored(id))
		}
	}
	return flows
}

// Open recovers what a store holds and starts its views, which catch up in the background. Close closes the store.
func Open(store *storage.Store, config Config) (*Runtime, error) {
	config.Meter = meter.New()
	r := &Runtime{
		Config: config, Store: store,
		commits: commits{leader: make(chan struct{}, 1), journalFull: make(chan struct{}, 1)},
		pins:    map[storage.Epoch]int{}, queries: map[*flow.Query]context.CancelCauseFunc{}, listeners: map[catalog.ID]int{},
	}
	r.subscriptions, r.retiring = subscription.NewHub(r.Epoch), map[catalog.ID]*flow.View{}
	r.counters.last, r.counters.moved = map[counterKey]int64{}, map[counterKey]int64{}
	r.receipts.byKey = map[string]*storage.Receipt{}
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	var err error
	if r.Rejections, err = source.LoadRejections(store, func() *catalog.Catalog { return r.State().Catalog }); err == nil {
		err = r.recover()
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	r.joinFeeders(r.State().entries.Values()...)
	for id, e := range r.State().entries.Scan {
		r.start(id, e)
	}
	r.resumeDrops()
	r.running.Go(r.checkpointRegularly)
	return r, nil
}

// Close stops the views and saves everything. No statement may be running.
func (r *Runtime) Close() error {
	r.stop(flow.ErrShutdown)
	r.running.Wait()
	return errors.Join(r.checkpoint(), r.Store.Close())
}

// State returns the latest. To read rows as of it, use Pin.
func (r *Runtime) State() *State { return r.state.Load() }

// Epoch returns the latest that is durable.
func (r *Runtime) Epoch() storage.Epoch { return r.State().Epoch }

// Keys implements flow.Host.
func (r *Runtime) Keys(id catalog.ID) []relation.Key {
	return relation.KeysOf(r.State().Catalog.Lookups(id))
}

// NewID returns an ID that no object has had.
func (r *Runtime) NewID() catalog.ID { return r.lastID.Add(1) }

// Pin returns the latest state, and keeps its rows readable until Unpin.
func (r *Runtime) Pin() *State {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.State()
	r.pins[s.Epoch]++
	return s
}

// PinAgain is Pin for a state that is pinned already.
func (r *Runtime) PinAgain(s *State) *State {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pins[s.Epoch]++
	return s
}

// Unpin undoes a Pin.
func (r *Runtime) Unpin(s *State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pins[s.Epoch]--; r.pins[s.Epoch] == 0 {
		delete(r.pins, s.Epoch)
	}
}

// horizon returns the epoch up to which nobody needs an object's history, only what it adds up to.
func (r *Runtime) horizon(id catalog.ID) storage.Epoch {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.State()
	horizon := s.Epoch
	for epoch := range r.pins {
		horizon = min(horizon, epoch)
	}
	for q := range r.queries {
		if q.Reads(id) {
			horizon = min(horizon, q.Holds())
		}
	}
	for _, view := range r.retiring {
		if view.Reads(id) {
			horizon = min(horizon, view.Holds())
		}
	}
	for _, dependent := range s.Catalog.Dependents(id) {
		if e := s.entry(dependent.ID); e != nil && e.view != nil {
			horizon = min(horizon, e.view.Holds())
		}
	}
	return horizon
}

// start runs an entry's view or feeder, if it has one.
func (r *Runtime) start(id catalog.ID, e *entry) {
	if e.feeder != nil {
		r.startFeeder(id, e)
	}
	if e.view == nil {
		return
	}
	var ctx context.Context
	ctx, e.stop = context.WithCancelCause(r.ctx)
	stopListening := r.listen(r.State().Catalog.ByID(id).Plan)
	r.running.Go(func() {
		defer stopListening()
		var sending sync.WaitGroup
		sending.Go(func() { e.view.Send(ctx, r.Config.Config) })
		err := e.view.Run(ctx, r.Config.Config, r.CheckpointInterval, func() storage.Epoch { return r.horizon(id) })
		if err != nil && sqlerr.From(err).Code == pgerrcode.InternalError {
			slog.Error("a view has stopped", "id", id, "cause", err)
		}
		<-ctx.Done()
		if sending.Wait(); r.State().entry(id) == nil {
			if err := e.view.Discard(); err != nil {
				slog.Error("cannot free a dropped view", "id", id, "cause", err)
			}
		}
	})
}

// advance returns the state after an epoch's changes of definitions. Its new views are not started.
func (r *Runtime) advance(s *State, record storage.Entry, changes []catalog.Change) (_ *State, err error) {
	defer sqlerr.Recover(&err)
	next := &State{Epoch: record.Epoch, Clock: record.Clock, entries: s.entries, positions: s.positions}
	if next.Catalog, err = s.Catalog.Apply(changes...); err != nil || len(changes) == 0 {
		return next, err
	}
	next.entries = *next.entries.Copy()
	for _, change := range changes {
		if change.New == nil {
			next.entries.Delete(change.Old.ID)
		} else if o := next.Catalog.ByID(change.New.ID); o != nil && change.Old == nil {
			r.addEntry(next, o, record.Epoch)
		} else if e := next.entry(change.New.ID); o != nil && e != nil && e.view == nil {
			altered := *e
			altered.journaled = e.journaled.As(o)
			next.entries.Set(o.ID, &altered)
		} else if o != nil && e != nil && change.Old != nil && change.Old.Replaces != 0 {
			next.entries.Set(change.New.ID, e.switchedAt(record.Epoch, o))
		}
	}
	return next, nil
}

func (r *Runtime) addEntry(s *State, o *catalog.Object, created storage.Epoch) {
	heard := new(atomic.Int64)
	heard.Store(r.now())
	switch {
	case o.Plan != nil:
		view := flow.NewView(r, r.Space, o, created, s.Stored)
		s.entries.Set(o.ID, &entry{created: created, journaled: view.Tickets, view: view, heard: heard})
	case o.IsJournaled():
		s.entries.Set(o.ID, &entry{created: created, journaled: relation.Of(o).Retain(o).Within(r.Space), heard: heard, feeder: r.newFeeder(o)})
	}
}
