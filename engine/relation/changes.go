package relation

import (
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// Net returns what the epochs later than after, and no later than through, took away and added in the end.
func (r *Relation) Net(after, through storage.Epoch) (retracted, added []Chunk, err error) {
	pieces, err := r.Log.Changes(after, through)
	if err != nil {
		return nil, nil, err
	}
	columns := vector.Positions(len(r.Kinds))
	if !slices.ContainsFunc(pieces, storage.Piece.MayRetract) {
		for _, piece := range pieces {
			added = append(added, r.plainChunk(piece, columns, Cut{}))
		}
		return nil, added, nil
	}
	sum := newTally(r.Kinds, nil)
	if err := sum.applyAll(r, pieces, 1); err != nil {
		return nil, nil, err
	}
	added = sum.chunks(columns) // which leaves out the rows that are counted less than once
	for id := range sum.counts {
		sum.counts[id] *= -1
	}
	return sum.chunks(columns), added, nil
}

// Contents returns all of the layer's rows.
func (l Layer) Contents() ([]Chunk, error) { return Scan(vector.Positions(len(l.Kinds)), nil, l) }
