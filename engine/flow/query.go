package flow

import (
	"context"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A Query is a flow that a client follows. It runs at the client's pace, and nothing of it is stored.
type Query struct {
	*Flow
	deliver  func([]*vector.Batch) error
	emission []*vector.Batch
	gauge    memory.Gauge // of the emission
	// Notify is given a notice for the client.
	Notify func(*sqlerr.Error) error
	labels Labeller      // nil unless the client is told of epochs
	epoch  storage.Epoch // the one that is being worked on
}

// A Labeller makes a query's rows those of a subscription.
type Labeller interface {
	// Label returns what to send for some rows of an epoch.
	Label(epoch storage.Epoch, first bool, emission []*vector.Batch) []*vector.Batch
	// Whole returns what to send once an epoch has no more rows.
	Whole(epoch storage.Epoch) []*vector.Batch
}

// LabelWith comes before any other use. Each reading of sources then takes a tick, so that it has an epoch of its own.
func (q *Query) LabelWith(labels Labeller) {
	q.labels, q.readsClock = labels, q.readsClock || len(q.sources) > 0
}

// NewQuery returns a query that begins at an epoch. deliver is given the rows of each step that has any.
func NewQuery(host Host, graph *plan.Graph, began storage.Epoch, find func(catalog.ID) Stored, deliver func([]*vector.Batch) error) *Query {
	q := &Query{Flow: newFlow(host, new(catalog.Object), graph, began, find), deliver: deliver}
	q.outlet = q
	return q
}

func (q *Query) write(b *vector.Batch) error {
	if len(b.Weights) > 0 {
		b = b.Flattened()
	}
	q.emission = append(q.emission, b.Clone())
	if q.gauge.Due(b) {
		return q.gauge.Measure(q.emission, false)
	}
	return nil
}

func (q *Query) publish(exec.Progress) error {
	if len(q.emission) == 0 {
		return nil
	}
	defer q.gauge.Close()
	defer func() { q.emission = nil }()
	if q.labels == nil {
		return q.deliver(q.emission)
	}
	return q.deliverAny(q.labels.Label(q.epoch, q.epoch == q.began, q.emission))
}

func (q *Query) deliverAny(emission []*vector.Batch) error {
	if len(emission) == 0 {
		return nil
	}
	return q.deliver(emission)
}

// Run returns when the query is cancelled, has sent its LIMIT, or its inputs have ended.
func (q *Query) Run(ctx context.Context, config Config) (err error) {
	defer func() { err = q.stopped(ctx, err) }()
	defer sqlerr.Recover(&err)
	q.gauge = config.Space.Gauge("One emission of a continuous query", nil)
	defer q.gauge.Close()
	stop, err := q.open(config, &kit.Env{Graph: q.graph})
	if err != nil {
		return err
	}
	defer stop()
	watchdog := NewWatchdog(Stored{Flow: q.Flow}, config.Clock)
	defer watchdog.Stop()
	for {
		epoch, t, err := q.nextQueryEpoch(ctx, watchdog)
		if err != nil {
			return err
		}
		if ended, err := q.take(ctx, epoch, t); err != nil || ended {
			return err
		}
	}
}

func (q *Query) take(ctx context.Context, epoch storage.Epoch, t *ticket) (ended bool, err error) {
	q.epoch = epoch
	if err := q.runEpoch(ctx, epoch, t); err != nil {
		return false, err
	}
	if ended = q.finishEpoch(epoch); q.labels == nil {
		return ended, nil
	}
	return ended, q.deliverAny(q.labels.Whole(epoch))
}

// nextQueryEpoch waits for work, and fails if a view behind the query does.
func (q *Query) nextQueryEpoch(ctx context.Context, watchdog *Watchdog) (storage.Epoch, *ticket, error) {
	for {
		durable := q.host.Epoch()
		if err := q.outwaitInputs(ctx, durable); err != nil {
			return 0, nil, err
		}
		epoch, err := q.nextEpoch(ctx)
		if err == nil {
			err = q.Failure(min(epoch, durable))
		}
		if err != nil {
			return 0, nil, err
		}
		t, err := q.nextTicket(ctx)
		switch {
		case err != nil || epoch != storage.Never:
			return epoch, t, err
		case t == nil:
			if err = q.sleep(ctx, watchdog.Alarm()); err == nil {
				err = watchdog.Check(q.Notify)
			}
		case q.readsClock:
			err = q.tick(nil)
		default:
			return q.Status().Epoch, t, nil
		}
		if err != nil {
			return 0, nil, err
		}
	}
}

// Holds returns the earliest epoch that the query may yet tell apart from those before it.
func (q *Query) Holds() storage.Epoch { return q.holdsAfter(q.Status().Epoch) }

// Relations returns those that the query reads or listens to.
func (q *Query) Relations() []uint64 { return q.graph.Relations() }
