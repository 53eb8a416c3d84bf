package frame

import "github.com/streamsql/streamsql/vector"

// A Summary stands for consecutive rows of a partition, in ranks and running aggregates. It is immutable.
// The zero Summary is of no rows. One that has only Rows serves unless the Reach is Summarized.
type Summary struct {
	Rows   int64
	groups int64              // of peers, that start in those rows
	states [][]*vector.Vector // for each call that is a running aggregate
	row    int32              // of the states
}

// state returns a call's state as one row, or nil. It reuses the memory of into.
func (s *Summary) state(call int, into *vector.Batch) []*vector.Vector {
	if s.Rows == 0 || s.states == nil {
		return nil
	}
	into.Gather(&vector.Batch{Columns: s.states[call]}, []int32{s.row})
	return into.Columns
}

// Size is the memory that the aggregates' states take, in bytes.
func (s *Summary) Size() (size int) {
	for _, state := range s.states {
		size += (&vector.Batch{Columns: state}).Size()
	}
	return size
}

// Extend returns a summary that also has the rows from first on.
// Unless they start their partition, first is 1 and the row before them is given too.
func (e *Evaluator) Extend(summary Summary, rows *vector.Batch, first int) Summary {
	next := Summary{Rows: summary.Rows + int64(rows.Len-first), groups: summary.groups, states: make([][]*vector.Vector, len(e.sliders))}
	for row := first; row < rows.Len; row++ {
		next.groups += vector.BoolWord(row == 0 || e.startsGroup(rows, row))
	}
	for call, s := range e.sliders {
		if s != nil && s.running {
			s.rows = rows
			group := s.open(lane{}, summary.state(call, &s.omitted))
			s.change(group, int32(first), int32(rows.Len), 1)
			next.states[call] = s.export(group)
			s.reset()
		}
	}
	return next
}
