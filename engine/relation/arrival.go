package relation

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// Stamp returns b with the columns that stamps asks for. Its rows arrived one after another, after so many others,
// and fillClocks says when.
func Stamp(b *vector.Batch, stamps plan.Stamps, preceding int64, fillClocks func([]int64) error) (_ *vector.Batch, err error) {
	if stamps == (plan.Stamps{}) {
		return b, nil
	}
	stamped := b.With(slices.Clip(b.Columns))
	if stamps.Proctime {
		clocks := &vector.Vector{Kind: vector.TimestampTZ, Words: make([]int64, b.Len)}
		stamped.Columns, err = append(stamped.Columns, clocks), fillClocks(clocks.Words)
	}
	if stamps.Arrival {
		numbers := &vector.Vector{Kind: vector.Int8, Words: make([]int64, b.Len)}
		for row := range numbers.Words {
			numbers.Words[row] = preceding + int64(row)
		}
		stamped.Columns = append(stamped.Columns, numbers)
	}
	return &stamped, err
}

// AllAt returns a fillClocks for rows that came together.
func AllAt(clock int64) func([]int64) error {
	return func(clocks []int64) error {
		for row := range clocks {
			clocks[row] = clock
		}
		return nil
	}
}

// ReadScanned returns what a scan reads of a piece of the log.
func (r *Relation) ReadScanned(piece storage.Piece, scan *plan.Scan) (*vector.Batch, error) {
	b, err := r.ReadPiece(piece, scan.Columns)
	if err != nil {
		return nil, err
	}
	return Stamp(b, scan.Stamps, piece.Preceding(), piece.FillClocks)
}

// ScanStamped is Scan for a stream whose rows are stamped. Those of own, which are not committed, come last, at now.
func ScanStamped(scan *plan.Scan, committed, own Layer, now int64) (chunks []Chunk, err error) {
	const afterCommitted = 1 << 62
	for _, layer := range []Layer{committed, own} {
		if layer.Relation == nil {
			continue
		}
		pieces, cut, err := layer.retained()
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			chunks = append(chunks, cut.Chunk(piece, func() (*vector.Batch, error) {
				if layer == committed {
					return layer.ReadScanned(piece, scan)
				}
				b, err := layer.ReadPiece(piece, scan.Columns)
				if err != nil {
					return nil, err
				}
				return Stamp(b, scan.Stamps, afterCommitted+piece.Preceding(), AllAt(now))
			}))
		}
	}
	return chunks, nil
}
