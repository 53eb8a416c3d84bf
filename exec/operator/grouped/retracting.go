package grouped

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// A retractingAggregate is an updating one that saves what was added to its groups, not what they now hold.
// Under retraction even a min keeps all its group's values, so saving the group would cost far more than the change.
type retractingAggregate struct {
	*updatingAggregate
	added *groups // since the last save
}

func newRetractingAggregate(a *updatingAggregate) *retractingAggregate {
	a.durable = false
	return &retractingAggregate{a, newGroups(a.groups.table.Keys.Kinds(), a.groups.specs)}
}

func (r *retractingAggregate) Push(input int, b *vector.Batch, out exec.Emitter) error {
	r.added.combine(r.added.find(b.Columns, b.Len), b)
	return r.updatingAggregate.Push(input, b, out)
}

func (r *retractingAggregate) Save(whole bool, write func(int, *vector.Batch) error) error {
	source, ids := r.added, vector.Identity(r.added.len())
	if whole {
		source, ids = r.groups, nil
		for id := range r.held.All() {
			ids = append(ids, int32(id))
		}
	}
	r.added = newGroups(r.groups.table.Keys.Kinds(), r.groups.specs)
	return source.exportAll(ids, func(b *vector.Batch) error { return write(0, b) })
}

func (r *retractingAggregate) Load(_ int, b *vector.Batch) error {
	ids := r.groups.find(b.Columns, b.Len)
	r.groups.combine(ids, b)
	_, err := r.show(ids)
	return err
}

func (r *retractingAggregate) Resume(int64) error {
	r.touched.Clear()
	r.compact()
	return nil
}
