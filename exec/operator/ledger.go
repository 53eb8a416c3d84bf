package operator

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/vector"
)

// A ledger is the sum of some changes: a weight for each row. It is saved as changes to those weights.
type ledger struct {
	rows    *keytable.Table
	weights []int64
	live    int // how many of them are not zero

	durable bool
	stored  []int64 // the weights that the saves add up to
	unsaved groupSet
	// storedDead is how many rows of no weight the last compaction had to keep for the next save.
	storedDead int

	ids    []int32
	result vector.Batch
}

func newLedger(env *Env, kinds []vector.Kind) ledger {
	return ledger{rows: keytable.NewExact(kinds), durable: env.Durable}
}

// enter adds changes, and returns the number of each one's row.
func (l *ledger) enter(b *vector.Batch) []int32 {
	l.ids = l.rows.Insert(b.Columns, b.Len, l.ids)
	l.weights, l.stored = lengthened(l.weights, l.rows.Len()), lengthened(l.stored, l.rows.Len())
	for row, id := range l.ids {
		l.set(id, l.weights[id]+b.Weight(row))
	}
	return l.ids
}

func (l *ledger) set(id int32, weight int64) {
	l.live += int(vector.BoolWord(weight != 0) - vector.BoolWord(l.weights[id] != 0))
	if l.weights[id] = weight; l.durable {
		l.unsaved.add(id)
	}
}

// pass hands on the given rows with the weights that weightOf gives them, unless that is zero.
func (l *ledger) pass(ids []int32, weightOf func(id int32) int64, take func(*vector.Batch) error) error {
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		l.ids = slices.DeleteFunc(append(l.ids[:0], chunk...), func(id int32) bool { return weightOf(id) == 0 })
		if len(l.ids) == 0 {
			continue
		}
		l.result.Gather(l.rows.Keys, l.ids)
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

// emit gives the rows, with their weights times sign.
func (l *ledger) emit(ids []int32, sign int64, out exec.Emitter) error {
	return l.pass(ids, func(id int32) int64 { return sign * l.weights[id] }, out.Emit)
}

// compact drops rows of no weight, if there are many, and reports whether it has renumbered the others.
func (l *ledger) compact() bool {
	if l.rows.Len() <= 2*(l.live+l.storedDead)+vector.BatchRows {
		return false
	}
	var kept []int32
	var weights, stored []int64
	for id, weight := range l.weights {
		if weight != 0 || l.stored[id] != 0 {
			kept, weights, stored = append(kept, int32(id)), append(weights, weight), append(stored, l.stored[id])
		}
	}
	l.rows.Retain(kept)
	l.weights, l.stored, l.unsaved, l.storedDead = weights, stored, renumbered(l.unsaved.members, kept), len(kept)-l.live
	return true
}

func (l *ledger) StateRows() int { return l.live }

func (l *ledger) Save(whole bool, write func(int, *vector.Batch) error) error {
	ids := l.unsaved.list
	if whole {
		ids = vector.Identity(l.rows.Len())
		clear(l.stored)
	}
	err := l.pass(ids, func(id int32) int64 { return l.weights[id] - l.stored[id] }, func(b *vector.Batch) error { return write(0, b) })
	for _, id := range ids {
		l.stored[id] = l.weights[id]
	}
	l.unsaved.clear()
	l.storedDead = 0
	return err
}

func (l *ledger) Load(_ int, b *vector.Batch) error {
	for _, id := range l.enter(b) {
		l.stored[id] = l.weights[id]
	}
	l.unsaved.clear()
	return nil
}
