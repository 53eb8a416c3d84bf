package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A forgettingAggregate empties a group when the clock reaches its deadline. Its input retracts nothing.
//
// A group has one place on the agenda. Rows that put off its deadline do not move it: it moves when it comes up.
type forgettingAggregate struct {
	*updatingAggregate
	env       *kit.Env
	agenda    window.Agenda
	scheduled vector.Bitmap

	deadlines vector.Vector
	expired   []int32
}

// deadlineAfterCount is the aggregate that gives a group's deadline.
const deadlineAfterCount = 1

func (f *forgettingAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd {
		return nil
	}
	if err := f.schedule(f.touched.List); err != nil {
		return err
	}
	for _, due := f.agenda.TakeDue(f.env.Clock); due != nil; _, due = f.agenda.TakeDue(f.env.Clock) {
		for _, id := range due {
			f.scheduled.Remove(int(id))
		}
		if err := f.schedule(due); err != nil {
			return err
		}
	}
	if err := f.emitTouched(out); err != nil || !f.compact() {
		return err
	}
	return f.reschedule()
}

// schedule puts groups on the agenda, or empties those whose deadline has come.
func (f *forgettingAggregate) schedule(ids []int32) error {
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		if err := f.groups.result(deadlineAfterCount, chunk, &f.deadlines); err != nil {
			return err
		}
		f.expired = f.expired[:0]
		for row, id := range chunk {
			switch due := f.deadlines.Words[row]; {
			case f.deadlines.IsNull(row) || f.scheduled.Has(int(id)):
			case due <= f.env.Clock:
				f.expired = append(f.expired, id)
			default:
				f.scheduled.Add(int(id))
				f.agenda.Add(due, id)
			}
		}
		if err := f.empty(f.expired); err != nil {
			return err
		}
	}
	return nil
}

func (f *forgettingAggregate) reschedule() error {
	f.agenda, f.scheduled = window.Agenda{}, nil
	return f.schedule(vector.Identity(f.groups.len()))
}

func (f *forgettingAggregate) Resume(watermark int64) error {
	if err := f.updatingAggregate.Resume(watermark); err != nil {
		return err
	}
	return f.reschedule()
}

func (f *forgettingAggregate) Alarm() int64 { return f.agenda.Earliest() }
