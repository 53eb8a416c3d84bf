package spill

import (
	"cmp"
	"context"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A merge rewrites levels as one. Only if they go back to the oldest can it tell which rows are dead.
type merge struct {
	space  *Space
	writer *storage.RunWriter
	reduce Reducer // nil if it cannot
	output *Sorter
}

func (m *merge) run(ctx context.Context, r *Reader) error {
	for high := int64(0); high != storage.LastPlace; {
		var portion *vector.Batch
		var err error
		copying := m.reduce == nil
		high, err = r.Portion(min(m.space.Portion()/2, 1<<20), func(b *vector.Batch) error {
			if portion == nil {
				portion = vector.NewBatch(b.Kinds())
			}
			portion.AppendAll(b)
			// One key may have more rows than memory holds.
			if copying = copying || int64(portion.Size()) > m.space.Pool.Limit()/8; !copying {
				return nil
			}
			defer portion.Reset()
			return m.writer.Write(portion, vector.Identity(portion.Len))
		})
		if err == nil && portion != nil && !copying {
			err = m.writeReduced(Unplaced(portion))
		}
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

func (m *merge) writeReduced(portion *vector.Batch) error {
	if err := m.reduce(portion, m.output.Add); err != nil {
		return err
	}
	sorted, err := m.output.Sorted()
	if err != nil {
		return err
	}
	return sorted.copyTo(m.writer)
}
