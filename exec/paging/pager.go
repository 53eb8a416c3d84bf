// Package paging lets operators that treat each key by itself have more rows than memory holds.
//
// Neither wrapper knows what its operator computes. A Pager, for a view, builds on the operator's saves: it shelves
// them by key, and loads a key again when rows come for it. An Overflow, for a snapshot, takes the rows back, and
// runs the operator on a share of the keys at a time. Until memory is short both only pass calls on.
package paging

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Role says why an operator is being made.
type Role int

// The roles.
const (
	Original Role = iota // as if there were no pager
	Tracking             // the same, but it must be able to save only what has changed
	Scratch              // it works on a copy of some state, on any goroutine, and its failures do not count
)

// A Spec describes an operator to a Pager.
//
// Between epochs it must accept Load and then Resume again, for keys that it lacks, at a cost that follows what is
// loaded. A batch that it loads may have several saves of a key. It is told that an epoch is over whenever the keys
// that it has been given are whole, and must take a batch with no weights to hold no retraction.
type Spec struct {
	Build func(Role) (exec.Stateful, error)
	// Keys is how many leading columns, of every input and part, are the key.
	Keys int
	// Reads has, for each input, a bit for each part of a key's state that its rows need to have loaded.
	Reads []Parts
	// Linear says that a key need not be whole, even with retractions.
	Linear bool
	// Replaces says that it has one part, with a row for each key that replaces any saved before, and no retractions.
	Replaces bool
	// Prompt says that its output may not wait for the end of the epoch, because the watermark passes through it.
	Prompt bool
}

// Parts has bit i set for part i.
type Parts uint8

// A Pager keeps in its operator only the keys that are in use.
//
// While some are not there, or rows are retracted, an epoch's rows wait in sorters. At its end they go through the
// operator in the order of their places, so that the shelves are read in order too, and once.
type Pager struct {
	Spec
	space     *spill.Space
	gauge     memory.Gauge
	low, high int64 // the worker's places

	op       exec.Stateful
	tracking bool       // op's saves follow on from the shelves
	resident *residents // nil while op has every key
	shelves  []*spill.Shelf
	shelved  exec.Shelved // puts on them the changes that were last taken
	waiting  []*spill.Sorter

	settled   exec.Progress // what op was last told, with nothing waiting
	unsettled bool          // op has had rows since it was told of an epoch's end
	retracted bool          // this epoch has brought weights
	mostLive  int           // of the rows on the shelves, while some keys are only there
	due       int64         // the least watermark for which a key on the shelves may be waiting
}

// NewPager returns one worker's. durable says that Shelve will be called.
func NewPager(spec Spec, space *spill.Space, gauge memory.Gauge, worker, workers int, durable bool) (exec.Operator, error) {
	p := &Pager{Spec: spec, space: space, gauge: gauge, tracking: durable, settled: exec.Progress{Watermark: window.Start}, due: window.End}
	p.low, p.high = spill.Share(worker, workers)
	for range spec.Reads {
		p.shelves = append(p.shelves, p.newShelf(nil))
		p.waiting = append(p.waiting, space.ByPlace(vector.Positions(spec.Keys)))
	}
	var err error
	p.op, err = spec.Build(Original)
	if _, timed := p.op.(timedOperator); timed {
		return timedPager{p}, err
	}
	return p, err
}

// Push implements exec.Operator.
func (p *Pager) Push(input int, b *vector.Batch, out exec.Emitter) (err error) {
	p.retracted = p.retracted || len(b.Weights) > 0 && !p.Linear
	if p.resident == nil && !p.retracted {
		p.unsettled, err = true, p.op.Push(input, b, out)
	} else {
		err = p.waiting[input].Add(b)
	}
	if err == nil && p.gauge.Due(b) {
		err = p.gauge.Measure(p, true)
	}
	if err != nil {
		return err
	}
	return p.Relieve(out)
}

// Advance implements exec.Operator.
func (p *Pager) Advance(progress exec.Progress, out exec.Emitter) error {
	if !progress.EpochEnd && !p.Prompt && (p.resident != nil || p.retracted) {
		return p.Relieve(out)
	}
	// The right input of a join goes first, so that a left row finds its matches at once.
	for input := range slices.Backward(p.waiting) {
		if err := p.pushWaiting(input, out); err != nil {
			return err
		}
	}
	if progress.Watermark >= p.due && p.due != window.End {
		if err := p.sweep(progress, out); err != nil {
			return err
		}
	}
	p.settled, p.unsettled, p.retracted = progress, p.unsettled && !progress.EpochEnd, false
	if err := p.op.Advance(progress, out); err != nil {
		return err
	}
	if err := p.gauge.Recheck(p, true); err != nil {
		return err
	}
	return p.Relieve(out)
}

func (p *Pager) pushWaiting(input int, out exec.Emitter) error {
	push := func(b *vector.Batch) error {
		p.unsettled = true
		return p.op.Push(input, b, out)
	}
	if p.resident == nil {
		if err := p.waiting[input].Unsorted(push); err != nil {
			return err
		}
	}
	if p.waiting[input].IsEmpty() {
		return nil
	}
	rows, err := p.waiting[input].Sorted()
	for last := int64(-1); err == nil; {
		var high int64
		var b *vector.Batch
		if high, err = p.prepare(input, rows, last, out); err == nil {
			b, err = rows.Next(high)
		}
		if b == nil {
			break
		}
		goesOn := storage.Places(b)[0] == last
		last = storage.Places(b)[b.Len-1]
		if err = push(spill.Unplaced(b)); err == nil && p.gauge.Due(b) {
			err = p.gauge.Measure(p, !goesOn || !p.retracted)
		}
	}
	return err
}

// prepare readies the operator for some of the next rows, and returns the last of their places.
func (p *Pager) prepare(input int, rows *spill.Reader, last int64, out exec.Emitter) (high int64, err error) {
	next, found, err := rows.Peek()
	if !found || next == last && !p.Replaces && (p.retracted || !p.gauge.Pressed()) {
		return last, err
	}
	if err := p.settle(out); err != nil {
		return 0, err
	}
	if err := p.Relieve(out); err != nil {
		return 0, err
	}
	if p.resident == nil {
		return storage.LastPlace, nil
	}
	return p.admit(input, rows.Ahead())
}

// settle has the operator finish the keys that it has been given, without moving on.
func (p *Pager) settle(out exec.Emitter) error {
	if !p.unsettled {
		return nil
	}
	progress := p.settled
	p.unsettled, progress.EpochEnd = false, true
	return p.op.Advance(progress, out)
}

// Relieve implements exec.Spiller.
func (p *Pager) Relieve(out exec.Emitter) error {
	if !p.gauge.Pressed() || p.isBare() {
		return nil
	}
	if err := p.settle(out); err != nil {
		return err
	}
	for _, sorter := range p.waiting {
		if err := sorter.Spill(); err != nil {
			return err
		}
	}
	return p.evict(true)
}

// isBare reports whether there is nothing to give up. Evicting would then only press the others, and they this one, for ever.
func (p *Pager) isBare() bool {
	return p.resident != nil && len(p.resident.marks) == 0 && !slices.ContainsFunc(p.waiting, func(s *spill.Sorter) bool { return !s.IsEmpty() })
}

// Close implements exec.Spiller.
func (p *Pager) Close() { p.gauge.Close() }

// StateRows implements exec.Shelving.
func (p *Pager) StateRows() int {
	if p.resident == nil {
		return p.op.StateRows()
	}
	rows, _ := p.shelvedSize()
	return max(min(int(rows), p.mostLive), p.op.StateRows())
}
