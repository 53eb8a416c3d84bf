package exec

import (
	"context"
	"math"
	"sync"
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
	var taken atomic.Int64
	for s, stage := range d.stages {
		err := d.onEachWorker(step.Parallel, func(w int) error {
			if s == 0 {
				if err := d.takeMorsels(w, step.Morsels, &taken); err != nil {
					return err
				}
			}
			return d.runStage(w, stage)
		})
		if err != nil {
			return err
		}
	}
	return nil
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

// onEachWorker returns the error that arose from the earliest input, so that it does not depend on timing.
func (d *Dataflow) onEachWorker(parallel bool, work func(w int) error) error {
	run := func(w int) {
		defer sqlerr.Recover(&d.workers[w].err)
		d.workers[w].err = work(w)
	}
	if parallel {
		var others sync.WaitGroup
		defer others.Wait() // also if Output ends this goroutine
		for w := 1; w < len(d.workers); w++ {
			others.Go(func() { run(w) })
		}
		run(0)
		others.Wait()
	} else {
		for w := range d.workers {
			run(w)
		}
	}
	first := &d.workers[0]
	for w := range d.workers {
		if other := &d.workers[w]; other.err != nil && (first.err == nil || other.sequence < first.sequence) {
			first = other
		}
	}
	return first.err
}
