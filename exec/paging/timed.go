package paging

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A timedOperator has one input, and emits as the watermark moves. Its saves need not record what that has closed.
// Each time that something on the shelves is due they are read whole, so that should be a large share of them.
type timedOperator interface {
	exec.Stateful
	exec.Timed
	exec.Punctual
}

type timedPager struct{ *Pager }

func (p timedPager) Due() int64 { return min(p.due, p.op.(timedOperator).Due()) }

func (p timedPager) Deadline(horizon int64) (int64, error) {
	deadline, err := p.op.(timedOperator).Deadline(horizon)
	if err != nil || p.resident == nil {
		return deadline, err
	}
	err = p.survey(Scratch, func(op timedOperator) error {
		own, err := op.Deadline(horizon)
		deadline = max(deadline, own)
		return err
	})
	return deadline, err
}

// noteDue follows the shelving of the operator's keys.
func (p *Pager) noteDue() {
	if timed, is := p.op.(timedOperator); is {
		p.due = min(p.due, timed.Due())
	}
}

// sweep tells every key of the watermark.
func (p *Pager) sweep(progress exec.Progress, out exec.Emitter) error {
	if err := p.evict(false); err != nil {
		return err
	}
	err := p.survey(Original, func(op timedOperator) error { return op.Advance(progress, out) })
	rows, _ := p.shelvedSize()
	p.tidy(rows > 2*int64(p.mostLive), progress.Watermark)
	return err
}

// survey visits operators that have the shelved state between them, and then notes how much is live and when it is due.
func (p *Pager) survey(role Role, visit func(timedOperator) error) error {
	rows, due, live := p.shelves[0].Runs().Read(), int64(window.End), 0
	for high := int64(0); high != storage.LastPlace; {
		op, err := p.Build(role)
		if err == nil {
			high, err = rows.Portion(p.space.Portion(), func(b *vector.Batch) error { return op.Load(0, spill.Unplaced(b)) })
		}
		if err == nil {
			err = op.Resume(p.settled.Watermark)
		}
		if err == nil {
			err = visit(op.(timedOperator))
		}
		if err != nil {
			return err
		}
		due, live = min(due, op.(timedOperator).Due()), live+op.StateRows()
	}
	p.due, p.mostLive = due, live
	return nil
}
