package paging

import (
	"errors"
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Drainable operator can give back its input, or rows that come to the same.
type Drainable interface {
	exec.Operator
	// CanDrain is false once it has emitted what the rest of its output depends on.
	CanDrain() bool
	// Drain is the last call. It lends write the rows.
	Drain(write func(input int, b *vector.Batch) error) error
}

// An Overflow runs an operator that keeps its last input until that ends. If memory is short, all rows go to sorters.
type Overflow struct {
	space   *spill.Space
	gauge   memory.Gauge
	build   func() (Drainable, error)
	op      Drainable // nil while the rows are in the sorters, and after the end
	sorters []*spill.Sorter

	newSorter func() *spill.Sorter
	inputs    int
	stepwise  bool
	finish    func(rows []*spill.Reader, out exec.Emitter) error
}

// ByKey returns an Overflow for an operator that treats apart the rows that differ in so many leading columns.
func ByKey(space *spill.Space, gauge memory.Gauge, build func() (Drainable, error), inputs, keys int) (o *Overflow, err error) {
	gauge.Unbounded = true
	o = &Overflow{space: space, gauge: gauge, build: build, inputs: inputs}
	o.newSorter, o.finish = func() *spill.Sorter { return space.ByPlace(vector.Positions(keys)) }, o.runInPortions
	o.op, err = build()
	return o, err
}

// InOrder returns an Overflow for an operator that gives the first count of its rows, in order: at the end or, if
// stepwise, at every step.
func InOrder(space *spill.Space, gauge memory.Gauge, build func() (Drainable, error), keys []vector.SortKey, count int64, stepwise bool) (o *Overflow, err error) {
	gauge.Unbounded = true
	o = &Overflow{space: space, gauge: gauge, build: build, inputs: 1, stepwise: stepwise}
	o.newSorter = func() *spill.Sorter { return space.ByKeys(keys) }
	o.finish = func(rows []*spill.Reader, out exec.Emitter) error { return emitFirst(rows[0], count, out) }
	o.op, err = build()
	return o, err
}

// Push implements exec.Operator.
func (o *Overflow) Push(input int, b *vector.Batch, out exec.Emitter) (err error) {
	if o.sorters != nil {
		return o.sorters[input].Add(b)
	}
	if err = o.op.Push(input, b, out); err == nil && o.gauge.Due(b) {
		err = o.gauge.Measure(o.op, o.op.CanDrain())
	}
	if err != nil {
		return err
	}
	return o.Relieve(out)
}

// Relieve implements exec.Spiller.
func (o *Overflow) Relieve(exec.Emitter) error {
	if !o.gauge.Pressed() {
		return nil
	}
	if !o.op.CanDrain() {
		return o.gauge.Measure(o.op, false)
	}
	for range o.inputs {
		o.sorters = append(o.sorters, o.newSorter())
	}
	defer o.dropOperator()
	return o.op.Drain(func(input int, b *vector.Batch) error { return o.sorters[input].Add(b) })
}

// Close implements exec.Spiller.
func (o *Overflow) Close() { o.gauge.Close() }

func (o *Overflow) dropOperator() {
	o.op = nil
	o.gauge.Close()
}

// Restart implements exec.Restartable.
func (o *Overflow) Restart() {
	o.sorters = nil
	o.op, _ = o.build() // it has been built before
}

// Advance implements exec.Operator.
func (o *Overflow) Advance(p exec.Progress, out exec.Emitter) (err error) {
	switch {
	case o.op != nil:
		if err = o.op.Advance(p, out); p.Ended || err != nil {
			o.dropOperator()
			return err
		}
		return o.gauge.Recheck(o.op, o.op.CanDrain())
	case o.sorters == nil || !p.Ended && !o.stepwise:
		return nil
	}
	rows := make([]*spill.Reader, o.inputs)
	for input := 0; err == nil && input < o.inputs; input++ {
		rows[input], err = o.sorters[input].Sorted()
	}
	if o.sorters = nil; err == nil && !p.Ended {
		o.op, err = o.build()
	}
	if err != nil {
		return err
	}
	return o.finish(rows, out)
}

// emitFirst emits all the rows if count is negative.
func emitFirst(rows *spill.Reader, count int64, out exec.Emitter) error {
	for count != 0 {
		b, err := rows.Next(storage.LastPlace)
		if b == nil {
			return err
		}
		if count > 0 && int64(b.Len) > count {
			first := new(vector.Batch)
			first.Gather(b, vector.Identity(int(count)))
			b = first
		}
		if count -= int64(b.Len); count < 0 {
			count = -1
		}
		if err := out.Emit(spill.Unplaced(b)); err != nil {
			return err
		}
	}
	return nil
}

// runInPortions gives an operator a Portion of the last input, and then the rows of the others that have those keys.
func (o *Overflow) runInPortions(rows []*spill.Reader, out exec.Emitter) error {
	defer o.gauge.Close()
	watched := &watchedEmitter{Emitter: out}
	for high := int64(0); high != storage.LastPlace && watched.err == nil; {
		var err error
		if high, err = o.runPortion(rows, watched); err != nil {
			return err
		}
	}
	return watched.err
}

func (o *Overflow) runPortion(rows []*spill.Reader, out exec.Emitter) (high int64, err error) {
	op, err := o.build()
	if err != nil {
		return 0, err
	}
	satisfied := false
	unlessSatisfied := func(call func() error) error {
		if satisfied {
			return nil
		}
		err := call()
		if satisfied = errors.Is(err, exec.ErrSatisfied); satisfied {
			return nil
		}
		return err
	}
	p := exec.Progress{Watermark: window.Start}
	for input := range slices.Backward(rows) {
		push := func(b *vector.Batch) error {
			if err := unlessSatisfied(func() error { return op.Push(input, spill.Unplaced(b), out) }); err != nil || !o.gauge.Due(b) {
				return err
			}
			return o.gauge.Measure(op, false)
		}
		if input == len(rows)-1 {
			high, err = rows[input].Portion(o.space.Portion(), push)
		} else {
			err = rows[input].Through(high, push)
		}
		if p.EndedInputs |= 1 << input; input == 0 {
			p.Watermark, p.EpochEnd, p.Ended = window.End, true, true
		}
		if err == nil {
			err = unlessSatisfied(func() error { return op.Advance(p, out) })
		}
		if err != nil {
			return 0, err
		}
	}
	return high, nil
}

// A watchedEmitter tells the end of the demand for all rows from an operator's having no more to give.
type watchedEmitter struct {
	exec.Emitter
	err error
}

func (w *watchedEmitter) Emit(b *vector.Batch) error {
	if w.err == nil {
		w.err = w.Emitter.Emit(b)
	}
	return w.err
}
