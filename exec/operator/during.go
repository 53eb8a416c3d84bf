package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A during keeps the rows that have yet to enter or leave. The clock tells which of them are shown.
//
// What it gives for a change does not depend on the others, so a row and its retraction need not meet on one worker.
type during struct {
	kit.Ledger
	env    *kit.Env
	bounds []plan.Bound
	clock  int64
	agenda window.Agenda // has each scheduled row at its next change
	// scheduled has the rows that are on the agenda.
	scheduled vector.Bitmap

	shown, kept, entering, leaving []int32
	chosen                         vector.Batch
}

func newDuring(env *kit.Env, op *plan.During, input []vector.Kind) *during {
	return &during{Ledger: kit.NewLedger(env, input), env: env, bounds: op.Bounds, clock: window.Start}
}

// span returns the times at which a row enters and leaves. If it never shows, the first is not before the second.
func (d *during) span(columns []*vector.Vector, row int) (enters, leaves int64) {
	enters, leaves = window.Start, window.End
	for _, bound := range d.bounds {
		if columns[bound.Column].IsNull(row) {
			return window.End, window.Start
		}
		time := columns[bound.Column].Words[row]
		if bound.After && time != window.End {
			time++
		}
		if bound.Until {
			leaves = min(leaves, time)
		} else {
			enters = max(enters, time)
		}
	}
	return enters, leaves
}

func (d *during) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	if err := d.catchUp(out); err != nil {
		return err
	}
	d.shown, d.kept = d.shown[:0], d.kept[:0]
	for row := range b.Len {
		enters, leaves := d.span(b.Columns, row)
		if leaves <= max(enters, d.clock) {
			continue
		}
		if enters <= d.clock {
			d.shown = append(d.shown, int32(row))
		}
		if enters > d.clock || leaves != window.End {
			d.kept = append(d.kept, int32(row))
		}
	}
	d.chosen.Gather(b, d.kept)
	d.schedule(d.Enter(&d.chosen))
	d.chosen.Gather(b, d.shown)
	return out.Emit(&d.chosen)
}

// schedule puts rows on the agenda, or forgets them if they will change no more.
func (d *during) schedule(ids []int32) {
	for _, id := range ids {
		if d.Weights[id] == 0 || d.scheduled.Has(int(id)) {
			continue
		}
		next, leaves := d.span(d.Rows.Keys.Columns, int(id))
		if next <= d.clock {
			next = leaves
		}
		if next <= d.clock || next == window.End {
			d.Set(id, 0)
		} else {
			d.scheduled.Add(int(id))
			d.agenda.Add(next, id)
		}
	}
}

// catchUp gives the changes that are due by the epoch's clock.
func (d *during) catchUp(out exec.Emitter) error {
	before := d.clock
	d.clock, d.entering, d.leaving, d.kept = d.env.Clock, d.entering[:0], d.leaving[:0], d.kept[:0]
	for _, due := d.agenda.TakeDue(d.clock); due != nil; _, due = d.agenda.TakeDue(d.clock) {
		d.kept = append(d.kept, due...)
	}
	for _, id := range d.kept {
		d.scheduled.Remove(int(id))
		if enters, leaves := d.span(d.Rows.Keys.Columns, int(id)); enters <= before {
			d.leaving = append(d.leaving, id)
		} else if leaves > d.clock {
			d.entering = append(d.entering, id)
		}
	}
	if err := d.Emit(d.leaving, -1, out); err != nil {
		return err
	}
	err := d.Emit(d.entering, 1, out)
	d.schedule(d.kept)
	return err
}

func (d *during) Advance(_ exec.Progress, out exec.Emitter) error {
	err := d.catchUp(out)
	if d.Compact() {
		d.reschedule()
	}
	return err
}

func (d *during) reschedule() {
	d.agenda, d.scheduled = window.Agenda{}, nil
	d.schedule(vector.Identity(d.Rows.Len()))
}

func (d *during) Resume(int64) error {
	d.clock = d.env.Clock
	d.reschedule()
	return nil
}

func (d *during) Alarm() int64 { return d.agenda.Earliest() }
