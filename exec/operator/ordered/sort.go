// Package ordered has the operators that need rows in order: sorting, top-N, OVER and MATCH_RECOGNIZE.
//
// A snapshot's sort once, at the end. A view's keep each partition ranked or, by event time, on a timeline that the
// watermark releases. Frames are computed by package frame, and patterns searched by package match.
package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A sort keeps its input, or with a Count, little more than that many rows.
type sort struct {
	*plan.Sort
	order vector.Order
	rows  *vector.Batch
	// trimmed says that the first Count rows are in order, so no row after the last of them can be wanted.
	trimmed  bool
	selected []int32
	result   vector.Batch
}

// NewSort returns the operator of an ORDER BY.
func NewSort(op *plan.Sort, input []vector.Kind) exec.Operator {
	return &sort{Sort: op, order: vector.NewOrder(op.Keys, input), rows: vector.NewBatch(input)}
}

func (s *sort) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	if s.Count == 0 {
		return exec.ErrSatisfied
	}
	s.rows.Append(b, s.contenders(b))
	if s.Count != plan.None && int64(s.rows.Len-vector.BatchRows)/2 >= s.Count {
		best := vector.NewBatch(s.rows.Kinds())
		best.Append(s.rows, s.sorted())
		s.rows, s.trimmed = best, true
	}
	return nil
}

// contenders returns the rows of b that may be among the first Count.
func (s *sort) contenders(b *vector.Batch) []int32 {
	if !s.trimmed || len(s.Keys) == 0 {
		return vector.Identity(b.Len)
	}
	key, last := s.Keys[0], int(s.Count-1)
	column, bar := b.Columns[key.Column], key.Abbreviate(s.rows.Columns[key.Column], last)
	s.selected = s.selected[:0]
	for row := range b.Len {
		short := key.Abbreviate(column, row)
		if short < bar || short == bar && s.order.Compare(b.Columns, row, s.rows.Columns, last) < 0 {
			s.selected = append(s.selected, int32(row))
		}
	}
	return s.selected
}

func (s *sort) sorted() []int32 {
	rows := slices.Clone(vector.Identity(s.rows.Len))
	s.order.Sort(s.rows.Columns, rows)
	if s.Count != plan.None && int64(len(rows)) > s.Count {
		return rows[:s.Count]
	}
	return rows
}

func (s *sort) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.Ended && !s.Stepwise || s.rows.Len == 0 {
		return nil
	}
	for rows := range slices.Chunk(s.sorted(), vector.BatchRows) {
		s.result.Gather(s.rows, rows)
		if err := out.Emit(&s.result); err != nil {
			return err
		}
	}
	s.rows, s.trimmed = vector.NewBatch(s.rows.Kinds()), false
	return nil
}

func (*sort) CanDrain() bool { return true }

func (s *sort) Drain(write func(input int, b *vector.Batch) error) error {
	return kit.DrainRows(s.rows, write)
}
