package runtime

import (
	"context"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Follow runs a continuous query from now on, on the caller's goroutine. deliver is given each emission,
// and first an empty one to say that the query has begun. labels may be nil.
func (r *Runtime) Follow(ctx context.Context, graph *plan.Graph, labels flow.Labeller, deliver func([]*vector.Batch) error, notify func(*sqlerr.Error) error) error {
	defer r.listen(graph)()
	if _, err := r.Age(r.Epoch(), graph.Relations()); err != nil {
		return err
	}
	if graph.ReadsClock() {
		if _, _, err := r.Tick(nil); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	untilEnded := func(emission []*vector.Batch) error { // a slow reader may be many epochs into a step
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return deliver(emission)
	}
	q, err := r.register(graph, labels, untilEnded, cancel)
	if err != nil {
		return err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.queries, q)
	}()
	if err := deliver(nil); err != nil {
		return err
	}
	q.Notify = notify
	return q.Run(ctx, r.Config.Config)
}

func (r *Runtime) register(graph *plan.Graph, labels flow.Labeller, deliver func([]*vector.Batch) error, cancel context.CancelCauseFunc) (*flow.Query, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.State()
	for _, id := range graph.Relations() {
		if s.Catalog.ByID(id) == nil {
			return nil, catalog.ErrChanged
		}
	}
	q := flow.NewQuery(r, graph, s.Epoch, s.Stored, deliver)
	if labels != nil {
		q.LabelWith(labels)
	}
	q.Tickets.Log.Append(flow.NewTick(flow.TicketKinds, s.Epoch, s.Clock))
	r.queries[q] = cancel
	return q, nil
}

// queriesOn returns the continuous queries that read an object, with what cancels each.
func (r *Runtime) queriesOn(id catalog.ID) map[*flow.Query]context.CancelCauseFunc {
	r.mu.Lock()
	defer r.mu.Unlock()
	queries := map[*flow.Query]context.CancelCauseFunc{}
	for q, cancel := range r.queries {
		if q.Reads(id) {
			queries[q] = cancel
		}
	}
	return queries
}

func (r *Runtime) cancelQueries(id catalog.ID, cause error) {
	for _, cancel := range r.queriesOn(id) {
		cancel(cause)
	}
}

// endLaggards ends the queries that keep a relation's dead rows for longer than it would keep them for a subscriber.
func (r *Runtime) endLaggards() {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.State()
	for q, cancel := range r.queries {
		for _, id := range q.Relations() {
			stored := s.Stored(id)
			if stored.Object == nil || stored.Rows == nil || stored.Object.Retention == 0 && !stored.Rows.IsWasteful() {
				continue
			}
			keep := stored.Object.KeepsChanges()
			if bytes, since := stored.Rows.Log.Backlog(q.Holds()); bytes > keep.Bytes || bytes > 0 && r.now()-since > keep.Age.Microseconds() {
				cancel(sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "the query has fallen too far behind %s", stored.Object).
					WithDetail("Changes that it has yet to read are past the change_retention.").WithHint("Run it again, and read its rows as they come."))
				delete(r.queries, q)
			}
		}
	}
}
