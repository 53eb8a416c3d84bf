package frame

import (
	"github.com/streamsql/streamsql/vector"
)

// Totals is a Summary for each of many numbered partitions, held as columns and extended in place.
type Totals struct {
	peers        vector.Order
	countsGroups bool
	sliders      []*slider // for each call that is a running aggregate
	rows, groups []int64

	exported *vector.Batch      // the counts of rows and groups, and then the states
	states   [][]*vector.Vector // its columns, by call
}

// NewTotals returns the totals of no partition.
func (e *Evaluator) NewTotals() *Totals {
	t := &Totals{
		peers: e.peers, exported: vector.NewBatch([]vector.Kind{vector.Int8, vector.Int8}),
		sliders: make([]*slider, len(e.sliders)), states: make([][]*vector.Vector, len(e.sliders)),
	}
	for i, s := range e.sliders {
		t.countsGroups = t.countsGroups || scopeOf(&e.op.Calls[i]) == earlierGroups
		if s != nil && s.running {
			t.sliders[i], t.states[i] = newSlider(s.call), vector.NewBatch(s.stateKinds).Columns
			t.exported.Columns = append(t.exported.Columns, t.states[i]...)
		}
	}
	return t
}

// Cover makes room for n partitions.
func (t *Totals) Cover(n int) {
	added := n - len(t.rows)
	if added <= 0 {
		return
	}
	t.rows, t.groups = append(t.rows, make([]int64, added)...), append(t.groups, make([]int64, added)...)
	for _, s := range t.sliders {
		if s != nil {
			s.accumulator.Resize(n)
		}
	}
}

// Add takes in consecutive rows of a partition: those of ids from first on. It borrows rows until Flush.
func (t *Totals) Add(partition int32, rows *vector.Batch, ids []int32, first int) {
	t.rows[partition] += int64(len(ids) - first)
	for i := first; t.countsGroups && i < len(ids); i++ {
		t.groups[partition] += vector.BoolWord(i == 0 || t.peers.Compare(rows.Columns, int(ids[i-1]), rows.Columns, int(ids[i])) != 0)
	}
	for _, s := range t.sliders {
		if s == nil {
			continue
		}
		s.rows = rows
		for _, id := range ids[first:] {
			s.change(partition, id, id+1, 1)
		}
	}
}

// Flush follows the last Add.
func (t *Totals) Flush() {
	for _, s := range t.sliders {
		if s != nil {
			s.flush()
		}
	}
}

// Export returns a row for each of some partitions. It lasts until the next call.
func (t *Totals) Export(partitions []int32) *vector.Batch {
	t.exported.Len = len(partitions)
	rows, groups := t.exported.Columns[0].Resize(len(partitions)), t.exported.Columns[1].Resize(len(partitions))
	for i, partition := range partitions {
		rows[i], groups[i] = t.rows[partition], t.groups[partition]
	}
	for i, s := range t.sliders {
		if s != nil {
			s.accumulator.Export(partitions, t.states[i])
		}
	}
	return t.exported
}

// Exported returns a row of the last Export as a Summary, which lasts as long.
func (t *Totals) Exported(row int) Summary {
	return Summary{Rows: t.exported.Columns[0].Words[row], groups: t.exported.Columns[1].Words[row], states: t.states, row: int32(row)}
}

// Replace is the inverse of Export, for partitions that all differ.
func (t *Totals) Replace(partitions []int32, columns []*vector.Vector) {
	for i, partition := range partitions {
		t.rows[partition], t.groups[partition] = columns[0].Words[i], columns[1].Words[i]
	}
	columns = columns[2:]
	for _, s := range t.sliders {
		if s != nil {
			s.accumulator.Clear(partitions)
			s.accumulator.Combine(partitions, columns[:len(s.stateKinds)])
			columns = columns[len(s.stateKinds):]
		}
	}
}
