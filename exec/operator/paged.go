package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/paging"
	"github.com/streamsql/streamsql/exec/plan"
)

const leftInput, rightInput = 0, 1

const leftPart, rightPart, bothParts paging.Parts = 1 << leftInput, 1 << rightInput, 1<<leftInput | 1<<rightInput

// Builder returns the Build of an exec.Config.
func Builder(env *kit.Env) func(n *plan.Node, worker, workers int) (exec.Operator, error) {
	return func(n *plan.Node, worker, workers int) (exec.Operator, error) {
		return buildPaged(env, n, worker, workers)
	}
}

// buildPaged makes one worker's operator for a node, with the means to move to disk if it has any.
func buildPaged(env *kit.Env, n *plan.Node, worker, workers int) (exec.Operator, error) {
	if env.Space == nil {
		return build(env, n, worker)
	}
	gauge := env.Space.Gauge(plan.Name(n.Op), env.Wake)
	if spec, can := pagingOf(n); can {
		spec.Build = func(role paging.Role) (exec.Stateful, error) {
			return buildAs[exec.Stateful](envIn(env, role), n, worker)
		}
		return paging.NewPager(spec, env.Space, gauge, worker, workers, env.Durable)
	}
	drainable := func() (paging.Drainable, error) { return buildAs[paging.Drainable](env, n, worker) }
	if sort, is := n.Op.(*plan.Sort); is {
		return paging.InOrder(env.Space, gauge, drainable, sort.Keys, sort.Count, sort.Stepwise)
	}
	if keys := dividingKeys(n.Op); keys > 0 {
		return paging.ByKey(env.Space, gauge, drainable, len(n.From), keys)
	}
	return build(env, n, worker)
}

func buildAs[T any](env *kit.Env, n *plan.Node, worker int) (T, error) {
	op, err := build(env, n, worker)
	as, _ := op.(T)
	return as, err
}

// envIn returns the environment of an operator that a pager makes. None of those reads the clock or counts late rows.
func envIn(env *kit.Env, role paging.Role) *kit.Env {
	switch role {
	case paging.Tracking:
		return &kit.Env{Graph: env.Graph, Zone: env.Zone, Durable: true, Failures: env.Failures}
	case paging.Scratch:
		return &kit.Env{Graph: env.Graph, Zone: env.Zone, Durable: true, Failures: new(kit.Failures)}
	}
	return env
}

// pagingOf describes a node whose state can be loaded a key at a time. It decides how a view's state is stored.
func pagingOf(n *plan.Node) (spec paging.Spec, can bool) {
	spec = paging.Spec{Keys: len(n.From[0].Keys), Reads: []paging.Parts{1}}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		can = op.Updating && !op.Resets && !op.Forgets && op.Expiry == nil
		spec.Replaces = can && op.Keys == spec.Keys && !op.Aggregates[0].Retractable
	case *plan.HopAggregate:
		can, spec.Prompt, spec.Linear = true, true, true
	case *plan.TopN:
		can = op.Mode != plan.Once
	case *plan.Over:
		can = op.Mode != plan.Once
	case *plan.Join:
		can, spec.Linear, spec.Reads = op.Mode != plan.Once, true, joinReads[op.Kind]
	case *plan.LookupJoin:
		can, spec.Prompt, spec.Linear, spec.Reads = true, true, true, []paging.Parts{bothParts, bothParts}
	}
	return spec, can && n.From[0].Exchange == plan.Keyed
}

// joinReads has what each input of a join needs: the other's rows and, if those count their matches, its own too.
var joinReads = map[plan.JoinKind][]paging.Parts{
	plan.Inner: {rightPart, leftPart},
	plan.Left:  {rightPart, bothParts},
	plan.Semi:  {rightPart, bothParts},
	plan.Anti:  {rightPart, bothParts},
	plan.Right: {bothParts, leftPart},
	plan.Full:  {bothParts, bothParts},
}

// dividingKeys returns how many leading columns divide the work of a snapshot's operator.
func dividingKeys(op plan.Op) int {
	switch op := op.(type) {
	case *plan.Aggregate:
		if !op.Updating && !op.Stepwise {
			return op.Keys
		}
	case *plan.TopN:
		if op.Mode == plan.Once {
			return op.Partition
		}
	case *plan.Over:
		if op.Mode == plan.Once {
			return op.Partition
		}
	case *plan.Join:
		if op.Mode == plan.Once {
			return len(op.NullsMatch)
		}
	}
	return 0
}
