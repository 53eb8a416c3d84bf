package exec

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Morsel is a share of a step's input that any worker may take. They are taken in order.
type Morsel struct {
	Input int // a node
	// Read returns rows that last until the worker's next Read.
	Read func(worker int) (*vector.Batch, error)
}

// A Step is a bounded amount of work.
type Step struct {
	Morsels  []Morsel
	EpochEnd bool
	// Parallel is worth setting for more than a few thousand rows. Without it the workers take turns on one goroutine.
	Parallel bool
}

type worker struct {
	sequence int // the morsel from which its present rows came
	err      error
	_        [64]byte // workers write these at once
}

// afterMorsels is the sequence of rows that an Advance emits.
const afterMorsels = math.MaxInt

// Run pushes a step through the graph. After an error the dataflow may not be used.
func (d *Dataflow) Run(ctx context.Context, step Step) error {
	d.ctx = ctx
	d.propagate(step.EpochEnd)
	if d.profiles != nil {
		step.Morsels = d.profiled(step.Morsels)
	}
	var taken atomic.Int64
	run := func(w, stage int) {
		own := &d.workers[w].err
		defer sqlerr.Recover(own)
		if stage == 0 {
			*own = d.takeMorsels(w, step.Morsels, &taken)
		}
		if *own == nil {
			*own = d.runStage(w, d.stages[stage])
		}
	}
	if step.Parallel && len(d.workers) > 1 {
		d.inParallel(run)
		return d.firstError()
	}
	for stage := range d.stages {
		for w := range d.workers {
			run(w, stage)
		}
		if err := d.firstError(); err != nil {
			return err
		}
	}
	return nil
}

// inParallel keeps each worker on one goroutine through all the stages, up to the first in which one fails.
func (d *Dataflow) inParallel(run func(w, stage int)) {
	ends := newBarriers(len(d.stages), len(d.workers))
	runStage := func(w, stage int) (goOn bool) {
		returned := false // Output may end its goroutine
		defer func() { goOn = ends[stage].meet(returned && d.workers[w].err == nil) }()
		run(w, stage)
		returned = true
		return true
	}
	runAll := func(w int) {
		for stage := range ends {
			if !runStage(w, stage) {
				return
			}
		}
	}
	for w := 1; w < len(d.workers); w++ {
		go runAll(w)
	}
	runAll(0)
}

func (d *Dataflow) takeMorsels(w int, morsels []Morsel, taken *atomic.Int64) error {
	for {
		next := int(taken.Add(1)) - 1
		if next >= len(morsels) {
			return nil
		}
		d.workers[w].sequence = next
		b, err := morsels[next].Read(w)
		if err == nil {
			t := &d.nodes[morsels[next].Input].tasks[w]
			err = t.settle(t.Emit(b))
		}
		if err != nil {
			taken.Store(int64(len(morsels)))
			return err
		}
	}
}

func (d *Dataflow) runStage(w int, stage []int) error {
	for _, index := range stage {
		n := &d.nodes[index]
		if err := n.tasks[w].receive(); err != nil {
			return err
		}
		d.workers[w].sequence = afterMorsels
		if err := n.tasks[w].advance(n); err != nil {
			return err
		}
	}
	return nil
}

// firstError returns the one that arose from the earliest input, so that it does not depend on timing.
func (d *Dataflow) firstError() error {
	first := &d.workers[0]
	for w := range d.workers {
		if other := &d.workers[w]; other.err != nil && (first.err == nil || other.sequence < first.sequence) {
			first = other
		}
	}
	return first.err
}
