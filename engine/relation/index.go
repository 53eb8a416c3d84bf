package relation

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// An index orders the live rows of a tally by a key.
type index struct {
	key   []int
	rows  []*vector.Vector
	first vector.SortKey
	order vector.Order
	tree  *btree.BTreeG[entry]

	bound  []*vector.Vector // what the entry with boundID stands for, as a row of the relation
	prefix vector.Order     // of the columns that it has
}

type entry struct {
	short uint64
	id    int32
}

// boundID is lower than any row's, so a bound sorts before the rows that it equals.
const boundID = -1

func (t *tally) indexBy(key []int) *index {
	if i := slices.IndexFunc(t.indexes, func(x *index) bool { return slices.Equal(x.key, key) }); i >= 0 {
		return t.indexes[i]
	}
	keys := make([]vector.SortKey, len(key))
	for i, column := range key {
		keys[i].Column = column
	}
	x := &index{key: key, rows: t.table.Keys.Columns, first: keys[0], order: vector.NewOrder(keys, t.table.Keys.Kinds())}
	x.bound = make([]*vector.Vector, len(x.rows))
	x.tree = btree.NewBTreeGOptions(x.less, btree.Options{NoLocks: true})
	ids := t.liveIDs()
	x.order.Sort(x.rows, ids)
	for _, id := range ids {
		x.tree.Load(x.entryFor(id))
	}
	t.indexes = append(t.indexes, x)
	return x
}

func (x *index) entryFor(id int32) entry {
	return entry{x.first.Abbreviate(x.rows[x.first.Column], int(id)), id}
}

func (x *index) less(a, b entry) bool {
	switch {
	case a.short != b.short:
		return a.short < b.short
	case a.id == boundID:
		return x.prefix.Compare(x.bound, 0, x.rows, int(b.id)) <= 0
	case b.id == boundID:
		return x.prefix.Compare(x.rows, int(a.id), x.bound, 0) < 0
	}
	return cmp.Or(x.order.Compare(x.rows, int(a.id), x.rows, int(b.id)), cmp.Compare(a.id, b.id)) < 0
}

func (x *index) update(id int32, live bool) {
	if live {
		x.tree.Set(x.entryFor(id))
	} else {
		x.tree.Delete(x.entryFor(id))
	}
}

func (x *index) setBound(values []*vector.Vector) {
	x.prefix = x.order.Prefix(len(values))
	for i, value := range values {
		x.bound[x.key[i]] = value
	}
}

// search returns the rows in any of the ranges, in the tally's order.
func (x *index) search(ranges []plan.Range) []int32 {
	var ids []int32
	for _, r := range ranges {
		within := func(e entry) bool {
			if x.setBound(r.High); x.prefix.Compare(x.rows, int(e.id), x.bound, 0) > 0 { // the search for Low is over
				return false
			}
			ids = append(ids, e.id)
			return true
		}
		if x.setBound(r.Low); len(r.Low) == 0 {
			x.tree.Scan(within)
		} else {
			x.tree.Ascend(entry{x.first.Abbreviate(r.Low[0], 0), boundID}, within)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
