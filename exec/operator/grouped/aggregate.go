// Package grouped has the operators that keep aggregate state by key: GROUP BY, and hopping and session windows.
//
// Rows are reduced to partial states before the exchange, and combined after it. Saved state has that same form.
// The accumulators themselves are in package aggregate, and the arithmetic of windows in package window.
package grouped

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A finalAggregate keeps every group until its input ends.
type finalAggregate struct {
	groups   *groups
	finisher finisher
	stepwise bool
	keys     vector.Batch
	result   vector.Batch
}

// NewAggregate returns the operator that combines partial states, for one worker.
func NewAggregate(env *kit.Env, op *plan.Aggregate, input []vector.Kind, worker int) exec.Operator {
	a := finalAggregate{groups: newGroups(input[:op.Keys], op.Aggregates), finisher: finisher{env: env}, stepwise: op.Stepwise}
	if op.Keys == 0 && worker == 0 {
		a.groups.find(nil, 1)
	}
	if op.Expiry != nil {
		a.finisher.first = earliestAfterCount + 1
		return newExpiringAggregate(newUpdatingAggregate(env, op, a), *op.Expiry)
	}
	if op.Forgets {
		a.finisher.first = deadlineAfterCount + 1
		return &forgettingAggregate{updatingAggregate: newUpdatingAggregate(env, op, a), env: env}
	}
	if op.Updating {
		if a.finisher.first = 1; op.Resets {
			return resettingAggregate{newUpdatingAggregate(env, op, a), env}
		}
		if env.Durable && op.Aggregates[0].Retractable {
			return newRetractingAggregate(newUpdatingAggregate(env, op, a))
		}
		return newUpdatingAggregate(env, op, a)
	}
	return &a
}

func (a *finalAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	a.groups.combine(a.groups.find(b.Columns, b.Len), b)
	return nil
}

func (a *finalAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.Ended && !a.stepwise {
		return nil
	}
	defer a.groups.reset()
	for ids := range vector.Ranges(a.groups.len()) {
		ids, err := a.finisher.finish(a.groups, ids, 1)
		if err != nil {
			return err
		}
		if err := out.Emit(a.rows(ids)); err != nil {
			return err
		}
	}
	return nil
}

// rows returns the keys and results of the groups that were last finished.
func (a *finalAggregate) rows(ids []int32) *vector.Batch {
	a.keys.Gather(a.groups.table.Keys, ids)
	return kit.Widened(&a.result, &a.keys, a.finisher.columns...)
}

func (*finalAggregate) CanDrain() bool { return true }

func (a *finalAggregate) Drain(write func(input int, b *vector.Batch) error) error {
	for ids := range vector.Ranges(a.groups.len()) {
		if err := write(0, a.groups.export(ids)); err != nil {
			return err
		}
	}
	return nil
}
