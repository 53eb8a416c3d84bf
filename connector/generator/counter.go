package generator

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// NewCounter returns a source whose bigint columns count from 1, and whose timestamps say when each row was due.
func NewCounter(given spec.Spec) (exec.Source, error) {
	s := &source{Spec: given}
	if err := s.apply("rows", nil); err != nil {
		return nil, err
	}
	for _, column := range given.Columns {
		if kind := column.Type.Kind; kind != vector.Int8 && (!kind.IsTimestamp() || column.Type.Modified || s.rate == 0) {
			return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "a counter cannot fill column %q, of type %s", column.Name, column.Type).
				WithHint("It fills bigint and, with a rate, timestamp and timestamptz. Generate other columns from those.")
		}
	}
	s.newFiller = func([]int) func(*vector.Batch, int64, int64) { return s.count }
	return s, nil
}

func (s *source) count(b *vector.Batch, from, limit int64) {
	b.Len = int(limit - from)
	for _, column := range b.Columns {
		words := column.Resize(b.Len)
		for row := range words {
			if words[row] = from + int64(row) + 1; column.Kind != vector.Int8 {
				words[row] = s.timeIn(column.Kind, s.dueAt(from+int64(row)))
			}
		}
	}
}
