package relation

import (
	"slices"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A tally sums the weights of rows, by a key or, if that is nil, by the whole row.
type tally struct {
	key      []int
	epoch    storage.Epoch
	table    *keytable.Table
	counts   []int64
	live     int // how many counts are not zero
	indexes  []*index
	measured int // its size when the relation's gauge last saw it

	columns []*vector.Vector
	ids     []int32
}

func newTally(kinds []vector.Kind, key []int) *tally {
	if key == nil {
		return &tally{table: keytable.NewExact(kinds)}
	}
	keyKinds := make([]vector.Kind, len(key))
	for i, column := range key {
		keyKinds[i] = kinds[column]
	}
	return &tally{key: key, table: keytable.New(keyKinds)}
}

func (t *tally) keysOf(b *vector.Batch) []*vector.Vector {
	if t.key == nil {
		return b.Columns
	}
	t.columns = b.Pick(t.key, t.columns)
	return t.columns
}

func (t *tally) follow(r *Relation, epoch storage.Epoch) error {
	if epoch <= t.epoch {
		return nil
	}
	pieces, err := r.Log.Between(t.epoch, epoch)
	if err != nil {
		return err
	}
	t.epoch = epoch
	return t.applyAll(r, pieces, 1)
}

func (t *tally) applyAll(r *Relation, pieces []storage.Piece, sign int64) error {
	for _, piece := range pieces {
		b, err := r.Fit(piece.Read())
		if err != nil {
			return err
		}
		t.apply(b, sign)
	}
	return nil
}

func (t *tally) apply(b *vector.Batch, sign int64) {
	t.ids = t.table.Insert(t.keysOf(b), b.Len, t.ids)
	t.counts = append(t.counts, make([]int64, t.table.Len()-len(t.counts))...)
	for row, id := range t.ids {
		before := t.counts[id]
		t.counts[id] += sign * b.Weight(row)
		if (before == 0) == (t.counts[id] == 0) {
			continue
		}
		t.live += 2*int(vector.BoolWord(before == 0)) - 1
		for _, x := range t.indexes {
			x.update(id, before == 0)
		}
	}
	if t.table.Len() > 2*t.live+vector.BatchRows {
		t.compact()
	}
}

func (t *tally) liveIDs() []int32 {
	ids := make([]int32, 0, t.live)
	for id, count := range t.counts {
		if count != 0 {
			ids = append(ids, int32(id))
		}
	}
	return ids
}

func (t *tally) compact() {
	t.table.Retain(t.liveIDs())
	t.counts = slices.DeleteFunc(t.counts, func(count int64) bool { return count == 0 })
	t.indexes = nil
}

func (t *tally) count(b *vector.Batch, totals []int64) {
	t.ids = t.table.Find(t.keysOf(b), b.Len, t.ids)
	for row, id := range t.ids {
		if id != keytable.Absent {
			totals[row] += t.counts[id]
		}
	}
}

// weighted returns the given rows with their counts. They last until the tally changes.
func (t *tally) weighted(ids []int32) *vector.Batch {
	b := new(vector.Batch)
	b.Gather(t.table.Keys, ids)
	for _, id := range ids {
		b.Weights = append(b.Weights, t.counts[id])
	}
	return b
}

// chunks returns some columns of every row, as often as it is counted. Later changes do not affect them.
func (t *tally) chunks(columns []int) []Chunk { return t.chunksOf(t.liveIDs(), columns) }

func (t *tally) chunksOf(ids []int32, columns []int) []Chunk {
	if len(ids) <= fewRows {
		copied := t.narrowed(repeated(ids, t.counts), columns)
		return []Chunk{{copied.Len, func() (*vector.Batch, error) { return copied, nil }}}
	}
	// The table only appends, so its words and text can be shared. Its last word of NULL bits cannot.
	frozen := new(vector.Batch)
	for _, column := range t.table.Keys.Pick(columns, nil) {
		v := *column
		v.Nulls = slices.Clone(v.Nulls)
		frozen.Columns = append(frozen.Columns, &v)
	}
	var chunks []Chunk
	for rows := range slices.Chunk(repeated(ids, t.counts), vector.BatchRows) {
		chunks = append(chunks, Chunk{len(rows), func() (*vector.Batch, error) {
			b := new(vector.Batch)
			b.Gather(frozen, rows)
			return b, nil
		}})
	}
	return chunks
}

// narrowed returns some columns of the given rows.
func (t *tally) narrowed(ids []int32, columns []int) *vector.Batch {
	// A read by key would spend much of its time allocating these one by one.
	b, vectors := &vector.Batch{Columns: make([]*vector.Vector, len(columns)), Len: len(ids)}, make([]vector.Vector, len(columns))
	words := make([]int64, len(ids)*len(columns))
	for i, column := range columns {
		b.Columns[i], vectors[i].Words = &vectors[i], words[i*len(ids):][:0:len(ids)]
		vectors[i].Gather(t.table.Keys.Columns[column], ids)
	}
	return b
}

func (t *tally) negate() error {
	for id := range t.counts {
		t.counts[id] *= -1
	}
	return nil
}

// fewRows are copied at once, which is cheaper than sharing them.
const fewRows = vector.BatchRows

// repeated lists each row as many times as it is counted.
func repeated(rows []int32, counts []int64) []int32 {
	if !slices.ContainsFunc(rows, func(row int32) bool { return counts[row] != 1 }) {
		return rows
	}
	var all []int32
	for _, row := range rows {
		for range counts[row] {
			all = append(all, row)
		}
	}
	return all
}
