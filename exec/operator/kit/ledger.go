package kit

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/vector"
)

// A Ledger is the sum of some changes: a weight for each row. It is saved as changes to those weights.
type Ledger struct {
	Rows    *keytable.Table
	Weights []int64
	live    int // how many of them are not zero

	durable bool
	stored  []int64 // the weights that the saves add up to
	unsaved IDSet
	// storedDead is how many rows of no weight the last compaction had to keep for the next save.
	storedDead int

	ids    []int32
	result vector.Batch
}

// NewLedger returns an empty one.
func NewLedger(env *Env, kinds []vector.Kind) Ledger {
	return Ledger{Rows: keytable.NewExact(kinds), durable: env.Durable}
}

// Enter adds changes, and returns the number of each one's row.
func (l *Ledger) Enter(b *vector.Batch) []int32 {
	l.ids = l.Rows.Insert(b.Columns, b.Len, l.ids)
	l.Weights, l.stored = Lengthened(l.Weights, l.Rows.Len()), Lengthened(l.stored, l.Rows.Len())
	for row, id := range l.ids {
		l.Set(id, l.Weights[id]+b.Weight(row))
	}
	return l.ids
}

// Set gives a row a weight.
func (l *Ledger) Set(id int32, weight int64) {
	l.live += int(vector.BoolWord(weight != 0) - vector.BoolWord(l.Weights[id] != 0))
	if l.Weights[id] = weight; l.durable {
		l.unsaved.Add(id)
	}
}

// pass hands on the given rows with the weights that weightOf gives them, unless that is zero.
func (l *Ledger) pass(ids []int32, weightOf func(id int32) int64, take func(*vector.Batch) error) error {
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		l.ids = slices.DeleteFunc(append(l.ids[:0], chunk...), func(id int32) bool { return weightOf(id) == 0 })
		if len(l.ids) == 0 {
			continue
		}
		l.result.Gather(l.Rows.Keys, l.ids)
		for _, id := range l.ids {
			l.result.Weights = append(l.result.Weights, weightOf(id))
		}
		if !slices.ContainsFunc(l.result.Weights, func(w int64) bool { return w != 1 }) {
			l.result.Weights = l.result.Weights[:0]
		}
		if err := take(&l.result); err != nil {
			return err
		}
	}
	return nil
}

// Emit gives the rows, with their weights times sign.
func (l *Ledger) Emit(ids []int32, sign int64, out exec.Emitter) error {
	return l.pass(ids, func(id int32) int64 { return sign * l.Weights[id] }, out.Emit)
}

// Compact drops rows of no weight, if there are many, and reports whether it has renumbered the others.
func (l *Ledger) Compact() bool {
	if l.Rows.Len() <= 2*(l.live+l.storedDead)+vector.BatchRows {
		return false
	}
	var kept []int32
	var weights, stored []int64
	for id, weight := range l.Weights {
		if weight != 0 || l.stored[id] != 0 {
			kept, weights, stored = append(kept, int32(id)), append(weights, weight), append(stored, l.stored[id])
		}
	}
	l.Rows.Retain(kept)
	l.Weights, l.stored, l.unsaved, l.storedDead = weights, stored, Renumbered(l.unsaved.Members, kept), len(kept)-l.live
	return true
}

// StateRows counts the rows that have a weight.
func (l *Ledger) StateRows() int { return l.live }

// Save is that of exec.Stateful.
func (l *Ledger) Save(whole bool, write func(int, *vector.Batch) error) error {
	ids := l.unsaved.List
	if whole {
		ids = vector.Identity(l.Rows.Len())
		clear(l.stored)
	}
	err := l.pass(ids, func(id int32) int64 { return l.Weights[id] - l.stored[id] }, func(b *vector.Batch) error { return write(0, b) })
	for _, id := range ids {
		l.stored[id] = l.Weights[id]
	}
	l.unsaved.Clear()
	l.storedDead = 0
	return err
}

// Load is that of exec.Stateful.
func (l *Ledger) Load(_ int, b *vector.Batch) error {
	for _, id := range l.Enter(b) {
		l.stored[id] = l.Weights[id]
	}
	l.unsaved.Clear()
	return nil
}
