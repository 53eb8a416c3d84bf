package operator

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// An updatingAggregate keeps a group until its last row is retracted.
type updatingAggregate struct {
	finalAggregate
	durable, keyless bool

	shown     vector.Bitmap // the groups whose result, or failure, has been emitted
	live      int           // how many those are
	touched   groupSet      // in this epoch
	before    *vector.Batch // what touched groups showed when the epoch began
	beforeRow map32         // each one's row there

	stored  vector.Bitmap // the groups that earlier saves hold
	unsaved groupSet

	counts             vector.Vector
	chosen, olds, news []int32
	changes            *vector.Batch
}

func newUpdatingAggregate(env *Env, op *plan.Aggregate, final finalAggregate) *updatingAggregate {
	kinds := final.groups.table.Keys.Kinds()
	final.finisher.first = 1
	for _, spec := range op.Aggregates[1:] {
		kinds = append(kinds, spec.ResultKind())
	}
	a := &updatingAggregate{
		finalAggregate: final, durable: env.Durable, keyless: op.Keys == 0,
		before: vector.NewBatch(kinds), changes: vector.NewBatch(kinds),
	}
	a.touched.add(vector.Identity(a.groups.len())...)
	return a
}

func (a *updatingAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	ids := a.groups.find(b.Columns, b.Len)
	known := len(a.touched.list)
	a.touched.add(ids...)
	if err := a.remember(a.touched.list[known:]); err != nil {
		return err
	}
	a.groups.combine(ids, b)
	return nil
}

// remember notes what groups show, before they change.
func (a *updatingAggregate) remember(ids []int32) error {
	a.chosen = a.chosen[:0]
	for _, id := range ids {
		if a.shown.Has(int(id)) {
			a.chosen = append(a.chosen, id)
		}
	}
	ids, err := a.finisher.finish(a.groups, a.chosen, -1)
	if err != nil {
		return err
	}
	for i, id := range ids {
		a.beforeRow.set(id, int32(a.before.Len+i))
	}
	a.before.AppendAll(a.rows(ids))
	return nil
}

func (a *updatingAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd {
		return nil
	}
	for ids := range slices.Chunk(a.touched.list, vector.BatchRows) {
		if err := a.emitChanges(ids, out); err != nil {
			return err
		}
	}
	if a.durable {
		a.unsaved.add(a.touched.list...)
	}
	a.touched.clear()
	a.before.Reset()
	a.compact()
	return nil
}

func (a *updatingAggregate) emitChanges(touched []int32, out exec.Emitter) error {
	live, err := a.show(touched)
	if err != nil {
		return err
	}
	if live, err = a.finisher.finish(a.groups, live, 1); err != nil {
		return err
	}
	after := a.rows(live)
	a.olds, a.news = a.olds[:0], a.news[:0]
	for row, id := range live {
		if old, had := a.beforeRow.get(id); had && identicalRows(a.before.Columns, int(old), after.Columns, row) {
			a.beforeRow.remove(id)
		} else {
			a.news = append(a.news, int32(row))
		}
	}
	for _, id := range touched {
		if old, had := a.beforeRow.get(id); had {
			a.olds = append(a.olds, old)
			a.beforeRow.remove(id)
		}
	}
	a.changes.Append(a.before, a.olds)
	for range a.olds {
		a.changes.Weights = append(a.changes.Weights, -1)
	}
	a.changes.Append(after, a.news)
	return emitRest(a.changes, out)
}

// show marks which of the groups have rows, and returns those.
func (a *updatingAggregate) show(ids []int32) ([]int32, error) {
	if err := a.groups.result(0, ids, &a.counts); err != nil {
		return nil, err
	}
	a.chosen = a.chosen[:0]
	for i, id := range ids {
		a.live -= int(vector.BoolWord(a.shown.Has(int(id))))
		a.shown.Remove(int(id))
		if a.counts.Words[i] != 0 || a.keyless {
			a.live++
			a.shown.Add(int(id))
			a.chosen = append(a.chosen, id)
		}
	}
	return a.chosen, nil
}

// compact drops empty groups, except those whose end the next save must record.
func (a *updatingAggregate) compact() {
	if !a.groups.wasteful(a.live + len(a.unsaved.list)) {
		return
	}
	var kept []int32
	for id := range a.groups.len() {
		if a.shown.Has(id) || a.stored.Has(id) {
			kept = append(kept, int32(id))
		}
	}
	a.groups.retain(kept)
	a.shown, a.stored = renumbered(a.shown, kept).members, renumbered(a.stored, kept).members
	a.unsaved, a.beforeRow = renumbered(a.unsaved.members, kept), nil
}

func (a *updatingAggregate) StateRows() int { return a.live }

func (a *updatingAggregate) Save(whole bool, write func(int, *vector.Batch) error) error {
	candidates := a.unsaved.list
	if whole {
		candidates, a.stored = vector.Identity(a.groups.len()), nil
	}
	var ids []int32
	for _, id := range candidates {
		if a.shown.Has(int(id)) {
			a.stored.Add(int(id))
			ids = append(ids, id)
		} else if a.stored.Has(int(id)) {
			a.stored.Remove(int(id))
			ids = append(ids, id)
		}
	}
	a.unsaved.clear()
	return a.groups.exportAll(ids, func(b *vector.Batch) error { return write(0, b) })
}

func (a *updatingAggregate) Load(_ int, b *vector.Batch) error {
	_, err := a.show(a.groups.replace(b))
	return err
}

func (a *updatingAggregate) Resume(int64) error {
	a.touched.clear()
	a.stored = slices.Clone(a.shown)
	a.compact()
	return nil
}

func identicalRows(a []*vector.Vector, i int, b []*vector.Vector, j int) bool {
	for c := range a {
		if !vector.Identical(a[c], i, b[c], j) {
			return false
		}
	}
	return true
}

// A map32 maps small numbers to numbers that are not negative.
type map32 []int32

func (m *map32) set(key, value int32) {
	if grow := int(key) + 1 - len(*m); grow > 0 {
		*m = append(*m, make([]int32, grow)...)
	}
	(*m)[key] = value + 1
}

func (m map32) get(key int32) (value int32, found bool) {
	if int(key) >= len(m) {
		return 0, false
	}
	return m[key] - 1, m[key] != 0
}

func (m map32) remove(key int32) { m[key] = 0 }
