package kit

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// Stateless is embedded in operators that emit only when pushed.
type Stateless struct{}

// Advance has nothing to emit.
func (Stateless) Advance(exec.Progress, exec.Emitter) error { return nil }

// IsWeightless spares the operator being measured.
func (Stateless) IsWeightless() {}

// Widened returns b's rows with more columns, reusing the memory of into.
func Widened(into, b *vector.Batch, added ...*vector.Vector) *vector.Batch {
	*into = b.With(append(append(into.Columns[:0], b.Columns...), added...))
	return into
}

// EmitFull emits and empties a batch under construction once it is large enough.
func EmitFull(b *vector.Batch, out exec.Emitter) error {
	if b.HasRoomFor(1) {
		return nil
	}
	return EmitRest(b, out)
}

// EmitRest emits and empties a batch under construction.
func EmitRest(b *vector.Batch, out exec.Emitter) error {
	err := out.Emit(b)
	b.Reset()
	return err
}

var noRows vector.Batch

// Interruption returns the error of a cancelled query. Long work that emits nothing must ask for it.
func Interruption(out exec.Emitter) error { return out.Emit(&noRows) }

// AppendCopies lists a row once for each time that it is added, for operators that know no weights.
func AppendCopies(rows []int32, b *vector.Batch, row int) []int32 {
	for range b.Weight(row) {
		rows = append(rows, int32(row))
	}
	return rows
}

// AppendWindow adds a row to the columns window_start, window_end and window_time.
func AppendWindow(columns []*vector.Vector, start, end int64) {
	columns[0].AppendWord(start)
	columns[1].AppendWord(end)
	columns[2].AppendWord(end - 1)
}

// DrainRows passes on all the rows of a snapshot's operator, a batch at a time.
func DrainRows(all *vector.Batch, write func(input int, b *vector.Batch) error) error {
	var some vector.Batch
	for rows := range vector.Ranges(all.Len) {
		some.Gather(all, rows)
		if err := write(0, &some); err != nil {
			return err
		}
	}
	return nil
}
