package exec

import (
	"errors"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/vector"
)

// A task is one worker's copy of a node.
type task struct {
	_       memory.Apart
	flow    *Dataflow
	worker  *worker
	op      Operator
	outlets []outlet
	inbox   []*mailbox
	spiller Spiller
	gauge   memory.Gauge // of any other operator that has weight

	rowsIn, rowsOut int64

	mayWiden  bool
	owed      bool // it has had rows or news since it was last told of an epoch's end
	satisfied bool
}

func (t *task) push(input int, b *vector.Batch) error {
	if t.satisfied {
		return nil
	}
	t.owed, t.rowsIn = true, t.rowsIn+int64(b.Len)
	err := t.settle(t.op.Push(input, b, t))
	if err == nil && t.gauge.Due(b) {
		return t.gauge.Measure(t.op, false)
	}
	return err
}

func (t *task) advance(n *node) error {
	if t.op == nil || t.satisfied || !t.owed && !n.moved {
		return t.relieve()
	}
	t.owed = !n.progress.EpochEnd
	if err := t.settle(t.op.Advance(n.progress, t)); err != nil {
		return err
	}
	return t.gauge.Recheck(t.op, false)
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
	if t.mayWiden && isWide(b) {
		return t.emitHalves(b)
	}
	t.rowsOut += int64(b.Len)
	wanted := false
	for i := range t.outlets {
		o := &t.outlets[i]
		var err error
		if o.direct == nil {
			err = o.post(b, t.worker.sequence)
		} else {
			err = o.direct.push(o.input, b)
		}
		if err != nil {
			return err
		}
		wanted = wanted || o.direct == nil || !o.direct.satisfied
	}
	if !wanted {
		return ErrSatisfied
	}
	return nil
}
