package exec

import (
	"context"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
)

// watch arranges for the task's operator to stay within a space.
func (t *task) watch(space *spill.Space, op plan.Op) {
	switch watched := t.op.(type) {
	case Weightless:
	case Spiller:
		t.spiller = watched
	default:
		t.gauge = space.Gauge(plan.Name(op), nil)
	}
}

func (t *task) relieve() error {
	if t.spiller == nil || t.satisfied {
		return nil
	}
	return t.settle(t.spiller.Relieve(t))
}

// Relieve has the operators that are pressed for memory move rows to disk. It is called between epochs.
func (d *Dataflow) Relieve(ctx context.Context) error {
	d.ctx = ctx
	for t := range d.tasks {
		if err := t.relieve(); err != nil {
			return err
		}
	}
	return nil
}

// Close gives back the dataflow's memory.
func (d *Dataflow) Close() {
	for t := range d.tasks {
		if t.gauge.Close(); t.spiller != nil {
			t.spiller.Close()
		}
	}
}

func (d *Dataflow) tasks(yield func(*task) bool) {
	for i := range d.nodes {
		for w := range d.nodes[i].tasks {
			if !yield(&d.nodes[i].tasks[w]) {
				return
			}
		}
	}
}
