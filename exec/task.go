package exec

import (
	"errors"

	"github.com/streamsql/streamsql/vector"
)

// A task is one worker's copy of a node.
type task struct {
	flow    *Dataflow
	worker  *worker
	op      Operator
	outlets []outlet
	inbox   []*mailbox

	owed      bool // it has had rows or news since it was last told of an epoch's end
	satisfied bool
}

func (t *task) push(input int, b *vector.Batch) error {
	if t.satisfied {
		return nil
	}
	t.owed = true
	return t.settle(t.op.Push(input, b, t))
}

func (t *task) advance(n *node) error {
	if t.op == nil || t.satisfied || !t.owed && !n.moved {
		return nil
	}
	t.owed = !n.progress.EpochEnd
	return t.settle(t.op.Advance(n.progress, t))
}

func (t *task) settle(err error) error {
	if err != nil && errors.Is(err, ErrSatisfied) {
		t.satisfied = true
		return nil
	}
	return err
}

// Emit implements Emitter.
func (t *task) Emit(b *vector.Batch) error {
	if err := t.flow.ctx.Err(); err != nil || b.Len == 0 {
		return err
	}
	wanted := false
	for i := range t.outlets {
		o := &t.outlets[i]
		if o.direct == nil {
			o.post(b, t.worker.sequence)
		} else if err := o.direct.push(o.input, b); err != nil {
			return err
		}
		wanted = wanted || o.direct == nil || !o.direct.satisfied
	}
	if !wanted {
		return ErrSatisfied
	}
	return nil
}
