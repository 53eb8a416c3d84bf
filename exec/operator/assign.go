package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// An assigner adds columns that say which windows a row is in, and drops the rows that are in none.
type assigner struct {
	kit.Stateless
	plan.Timing
	env     *kit.Env
	added   []*vector.Vector
	dropped vector.Bitmap
	met     []int64

	kept         []int32
	wide, result vector.Batch
}

func newAssigner(env *kit.Env, timing plan.Timing, kind vector.Kind, columns int) assigner {
	a := assigner{Timing: timing, env: env}
	for range columns {
		a.added = append(a.added, vector.New(kind))
	}
	return a
}

// begin returns the times of b's rows, and the watermarks that they met if those matter.
func (a *assigner) begin(b *vector.Batch) (times, met []int64) {
	a.dropped = append(a.dropped[:0], b.Columns[a.Time].Nulls...)
	if a.Watermarked {
		met = b.Met
	}
	if a.Lateness > 0 {
		a.met = a.met[:0]
		for _, watermark := range met {
			a.met = append(a.met, window.Before(watermark, a.Lateness))
		}
		met = a.met
	}
	return b.Columns[a.Time].Words, met
}

func (a *assigner) dropLate(b *vector.Batch, row int) {
	if !a.dropped.Has(row) {
		a.dropped.Add(row)
		a.env.LateRows.Add(b.Weight(row))
	}
}

// assigned returns the rows of b that are left, with the added columns.
func (a *assigner) assigned(b *vector.Batch) *vector.Batch {
	kit.Widened(&a.wide, b, a.added...)
	if !a.dropped.Any() {
		return &a.wide
	}
	a.kept = a.kept[:0]
	for row := range b.Len {
		if !a.dropped.Has(row) {
			a.kept = append(a.kept, int32(row))
		}
	}
	a.result.Gather(&a.wide, a.kept)
	return &a.result
}

type onTime struct{ assigner }

func (a *onTime) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	times, met := a.begin(b)
	for row, watermark := range met {
		if times[row] < watermark {
			a.dropLate(b, row)
		}
	}
	return out.Emit(a.assigned(b))
}

type assignHop struct {
	assigner
	window.Hop
	shift    int64
	expander *repeater
}

func newAssignHop(env *kit.Env, op *plan.AssignHop, input []vector.Kind) *assignHop {
	kind := input[op.Time]
	a := &assignHop{assigner: newAssigner(env, op.Timing, kind, 2), Hop: op.Hop, shift: op.Shift}
	if op.Expand {
		a.expander = new(newWindowExpander(kind))
	}
	return a
}

func newWindowExpander(kind vector.Kind) repeater {
	return repeater{added: vector.NewBatch([]vector.Kind{kind, kind, kind}).Columns}
}

func (a *assignHop) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	times, met := a.begin(b)
	firsts, lasts := a.added[0].Resize(b.Len), a.added[1].Resize(b.Len)
	var first, last, from, to int64 // neighbours mostly share a pane, which spares the divisions
	for row, t := range times {
		if t += a.shift; t < from || t >= to {
			var ok bool
			first, last, ok = a.Pane(t)
			if !ok {
				if err := a.env.Fail(window.ErrBound, b, row); err != nil {
					return err
				}
			}
			if from, to = a.PaneTimes(first, last); !ok || first > last {
				a.dropped.Add(row)
				from, to = 0, 0
			}
		}
		firsts[row], lasts[row] = first, last
	}
	for row, watermark := range met {
		if watermark >= lasts[row] {
			a.dropLate(b, row)
		} else if watermark >= firsts[row] {
			firsts[row] = a.EndAfter(watermark)
		}
	}
	if a.expander == nil {
		return out.Emit(a.assigned(b))
	}
	return a.expand(b, firsts, lasts, out)
}

func (a *assignHop) expand(b *vector.Batch, firsts, lasts []int64, out exec.Emitter) error {
	for row := range b.Len {
		if a.dropped.Has(row) {
			continue
		}
		for end := firsts[row]; ; end = a.EndAfter(end) {
			kit.AppendWindow(a.expander.added, a.StartOf(end), end)
			if err := a.expander.repeat(b, row, out); err != nil {
				return err
			}
			if end == lasts[row] {
				break
			}
		}
	}
	return a.expander.flush(b, out)
}

type assignSession struct {
	assigner
	window.Session
}

func newAssignSession(env *kit.Env, op *plan.AssignSession, input []vector.Kind) *assignSession {
	return &assignSession{newAssigner(env, op.Timing, input[op.Time], 1), op.Session}
}

func (a *assignSession) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	times, met := a.begin(b)
	ends := a.added[0].Resize(b.Len)
	for row, t := range times {
		var ok bool
		if ends[row], ok = a.Fragment(t); !ok {
			if err := a.env.Fail(window.ErrBound, b, row); err != nil {
				return err
			}
			a.dropped.Add(row)
		}
	}
	for row, watermark := range met {
		if times[row] < watermark {
			a.dropLate(b, row)
		}
	}
	return out.Emit(a.assigned(b))
}
