package spill

import (
	"cmp"
	"context"
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A merge rewrites levels as one.
type merge struct {
	reduce   Reducer // nil if it cannot tell which rows are dead
	thorough bool    // even a row that is alone at its place may be

	folder
	space  *Space
	writer *storage.RunWriter
	output *Sorter

	portion       *vector.Batch
	alone, shared []int32
	repeated      vector.Batch
}

func (m *merge) run(ctx context.Context, r *Reader) error {
	for high := int64(0); high != storage.LastPlace; {
		var err error
		copying := m.reduce == nil
		high, err = r.Portion(min(m.space.Portion()/2, 1<<20), func(b *vector.Batch) error {
			rows := m.fold(b, vector.Identity(b.Len))
			if copying {
				return m.writer.Write(b, rows)
			}
			if m.portion == nil {
				m.portion = vector.NewBatch(b.Kinds())
			}
			m.portion.Append(b, rows)
			// One key may have more rows than memory holds.
			if copying = int64(m.portion.Size()) > m.space.Pool.Limit()/8; !copying {
				return nil
			}
			defer m.portion.Reset()
			return m.writer.Write(m.portion, vector.Identity(m.portion.Len))
		})
		if err == nil && m.portion != nil {
			err = m.writeReduced()
		}
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// writeReduced empties the portion.
func (m *merge) writeReduced() error {
	defer m.portion.Reset()
	places := storage.Places(m.portion)
	m.alone, m.shared = m.alone[:0], m.shared[:0]
	for row, place := range places {
		if m.thorough || row > 0 && places[row-1] == place || row+1 < len(places) && places[row+1] == place {
			m.shared = append(m.shared, int32(row))
		} else {
			m.alone = append(m.alone, int32(row))
		}
	}
	if len(m.shared) > 0 {
		m.repeated.Gather(m.portion, m.shared)
		if err := m.reduce(Unplaced(&m.repeated), m.output.Add); err != nil {
			return err
		}
	}
	reduced, err := m.output.Sorted()
	if err != nil {
		return err
	}
	for alone := m.alone; ; {
		next, found, err := reduced.Peek()
		if !found {
			return cmp.Or(err, m.writer.Write(m.portion, alone))
		}
		before, _ := slices.BinarySearchFunc(alone, next, func(row int32, next int64) int { return cmp.Compare(places[row], next) })
		if err := m.writer.Write(m.portion, alone[:before]); err != nil {
			return err
		}
		high := int64(storage.LastPlace)
		if alone = alone[before:]; len(alone) > 0 {
			high = places[alone[0]]
		}
		if err := reduced.copyThrough(high, m.writer); err != nil {
			return err
		}
	}
}
