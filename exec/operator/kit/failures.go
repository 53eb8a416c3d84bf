package kit

import (
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// FailureKinds are the columns of a failure: its SQLSTATE, its message and the row that caused it.
var FailureKinds = []vector.Kind{vector.Text, vector.Text, vector.Text}

// Failures collects errors as weighted rows. Retracting the row that caused one retracts it.
type Failures struct {
	mu   sync.Mutex
	rows *vector.Batch
}

// Add records an error, with the row that caused it if there is one.
func (f *Failures) Add(err *sqlerr.Error, row string, weight int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.rows == nil {
		f.rows = vector.NewBatch(FailureKinds)
	}
	for i, text := range []string{err.Code, err.Message, row} {
		f.rows.Columns[i].AppendString(text)
	}
	f.rows.Weights = append(f.rows.Weights, weight)
	f.rows.Len++
}

// Take removes and returns what was added, or nil.
func (f *Failures) Take() *vector.Batch {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows := f.rows
	f.rows = nil
	return rows
}

// FailureAt returns the error that a row of failures stands for.
func FailureAt(failures *vector.Batch, row int) *sqlerr.Error {
	err := sqlerr.New(string(failures.Columns[0].Bytes(row)), "%s", failures.Columns[1].Bytes(row))
	if cause := failures.Columns[2].Bytes(row); len(cause) > 0 {
		return err.WithDetail("Failing row contains (%s).", cause)
	}
	return err
}

// Fail deals with the error that a row of b caused. It returns nil if the dataflow is to go on without the row.
func (env *Env) Fail(err error, b *vector.Batch, row int) error {
	cause := sqlerr.From(err)
	if env.Failures == nil || cause.Code == pgerrcode.InternalError {
		return err
	}
	env.Failures.Add(cause, form.DescribeRow(b, row, env.Zone), b.Weight(row))
	return nil
}
