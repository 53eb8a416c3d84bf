package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

type assignCalendar struct {
	assigner
	window.Calendar
	zone     *datetime.Zone
	expander repeater

	// windows are those of every time in same, which the next row's most likely is.
	windows []window.Span
	same    window.Span
}

func newAssignCalendar(env *kit.Env, op *plan.AssignCalendar, input []vector.Kind) *assignCalendar {
	kind := input[op.Time]
	a := &assignCalendar{assigner: newAssigner(env, op.Timing, kind, 0), Calendar: op.Calendar, expander: newWindowExpander(kind)}
	if kind == vector.TimestampTZ {
		a.zone = env.Zone
	}
	return a
}

func (a *assignCalendar) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	times, met := a.begin(b)
	for row, t := range times {
		if a.dropped.Has(row) {
			continue
		}
		if err := a.locate(t); err != nil {
			if err := a.env.Fail(err, b, row); err != nil {
				return err
			}
			continue
		}
		left := len(a.windows) == 0
		for _, w := range a.windows {
			if len(met) > 0 && w.End <= met[row] {
				continue
			}
			left = true
			kit.AppendWindow(a.expander.added, w.Start, w.End)
			if err := a.expander.repeat(b, row, out); err != nil {
				return err
			}
		}
		if !left {
			a.dropLate(b, row)
		}
	}
	return a.expander.flush(b, out)
}

func (a *assignCalendar) locate(t int64) (err error) {
	if t < a.same.Start || t >= a.same.End {
		if a.windows, a.same, err = a.Windows(t, a.zone, a.windows[:0]); err != nil {
			a.same = window.Span{}
		}
	}
	return err
}
