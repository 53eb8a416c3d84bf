package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// An updatingAggregate keeps a group until its last row is retracted.
type updatingAggregate struct {
	finalAggregate
	durable, keyless bool

	// hidden, if set, reports whether a group's result is being withheld.
	hidden func(id int32) bool

	held      vector.Bitmap // the groups that had rows when changes were last emitted
	live      int           // how many those are
	touched   kit.IDSet     // in this epoch
	before    *vector.Batch // the results that touched groups showed when the epoch began
	beforeRow map32         // each one's row there

	stored     vector.Bitmap // the groups that earlier saves hold
	unsaved    kit.IDSet
	storedDead int // how many empty groups the last compaction had to keep for the next save

	counts             vector.Vector
	chosen, olds, news []int32
	changed            []int32       // the group of each change
	order              []int32       // its place among the news, or the complement of that among the olds
	results            *vector.Batch // the news, and then the olds
	changes            *vector.Batch
}

func newUpdatingAggregate(env *kit.Env, op *plan.Aggregate, final finalAggregate) *updatingAggregate {
	kinds := final.groups.table.Keys.Kinds()
	for _, spec := range op.Aggregates[final.finisher.first:] {
		kinds = append(kinds, spec.ResultKind())
	}
	a := &updatingAggregate{
		finalAggregate: final, durable: env.Durable, keyless: op.Keys == 0,
		before: vector.NewBatch(kinds[op.Keys:]), results: vector.NewBatch(kinds[op.Keys:]), changes: vector.NewBatch(kinds),
	}
	a.touched.Add(vector.Identity(a.groups.len())...)
	return a
}

func (a *updatingAggregate) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	ids := a.groups.find(b.Columns, b.Len)
	known := len(a.touched.List)
	a.touched.Add(ids...)
	if err := a.remember(a.touched.List[known:]); err != nil {
		return err
	}
	a.groups.combine(ids, b)
	return nil
}

// empty takes all the rows out of groups that the epoch has not touched.
func (a *updatingAggregate) empty(ids []int32) error {
	a.touched.Add(ids...)
	err := a.remember(ids)
	a.groups.clear(ids)
	return err
}

// remember notes what groups show, before they change.
func (a *updatingAggregate) remember(ids []int32) error {
	a.chosen = a.chosen[:0]
	for _, id := range ids {
		if a.held.Has(int(id)) && !a.isHidden(id) {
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
	a.before.AppendAll(&vector.Batch{Columns: a.finisher.columns, Len: len(ids)})
	return nil
}

func (a *updatingAggregate) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd {
		return nil
	}
	defer a.compact()
	return a.emitTouched(out)
}

func (a *updatingAggregate) isHidden(id int32) bool { return a.hidden != nil && a.hidden(id) }

func (a *updatingAggregate) emitTouched(out exec.Emitter) error {
	a.touched.SortIfDense()
	for ids := range slices.Chunk(a.touched.List, vector.BatchRows) {
		if err := a.emitChanges(ids, out); err != nil {
			return err
		}
	}
	if a.durable {
		a.unsaved.Add(a.touched.List...)
	}
	a.touched.Clear()
	a.before.Reset()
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
	a.compare(touched, live)
	defer a.results.Reset()
	return out.Emit(a.gatherChanges())
}

// compare lists the results that have changed, each new one right after the old. live is some of touched, in order.
func (a *updatingAggregate) compare(touched, live []int32) {
	a.olds, a.news, a.changed, a.order = a.olds[:0], a.news[:0], a.changed[:0], a.order[:0]
	row := 0
	for _, id := range touched {
		old, had := a.beforeRow.get(id)
		has := row < len(live) && live[row] == id
		same := had && has && vector.IdenticalRows(a.before.Columns, int(old), a.finisher.columns, row)
		if had {
			a.beforeRow.remove(id)
		}
		if had && !same {
			a.order, a.olds, a.changed = append(a.order, ^int32(len(a.olds))), append(a.olds, old), append(a.changed, id)
		}
		if has && !same {
			a.order, a.news, a.changed = append(a.order, int32(len(a.news))), append(a.news, int32(row)), append(a.changed, id)
		}
		row += int(vector.BoolWord(has))
	}
}

// gatherChanges retracts the olds, and adds the news.
func (a *updatingAggregate) gatherChanges() *vector.Batch {
	b, keys := a.changes, a.groups.keys()
	b.Len, b.Weights = len(a.changed), b.Weights[:0]
	for i := 0; len(a.olds) > 0 && i < b.Len; i++ {
		weight := int64(1)
		if a.order[i] < 0 {
			a.order[i], weight = int32(len(a.news))+^a.order[i], -1
		}
		b.Weights = append(b.Weights, weight)
	}
	for i, column := range b.Columns[:keys] {
		column.Gather(a.groups.key(i), a.changed)
	}
	for i, results := range a.results.Columns {
		results.Append(a.finisher.columns[i], a.news)
		results.Append(a.before.Columns[i], a.olds)
		b.Columns[keys+i].Gather(results, a.order)
	}
	return b
}

// show marks which of the groups have rows, and returns those of them that are not hidden.
func (a *updatingAggregate) show(ids []int32) ([]int32, error) {
	if err := a.groups.result(0, ids, &a.counts); err != nil {
		return nil, err
	}
	a.chosen = a.chosen[:0]
	for i, id := range ids {
		hasRows := a.counts.Words[i] != 0 || a.keyless
		if a.hold(id, hasRows); hasRows && !a.isHidden(id) {
			a.chosen = append(a.chosen, id)
		}
	}
	return a.chosen, nil
}

func (a *updatingAggregate) hold(id int32, held bool) {
	a.live += int(vector.BoolWord(held) - vector.BoolWord(a.held.Has(int(id))))
	if a.held.Remove(int(id)); held {
		a.held.Add(int(id))
	}
}

// compact drops empty groups, except those whose end the next save must record, and reports whether it did.
func (a *updatingAggregate) compact() bool {
	if !a.groups.wasteful(a.live + a.storedDead) {
		return false
	}
	var kept []int32
	for id := range a.groups.len() {
		if a.held.Has(id) || a.stored.Has(id) {
			kept = append(kept, int32(id))
		}
	}
	a.groups.retain(kept)
	a.held, a.stored = kit.Renumbered(a.held, kept).Members, kit.Renumbered(a.stored, kept).Members
	a.unsaved, a.beforeRow = kit.Renumbered(a.unsaved.Members, kept), nil
	a.storedDead = len(kept) - a.live
	return true
}

func (a *updatingAggregate) StateRows() int { return a.live }

func (a *updatingAggregate) Save(whole bool, write func(int, *vector.Batch) error) error {
	candidates := a.unsaved.List
	if whole {
		candidates, a.stored = vector.Identity(a.groups.len()), nil
	}
	var ids []int32
	for _, id := range candidates {
		if a.held.Has(int(id)) {
			a.stored.Add(int(id))
			ids = append(ids, id)
		} else if a.stored.Has(int(id)) {
			a.stored.Remove(int(id))
			ids = append(ids, id)
		}
	}
	a.unsaved.Clear()
	a.storedDead = 0
	return a.groups.exportAll(ids, func(b *vector.Batch) error { return write(0, b) })
}

func (a *updatingAggregate) Load(_ int, b *vector.Batch) error {
	ids := a.groups.replace(b)
	_, err := a.show(ids)
	for _, id := range ids {
		if a.stored.Remove(int(id)); a.held.Has(int(id)) {
			a.stored.Add(int(id))
		}
	}
	return err
}

func (a *updatingAggregate) Resume(int64) error {
	a.touched.Clear()
	a.compact()
	return nil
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
