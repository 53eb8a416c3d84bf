package flow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/feed"
	"github.com/streamsql/streamsql/engine/monitor"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// A Stored is an object as a flow reads it. Rows is nil if it is external, Flow unless it is a view, and Feeder unless it is fed.
type Stored struct {
	Object *catalog.Object
	Rows   *relation.Relation
	Flow   *Flow
	Feeder *feed.Feeder
}

// A Host is the engine in which flows run.
type Host interface {
	// Epoch returns the last that is durable, and whole in the logs of tables and streams.
	Epoch() storage.Epoch
	// Append durably adds rows to the log that the journal keeps for an object.
	Append(id catalog.ID, rows *vector.Batch) error
	// Tick commits an entry with no rows to the log that the journal keeps for each of some objects, which records
	// the clock. It returns an epoch that is no earlier than that one, and its clock.
	Tick(ids []catalog.ID) (storage.Epoch, int64, error)
	// IdleFrom returns the time from which a stream with an idle_timeout will count as silent, unless rows come.
	IdleFrom(stream *catalog.Object) int64
	// Keys returns those by which an object's rows are looked up.
	Keys(id catalog.ID) []relation.Key
}

// A Flow is a dataflow that follows its inputs. Its first step reads all that they held at the epoch at which it began.
//
// It takes one epoch at a time, and what it does in each depends only on what is durable. So its output may be
// shown before it is saved: after a crash it comes out the same, in the same epochs.
type Flow struct {
	host   Host
	graph  *plan.Graph
	began  storage.Epoch
	inputs []*input
	// behind has each view that it reads, directly or not, once, and after those that it reads in turn.
	behind  []*Flow
	sources []*source.Cursor
	lookups []*source.Cursor // the tables of lookup joins that have connectors
	issued  *ticket          // the last, if it left some of the sources unread
	// backlogRead is how many morsels have been read since the sources last had none.
	backlogRead int
	config      Config
	wake        chan struct{}
	outlet      outlet
	// failures is the errors that rows have caused, as weighted rows.
	failures *relation.Relation
	// Tickets is the log of its own that brings it the clock, and leave to read its sources. A view's is journaled.
	Tickets *relation.Relation
	timing
	ticking sync.Mutex // lets a flush and the flow itself commit one tick, not one each
	service service

	// busy is held while the dataflow runs, and never while a client is waited for.
	busy   sync.Mutex
	driver *driver       // nil before Run, and once the flow has ended
	worked time.Duration // in all its steps

	status    monitor.Monitor[Status]
	inspector inspector
}

// An input is a Scan of a log or, with no node, a signal or the flow's tickets.
type input struct {
	Stored
	node      int
	scan      *plan.Scan
	watermark int64
}

// An outlet takes a flow's output.
type outlet interface {
	// write borrows rows during a step.
	write(*vector.Batch) error
	// publish follows each step.
	publish(exec.Progress) error
}

func newFlow(host Host, owner *catalog.Object, graph *plan.Graph, began storage.Epoch, find func(catalog.ID) Stored) *Flow {
	f := &Flow{host: host, graph: graph, began: began, wake: make(chan struct{}, 1)}
	f.update(func(s *Status) { s.Watermark = window.Start })
	f.failures = relation.New(kit.FailureKinds)
	for node := range graph.Nodes {
		if scan, ok := graph.Nodes[node].Op.(*plan.Scan); ok {
			if stored := findScanned(scan, find); stored.Object.IsExternal() && scan.First {
				f.lookups = append(f.lookups, source.NewCursor(node, stored.Object, scan))
			} else if stored.Object.IsExternal() {
				c := source.NewCursor(node, stored.Object, scan)
				c.FromNow, f.sources = graph.FromNow && stored.Object.Kind == ast.Stream, append(f.sources, c)
			} else {
				f.inputs = append(f.inputs, &input{stored, node, scan, window.Start})
			}
		}
	}
	for _, id := range graph.Signals() {
		f.inputs = append(f.inputs, &input{Stored: find(id), node: plan.None})
	}
	if f.Tickets = relation.New(TicketKinds); len(f.sources) > 0 || graph.ReadsClock() {
		f.inputs = append(f.inputs, &input{Stored: Stored{Object: owner, Rows: f.Tickets}, node: plan.None})
	}
	f.behind = viewsBehind(f.inputs)
	f.timing = newTiming(f, owner.ID)
	return f
}

func findScanned(scan *plan.Scan, find func(catalog.ID) Stored) Stored {
	if scan.File != nil {
		return Stored{Object: catalog.FileTable(scan.File)}
	}
	return find(scan.Relation)
}

func viewsBehind(inputs []*input) (views []*Flow) {
	seen := map[*Flow]bool{nil: true}
	for _, in := range inputs {
		if seen[in.Flow] {
			continue
		}
		for _, view := range append(slices.Clip(in.Flow.behind), in.Flow) {
			if !seen[view] {
				seen[view], views = true, append(views, view)
			}
		}
	}
	return views
}

// open makes the dataflow, and has the inputs wake the flow until stop is called.
func (f *Flow) open(config Config, env *kit.Env) (stop func(), err error) {
	defer func() {
		if err != nil {
			f.closeSources()
		}
	}()
	f.config = config
	for _, c := range f.sources {
		if err := c.Open(config.Connectors(), f.nudge); err != nil {
			return nil, err
		}
	}
	env.Space, env.Wake = config.Space, f.nudge
	d, err := newDriver(env, config.Workers, f.outlet.write)
	if err != nil {
		return nil, err
	}
	d.around, env.Clock, f.wall = f.aroundStep, window.Start, config.Clock
	f.setDriver(d)
	var stops []func()
	for _, in := range f.inputs {
		stops = append(stops, in.Rows.Watch(f.wake))
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
		f.closeSources()
		f.inspectLast()
		f.setDriver(nil)
		d.dataflow.Close()
	}, nil
}

// relieve gives up memory between epochs, if others need it.
func (f *Flow) relieve(ctx context.Context) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	return f.driver.dataflow.Relieve(ctx)
}

func (f *Flow) setDriver(d *driver) {
	f.busy.Lock()
	defer f.busy.Unlock()
	f.driver = d
}

func (f *Flow) aroundStep(run func() error) error {
	f.busy.Lock()
	began := time.Now()
	err := run()
	f.worked += time.Since(began)
	f.busy.Unlock()
	if err != nil {
		return err
	}
	return f.outlet.publish(f.driver.dataflow.Progress())
}

// nextEpoch returns the next epoch to work on, once the inputs are whole up to it, or storage.Never.
func (f *Flow) nextEpoch(ctx context.Context) (storage.Epoch, error) {
	done := f.Status().Epoch
	if done == 0 {
		return f.began, f.outwaitInputs(ctx, f.began)
	}
	durable := f.Served(f.host.Epoch())
	next, err := f.nextEntry(done)
	if err != nil || next > durable {
		return storage.Never, err
	}
	if err := f.outwaitInputs(ctx, next); err != nil {
		return 0, err
	}
	return f.nextEntry(done) // a view that was behind may have brought an earlier one
}

// sleep returns when an input has news, or the alarm rings. If the clock brings work first, it ticks.
func (f *Flow) sleep(ctx context.Context, alarm <-chan time.Time) error {
	if err := f.relieve(ctx); err != nil {
		return err
	}
	due, ticked, err := f.tickIfDue()
	if ticked || err != nil {
		return err
	}
	var rings <-chan time.Time
	if due != window.End {
		at := datetime.ToTime(due)
		timer := f.wall.NewTimer(f.wall.Until(at))
		defer timer.Stop()
		if rings = timer.Chan(); !f.wall.Now().Before(at) { // the clock may have jumped while the timer was set
			return nil
		}
	}
	select {
	case <-f.wake:
	case <-alarm:
	case <-rings:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// stopped records and returns why the flow no longer runs: nil if it has ended.
func (f *Flow) stopped(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	if errors.Is(err, ErrRetired) {
		err = nil
	}
	f.update(func(s *Status) { s.Err, s.Ended = err, err == nil })
	return err
}
