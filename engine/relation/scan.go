package relation

import (
	"errors"
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A Chunk is about Len rows that any goroutine may read. They may not be changed.
type Chunk struct {
	Len  int
	Read func() (*vector.Batch, error)
}

// A Layer is a relation as of an epoch. A transaction reads its own writes as a layer over the committed rows.
type Layer struct {
	*Relation
	Epoch storage.Epoch
}

// Scan returns some columns of the rows that layers add up to, with no weights.
// With a lookup, it may leave out the rows that are not in its ranges.
func Scan(columns []int, lookup *plan.Lookup, layers ...Layer) ([]Chunk, error) {
	if len(layers) > 0 && layers[0].retention.revised {
		return scanRevised(columns, lookup, layers)
	}
	return scanLayers(columns, lookup, layers)
}

func scanLayers(columns []int, lookup *plan.Lookup, layers []Layer) ([]Chunk, error) {
	if lookup == nil || len(layers) == 0 || layers[0].retention.length > 0 { // an index would hold on to expired rows
		if chunks, plain, err := scanLogs(columns, layers); plain || err != nil {
			return chunks, err
		}
	}
	if chunks, large, err := scanLarge(columns, lookup, layers); large {
		return chunks, err
	}
	if len(layers) == 1 {
		if chunks, current, err := layers[0].scanTally(columns, lookup); current || err != nil {
			return chunks, err
		}
	}
	sum := newTally(layers[0].Kinds, nil)
	for _, layer := range layers {
		if err := layer.addTo(sum, lookup); err != nil {
			return nil, err
		}
	}
	return sum.chunks(columns), nil
}

// scanLarge reads layers from disk, if any is large. A lookup helps only if it is of whole keys.
func scanLarge(columns []int, lookup *plan.Lookup, layers []Layer) (chunks []Chunk, large bool, err error) {
	if lookup != nil && slices.ContainsFunc(layers, func(l Layer) bool { return l.usesFiling(lookup.Key) }) {
		if sought, whole := soughtRows(lookup, layers[0].Kinds); whole {
			if chunks, err = findFiled(columns, lookup.Key, sought, layers); !errors.Is(err, errTooMany) {
				return chunks, true, err
			}
		}
	}
	if !slices.ContainsFunc(layers, Layer.isTooLarge) {
		return nil, false, nil
	}
	chunks, plain, err := scanLogs(columns, layers)
	if !plain && err == nil {
		chunks, err = scanFiled(columns, layers)
	}
	return chunks, true, err
}

// Find returns, whole, at least the rows that agree in the key's columns with any of the chosen rows of b.
func Find(key []int, b *vector.Batch, rows []int32, layers []Layer) ([]Chunk, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	lookup := &plan.Lookup{Key: key, Ranges: make([]plan.Range, len(rows))}
	for i := range rows {
		values := make([]*vector.Vector, len(key))
		for j, column := range key {
			values[j] = new(vector.Vector)
			values[j].Gather(b.Columns[column], rows[i:i+1])
		}
		lookup.Ranges[i] = plan.Range{Low: values, High: values}
	}
	return Scan(vector.Positions(len(b.Columns)), lookup, layers...)
}

// scanLogs reads the logs themselves, if they are plain: if nothing in them is retracted.
func scanLogs(columns []int, layers []Layer) (chunks []Chunk, plain bool, err error) {
	for _, layer := range layers {
		pieces, cut, err := layer.retained()
		if err != nil {
			return nil, false, err
		}
		for _, piece := range pieces {
			if piece.MayRetract() {
				return nil, false, nil
			}
			chunks = append(chunks, layer.plainChunk(piece, columns, cut))
		}
	}
	return chunks, true, nil
}

// plainChunk reads a piece that retracts nothing.
func (r *Relation) plainChunk(piece storage.Piece, columns []int, cut Cut) Chunk {
	weighted := cut.Chunk(piece, func() (*vector.Batch, error) { return r.ReadPiece(piece, columns) })
	return Chunk{piece.Len(), func() (*vector.Batch, error) {
		b, err := weighted.Read()
		if err != nil || len(b.Weights) == 0 {
			return b, err
		}
		return b.Flattened(), nil
	}}
}

// ReadPiece returns some columns of a piece of the log.
func (r *Relation) ReadPiece(piece storage.Piece, columns []int) (*vector.Batch, error) {
	b, err := r.Fit(piece.ReadColumns(columns))
	if err != nil {
		return nil, err
	}
	narrowed := b.With(b.Pick(columns, nil))
	return &narrowed, nil
}

// scanTally reads the tally, if it is current: if it has taken in nothing later than the layer's epoch.
func (l Layer) scanTally(columns []int, lookup *plan.Lookup) (chunks []Chunk, current bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t, later, err := l.tallyAndLater()
	if err != nil || len(later) > 0 {
		return nil, false, err
	}
	return t.chunksOf(t.matching(lookup), columns), true, nil
}

func (l Layer) addTo(sum *tally, lookup *plan.Lookup) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	t, later, err := l.tallyAndLater()
	if err != nil {
		return err
	}
	rows := t.weighted(t.matching(lookup))
	sum.apply(rows, 1)
	// Only a transaction's own layer retracts. If another has changed the row too, it would show twice.
	if slices.ContainsFunc(rows.Weights, func(weight int64) bool { return weight < 0 }) {
		totals := make([]int64, rows.Len)
		if sum.count(rows, totals); slices.Min(totals) < 0 {
			return ErrConflict
		}
	}
	return sum.applyAll(l.Relation, later, -1)
}

// tallyAndLater returns the tally of whole rows, and the changes in it that are later than the layer's epoch.
func (l Layer) tallyAndLater() (t *tally, later []storage.Piece, err error) {
	if t, err = l.tallyOf(nil, l.Epoch); err == nil && t.epoch > l.Epoch {
		later, err = l.Log.Between(l.Epoch, t.epoch)
	}
	return t, later, err
}

func (t *tally) matching(lookup *plan.Lookup) []int32 {
	if lookup == nil {
		return t.liveIDs()
	}
	return t.indexBy(lookup.Key).search(lookup.Ranges)
}
