package operator

import (
	"context"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/vector"
)

// A recursion keeps its other inputs, the rows of two rounds and, if it is distinct, every row that it has given.
type recursion struct {
	*plan.Recursion
	env *kit.Env // of the step
	// inputs has the last round's rows, then those of each other input.
	inputs []kit.Backlog
	made   kit.Backlog // in this round
	given  *keytable.Table
	gauge  memory.Gauge // of what the rounds make, which the scheduler never sees come in

	flow *exec.Dataflow
	out  exec.Emitter
	// refusal is what out last returned. The step's dataflow would swallow ErrSatisfied.
	refusal error

	morsels []exec.Morsel
	ids     []int32
	fresh   vector.Batch
}

type roundRows struct {
	last, made kit.Backlog
	given      *keytable.Table
}

func newRecursion(env *kit.Env, n *plan.Node, op *plan.Recursion, worker int) exec.Operator {
	if worker > 0 {
		return union{} // it gets no rows, and may not make any from the step's constants
	}
	r := &recursion{Recursion: op, env: &kit.Env{Graph: op.Step, Zone: env.Zone}, inputs: make([]kit.Backlog, len(n.From))}
	r.gauge = env.Space.Gauge("A recursive query", nil)
	if op.Distinct {
		r.given = keytable.New(n.Kinds)
	}
	return r
}

func (r *recursion) Push(input int, b *vector.Batch, out exec.Emitter) error {
	if input > 0 {
		r.inputs[input].Add(b)
		return nil
	}
	r.out = out
	return r.give(b)
}

// give emits rows and keeps them for the next round.
func (r *recursion) give(b *vector.Batch) error {
	if r.Distinct {
		known := r.given.Len()
		r.ids = r.given.Insert(b.Columns, b.Len, r.ids)[:r.given.Len()-known]
		for i := range r.ids {
			r.ids[i] = int32(known + i)
		}
		r.fresh.Gather(r.given.Keys, r.ids)
		b = &r.fresh
	}
	if r.made.Add(b); r.gauge.Due(b) {
		if err := r.gauge.Measure(&roundRows{r.inputs[0], r.made, r.given}, false); err != nil {
			return err
		}
	}
	r.refusal = r.out.Emit(b)
	return r.refusal
}

// Advance runs the step at least once, as PostgreSQL does: it may make rows from none.
func (r *recursion) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.Ended {
		return nil
	}
	defer r.gauge.Close()
	r.out = out
	ctx := &emitterContext{context.Background(), out}
	for {
		r.inputs[0], r.made = r.made, r.inputs[0]
		r.made.Reset()
		if err := r.round(ctx); err != nil {
			return err
		}
		if r.refusal != nil || r.made.Empty() {
			return r.refusal
		}
	}
}

func (r *recursion) round(ctx context.Context) (err error) {
	if r.flow == nil || !r.Linear {
		if r.flow, err = exec.New(r.Step, exec.Config{Workers: 1, Build: Builder(r.env), Output: r.give}); err != nil {
			return err
		}
		if err := r.feed(ctx, false); err != nil {
			return err
		}
	}
	return r.feed(ctx, true)
}

// feed runs the step on the last round's rows, or else on all its other inputs.
func (r *recursion) feed(ctx context.Context, working bool) error {
	r.morsels = r.morsels[:0]
	for node, n := range r.Step.Nodes {
		feed, isFeed := n.Op.(*plan.Feed)
		if len(n.From) > 0 || working != (isFeed && feed.Input == 0) {
			continue
		}
		var rows kit.Backlog
		if isFeed {
			rows = r.inputs[feed.Input]
		} else {
			rows = kit.Backlog{n.Op.(*plan.Values).Rows}
		}
		for _, b := range rows {
			r.morsels = append(r.morsels, exec.Morsel{Input: node, Read: func(int) (*vector.Batch, error) { return b, nil }})
		}
		if !working || !r.Linear {
			r.flow.End(node)
		}
	}
	return r.flow.Run(ctx, exec.Step{Morsels: r.morsels})
}

// An emitterContext cancels a nested dataflow, which only asks for Err, along with the one around it.
type emitterContext struct {
	context.Context
	out exec.Emitter
}

func (c *emitterContext) Err() error { return kit.Interruption(c.out) }
