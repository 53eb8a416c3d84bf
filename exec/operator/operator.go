// Package operator carries out the nodes of a plan. Package plan says what each one does.
package operator

import (
	"fmt"
	"sync/atomic"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// An Env is what all the operators of a dataflow share.
type Env struct {
	Graph *plan.Graph
	Zone  *datetime.Zone
	// Failures, if set, takes the errors that rows cause, and the dataflow goes on without those rows.
	Failures *Failures
	// Durable says that state will be saved, so operators must track what changes.
	Durable bool
	// Space, if set, takes the rows that do not fit in memory. Wake is called if some must go while the dataflow is idle.
	Space *spill.Space
	Wake  func()
	// OpenSink connects one worker to the plan's sink.
	OpenSink func() (exec.SinkWriter, error)

	// Clock is the epoch's, and Cue what the step is for. They are set between steps, which rouse those that heed them.
	Clock int64
	Cue   Cue
	// Stirred is set when rows reach a Hold, or an Aggregate that resets.
	Stirred atomic.Bool

	// Muted has a Sink or Label drop its rows. It is set between steps.
	Muted bool

	// LateRows counts the rows that were left out for being late.
	LateRows atomic.Int64
}

// build makes one worker's operator for a node, which keeps all its rows in memory.
func (env *Env) build(n *plan.Node, worker int) (exec.Operator, error) {
	input := env.Graph.Nodes[n.From[0].Node].Kinds
	switch op := n.Op.(type) {
	case *plan.Project:
		return newProject(env, op)
	case *plan.Filter:
		return newFilter(env, op)
	case *plan.Union:
		return union{}, nil
	case *plan.MarkLate:
		return &markLate{time: op.Time}, nil
	case *plan.ClearLate:
		return new(clearLate), nil
	case *plan.During:
		return newDuring(env, op, input), nil
	case *plan.Deadline:
		return &deadline{env: env, ttl: op.TTL}, nil
	case *plan.Additions:
		return additions{}, nil
	case *plan.Hold:
		return &hold{env: env, ledger: newLedger(env, input)}, nil
	case *plan.Sink:
		return newSink(env)
	case *plan.Series:
		return newSeries(env, op, input), nil
	case *plan.Unnest:
		return newUnnest(op, input), nil
	case *plan.Limit:
		return &limit{Limit: op}, nil
	case *plan.Sort:
		return newSort(op, input), nil
	case *plan.TopN:
		return newTopN(env, op, input), nil
	case *plan.Over:
		return newOver(env, op, input, n.Kinds)
	case *plan.OnTime:
		return &onTime{newAssigner(env, op.Timing, input[op.Time], 0)}, nil
	case *plan.TimedOver:
		return newTimedOver(env, op, input, n.Kinds)
	case *plan.Match:
		return newRecognizer(env, op, input)
	case *plan.Partial:
		return newPartial(env, op, input), nil
	case *plan.Aggregate:
		return newAggregate(env, op, input, worker), nil
	case *plan.Join:
		return newJoin(env, n, op)
	case *plan.IntervalJoin:
		return newIntervalJoin(env, n, op)
	case *plan.AsofJoin:
		return newAsofJoin(env, n, op)
	case *plan.LookupJoin:
		return newLookupJoin(env, n, op)
	case *plan.EachWindow:
		return &eachWindow{EachWindow: op, env: env, node: n}, nil
	case *plan.Recursion:
		return newRecursion(env, n, op, worker), nil
	case *plan.AssignHop:
		return newAssignHop(env, op, input), nil
	case *plan.AssignSession:
		return newAssignSession(env, op, input), nil
	case *plan.HopAggregate:
		return newHopAggregate(env, op, input, n.Kinds), nil
	case *plan.SessionAggregate:
		return newSessionAggregate(env, op, input, n.Kinds), nil
	case *plan.AssignCalendar:
		return newAssignCalendar(env, op, input), nil
	case *plan.CountWindow:
		return newCountWindow(op, input), nil
	case *plan.Net:
		return newNet(op, input), nil
	case *plan.Label:
		return &label{env: env}, nil
	}
	return nil, fmt.Errorf("no operator carries out %s", plan.Name(n.Op))
}

// stateless is embedded in operators that emit only when pushed.
type stateless struct{}

func (stateless) Advance(exec.Progress, exec.Emitter) error { return nil }
func (stateless) IsWeightless()                             {}

// widened returns b's rows with more columns, reusing the memory of into.
func widened(into, b *vector.Batch, added ...*vector.Vector) *vector.Batch {
	*into = b.With(append(append(into.Columns[:0], b.Columns...), added...))
	return into
}

// emitFull emits and empties a batch under construction once it is large enough.
func emitFull(b *vector.Batch, out exec.Emitter) error {
	if b.Len < vector.BatchRows {
		return nil
	}
	return emitRest(b, out)
}

// emitRest emits and empties a batch under construction.
func emitRest(b *vector.Batch, out exec.Emitter) error {
	err := out.Emit(b)
	b.Reset()
	return err
}
