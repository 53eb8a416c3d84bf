package relation

import (
	"context"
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
	if r.space != nil && bytesIn(pieces) > r.space.Pool.Limit()/8 {
		return r.netOnDisk(pieces, columns)
	}
	sum := newTally(r.Kinds, nil)
	if err := sum.applyAll(r, pieces, 1); err != nil {
		return nil, nil, err
	}
	added = sum.chunks(columns) // which leaves out the rows that are counted less than once
	err = sum.negate()
	return sum.chunks(columns), added, err
}

func (r *Relation) netOnDisk(pieces []storage.Piece, columns []int) (retracted, added []Chunk, err error) {
	runs, err := r.sortFor(context.Background(), r.newLedger(columns, nil), pieces, 1)
	return r.sumChunks(runs, columns, (*tally).negate), r.sumChunks(runs, columns, func(*tally) error { return nil }), err
}

// bytesIn is about how much memory a tally of some pieces would take.
func bytesIn(pieces []storage.Piece) (bytes int64) {
	for _, piece := range pieces {
		bytes += tallyBytes(int64(piece.Len()), piece.Bytes())
	}
	return bytes
}

// Contents returns all of the layer's rows.
func (l Layer) Contents() ([]Chunk, error) { return Scan(vector.Positions(len(l.Kinds)), nil, l) }
