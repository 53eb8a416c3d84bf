// Package operator carries out the nodes of a plan. Package plan says what each one does.
//
// It builds the operator for a node, and wraps it to page or spill. The large families are packages of their own: join,
// grouped and ordered. Here are those that keep little or nothing, and those that run other operators.
package operator

import (
	"fmt"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/grouped"
	"github.com/streamsql/streamsql/exec/operator/join"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ordered"
	"github.com/streamsql/streamsql/exec/plan"
)

// build makes one worker's operator for a node, which keeps all its rows in memory.
func build(env *kit.Env, n *plan.Node, worker int) (exec.Operator, error) {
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
		return &hold{env: env, Ledger: kit.NewLedger(env, input)}, nil
	case *plan.Sink:
		return newSink(env)
	case *plan.Series:
		return newSeries(env, op, input), nil
	case *plan.Unnest:
		return newUnnest(op, input), nil
	case *plan.Limit:
		return &limit{Limit: op}, nil
	case *plan.Sort:
		return ordered.NewSort(op, input), nil
	case *plan.TopN:
		return ordered.NewTopN(env, op, input), nil
	case *plan.Over:
		return ordered.NewOver(env, op, input, n.Kinds)
	case *plan.OnTime:
		return &onTime{newAssigner(env, op.Timing, input[op.Time], 0)}, nil
	case *plan.TimedOver:
		return ordered.NewTimedOver(env, op, input, n.Kinds)
	case *plan.Match:
		return ordered.NewMatch(env, op, input)
	case *plan.Partial:
		return grouped.NewPartial(env, op, input), nil
	case *plan.Aggregate:
		return grouped.NewAggregate(env, op, input, worker), nil
	case *plan.Join:
		return join.New(env, n, op)
	case *plan.IntervalJoin:
		return join.NewInterval(env, n, op)
	case *plan.AsofJoin:
		return join.NewAsof(env, n, op)
	case *plan.LookupJoin:
		return join.NewLookup(env, n, op)
	case *plan.EachWindow:
		return &eachWindow{EachWindow: op, env: env, node: n}, nil
	case *plan.Recursion:
		return newRecursion(env, n, op, worker), nil
	case *plan.AssignHop:
		return newAssignHop(env, op, input), nil
	case *plan.AssignSession:
		return newAssignSession(env, op, input), nil
	case *plan.HopAggregate:
		return grouped.NewHop(env, op, input, n.Kinds), nil
	case *plan.SessionAggregate:
		return grouped.NewSession(env, op, input, n.Kinds), nil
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
