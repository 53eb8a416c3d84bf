package join

import (
	"iter"
	"slices"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A saveLedger knows what the earlier saves hold of one input of a join.
//
// Saved rows are picked rows whose weights add up. Tallies are not saved, but counted again by Resume.
type saveLedger struct {
	// Netted rows change in place.
	weights []int64
	changed kit.IDSet
	// Others never change, so it is enough to know how many there were, and which of those since were loaded.
	rows   int
	loaded vector.Bitmap
}

// unsaved yields the rows that may differ from what was saved, a batch's worth at a time.
func (l *saveLedger) unsaved(rows *chainedRows, whole bool) iter.Seq[[]int32] {
	switch {
	case whole:
		return vector.Ranges(rows.len())
	case rows.netted:
		return slices.Chunk(l.changed.List, vector.BatchRows)
	}
	return func(yield func([]int32) bool) {
		for ids := range vector.Ranges(rows.len() - l.rows) {
			for i := range ids {
				ids[i] += int32(l.rows)
			}
			if !yield(ids) {
				return
			}
		}
	}
}

func (l *saveLedger) weight(id int32) int64 {
	if len(l.weights) == 0 {
		return 0
	}
	return l.weights[id]
}

// catchUp records that all the rows are saved.
func (l *saveLedger) catchUp(rows *chainedRows) {
	for _, id := range l.changed.List {
		l.weights[id] = rows.weights[id]
	}
	l.changed.Clear()
	l.rows, l.loaded = rows.len(), nil
}

// A joinReader reads back some stored rows of one input.
type joinReader struct {
	in   *joinInput
	keys *keytable.Table

	ids, keyIDs        []int32
	weights            []int64
	rows, keyRows, all vector.Batch
}

// choose keeps the rows that weigh says to keep, with the weights that it gives. It reports whether there are any.
func (r *joinReader) choose(ids []int32, weigh func(id int32) (weight int64, keep bool)) bool {
	r.ids, r.weights = r.ids[:0], r.weights[:0]
	for _, id := range ids {
		if weight, keep := weigh(id); keep {
			r.ids, r.weights = append(r.ids, id), append(r.weights, weight)
		}
	}
	return len(r.ids) > 0
}

func (r *joinReader) numbered() *vector.Batch {
	if r.rows.Columns == nil {
		r.rows = *vector.NewBatch(r.in.kinds)
	}
	for c, column := range r.rows.Columns {
		r.in.rows.gather(column, c, r.ids)
	}
	r.rows.Len, r.rows.Weights = len(r.ids), unlessAllOne(r.weights)
	return &r.rows
}

func (r *joinReader) picked() *vector.Batch {
	rows := r.numbered()
	r.keyIDs = r.keyIDs[:0]
	for _, key := range keyNumbers(rows) {
		r.keyIDs = append(r.keyIDs, int32(key))
	}
	r.keyRows.Gather(r.keys.Keys, r.keyIDs)
	picked := kit.Widened(&r.all, &r.keyRows, rows.Columns[:len(rows.Columns)-1]...)
	picked.Weights = rows.Weights
	return picked
}

func (j *symmetricJoin) StateRows() int {
	return j.inputs[leftInput].rows.live + j.inputs[rightInput].rows.live
}

func (j *symmetricJoin) Save(whole bool, write func(int, *vector.Batch) error) error {
	for input := range j.inputs {
		reader, rows, ledger := joinReader{in: &j.inputs[input], keys: j.keys}, &j.inputs[input].rows, &j.ledgers[input]
		change := func(id int32) (int64, bool) {
			weight := rows.weight(id)
			if !whole {
				weight -= ledger.weight(id)
			}
			return weight, weight != 0 && (whole || !ledger.loaded.Has(int(id)))
		}
		for ids := range ledger.unsaved(rows, whole) {
			if !reader.choose(ids, change) {
				continue
			}
			if err := write(input, reader.picked()); err != nil {
				return err
			}
		}
		ledger.catchUp(rows)
	}
	j.compact()
	return nil
}

func (j *symmetricJoin) Load(input int, b *vector.Batch) error {
	ids, ledger := j.store(input, j.number(b, true)), &j.ledgers[input]
	if t := j.tallies[input]; t != nil {
		t.touched.Add(ids...)
	}
	for row, id := range ids {
		if !j.inputs[input].rows.netted {
			ledger.loaded.Add(int(id))
		} else if j.env.Durable {
			ledger.weights[id] += b.Weight(row)
		}
	}
	return nil
}

// Resume tallies the loaded rows in silence: they, and the failures of their pairs, were given before the save.
func (j *symmetricJoin) Resume(int64) error {
	defer j.muteFailures()()
	ignore := func(*pairs) error { return nil }
	for input, t := range j.tallies {
		if t == nil {
			continue
		}
		reader, rows := joinReader{in: &j.inputs[input]}, &j.inputs[input].rows
		for ids := range slices.Chunk(t.touched.List, vector.BatchRows) {
			if !reader.choose(ids, func(id int32) (int64, bool) { return rows.weight(id), rows.weight(id) != 0 }) {
				continue
			}
			if err := j.matchAndTally(input, reader.numbered(), reader.ids, nil, ignore); err != nil {
				return err
			}
		}
	}
	defer j.compact()
	return j.settle(ignore)
}

// muteFailures discards the condition's failures until restore is called.
func (j *joiner) muteFailures() (restore func()) {
	if j.condition == nil {
		return func() {}
	}
	return j.condition.Mute()
}

// compact drops dead rows and their keys, once they are so many that it repays its cost. It runs between epochs.
func (j *symmetricJoin) compact() {
	stored, needed := 0, j.StateRows()
	for input := range j.inputs {
		stored, needed = stored+j.inputs[input].rows.len(), needed+len(j.ledgers[input].changed.List)
	}
	if j.Mode != plan.Retracting || stored <= 2*needed+vector.BatchRows {
		return
	}
	keys := j.keys
	j.keys = keytable.New(keys.Keys.Kinds())
	j.rebuild(leftInput, keys)
	j.rebuild(rightInput, keys)
}

// rebuild stores afresh the rows that are live, or whose end the next save must record.
func (j *symmetricJoin) rebuild(input int, oldKeys *keytable.Table) {
	old, oldTally, oldLedger := j.inputs[input], j.tallies[input], j.ledgers[input]
	j.forget(input)
	reader, tally, ledger := joinReader{in: &old, keys: oldKeys}, j.tallies[input], &j.ledgers[input]
	needed := func(id int32) (int64, bool) {
		return old.rows.weight(id), old.rows.weight(id) != 0 || oldLedger.weight(id) != 0
	}
	for ids := range vector.Ranges(old.rows.len()) {
		if !reader.choose(ids, needed) {
			continue
		}
		for i, id := range j.store(input, j.number(reader.picked(), true)) {
			was := reader.ids[i]
			if tally != nil {
				tally.matches[id], tally.shown[id] = oldTally.matches[was], oldTally.shown[was]
			}
			if j.env.Durable {
				ledger.weights[id] = oldLedger.weights[was]
			}
			if oldLedger.changed.Members.Has(int(was)) {
				ledger.changed.Add(id)
			}
		}
	}
}
