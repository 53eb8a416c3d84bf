package grouped

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// An expiringAggregate is an updating one whose groups are windows. It keeps each until the watermark
// is past its end by the lateness, and then forgets it without retracting it.
type expiringAggregate struct {
	*updatingAggregate
	plan.Expiry
	watermark       int64 // when changes were last emitted
	closes, expires window.Agenda
}

// earliestAfterCount is the aggregate that gives the first time in a group.
const earliestAfterCount = 1

func newExpiringAggregate(a *updatingAggregate, expiry plan.Expiry) *expiringAggregate {
	e := &expiringAggregate{updatingAggregate: a, Expiry: expiry, watermark: window.Start}
	if !e.Early {
		a.hidden = func(id int32) bool { return e.end(id) > e.watermark }
	}
	return e
}

func (e *expiringAggregate) end(id int32) int64 { return e.groups.key(e.Key).Words[id] + e.ToEnd }

func (e *expiringAggregate) Push(input int, b *vector.Batch, out exec.Emitter) error {
	known := e.groups.len()
	err := e.updatingAggregate.Push(input, b, out)
	e.schedule(known)
	return err
}

// schedule puts the groups from the given one on the agendas.
func (e *expiringAggregate) schedule(first int) {
	for id := int32(first); int(id) < e.groups.len(); id++ {
		if e.expires.Add(e.end(id), id); e.isHidden(id) {
			e.closes.Add(e.end(id), id)
		}
	}
}

func (e *expiringAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd && p.Watermark == e.watermark {
		return nil
	}
	e.watermark = p.Watermark
	for _, due := e.closes.TakeDue(e.watermark); due != nil; _, due = e.closes.TakeDue(e.watermark) {
		e.touched.Add(due...)
	}
	if err := e.emitTouched(out); err != nil {
		return err
	}
	e.expire()
	return nil
}

func (e *expiringAggregate) expire() {
	through := window.Before(e.watermark, e.Lateness)
	for _, due := e.expires.TakeDue(through); due != nil; _, due = e.expires.TakeDue(through) {
		for _, id := range due {
			e.hold(id, false)
			e.stored.Remove(int(id)) // the watermark will tell a restore
		}
	}
	if e.compact() {
		e.closes, e.expires = window.Agenda{}, window.Agenda{}
		e.schedule(0)
	}
}

func (e *expiringAggregate) Resume(watermark int64) error {
	e.watermark = watermark
	err := e.updatingAggregate.Resume(watermark)
	e.schedule(0)
	e.expire()
	return err
}

func (e *expiringAggregate) Due() int64 { return e.closes.Earliest() }

func (e *expiringAggregate) Deadline(horizon int64) (int64, error) {
	var firsts vector.Vector
	deadline, ids := int64(window.Start), vector.Identity(e.groups.len())
	err := e.groups.result(earliestAfterCount, ids, &firsts)
	for id, first := range firsts.Words {
		if e.held.Has(id) && first <= horizon {
			deadline = max(deadline, e.end(int32(id)))
		}
	}
	return deadline, err
}
