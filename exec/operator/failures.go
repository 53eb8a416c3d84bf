package operator

import (
	"strings"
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

// fail deals with the error that a row of b caused. It returns nil if the dataflow is to go on without the row.
func (env *Env) fail(err error, b *vector.Batch, row int) error {
	const longestValue = 64
	cause := sqlerr.From(err)
	if env.Failures == nil || cause.Code == pgerrcode.InternalError {
		return err
	}
	values := make([]string, len(b.Columns))
	for i, column := range b.Columns {
		values[i] = form.Format(column, row, env.Zone)
		if len(values[i]) > longestValue {
			values[i] = strings.ToValidUTF8(values[i][:longestValue], "") + "..."
		}
	}
	env.Failures.Add(cause, strings.Join(values, ", "), b.Weight(row))
	return nil
}

// A guard runs computations that some rows may fail.
type guard struct {
	env  *Env
	rows vector.Batch
	// kept lists the rows of the last batch that did not fail.
	kept []int32
}

// attempt runs compute, which must have no effect but its result, and returns the rows on which it last ran:
// b, or those of b that did not fail.
func (g *guard) attempt(b *vector.Batch, compute func(*vector.Batch) error) (*vector.Batch, error) {
	g.kept = vector.Identity(b.Len)
	err := compute(b)
	if err == nil || g.env.Failures == nil {
		return b, err
	}
	g.kept = nil
	if err := g.bisect(b, vector.Identity(b.Len), compute); err != nil {
		return nil, err
	}
	g.rows.Gather(b, g.kept)
	return &g.rows, compute(&g.rows)
}

func (g *guard) bisect(b *vector.Batch, rows []int32, compute func(*vector.Batch) error) error {
	g.rows.Gather(b, rows)
	err := compute(&g.rows)
	if err == nil {
		g.kept = append(g.kept, rows...)
		return nil
	}
	if len(rows) == 1 {
		return g.env.fail(err, b, int(rows[0]))
	}
	if err := g.bisect(b, rows[:len(rows)/2], compute); err != nil {
		return err
	}
	return g.bisect(b, rows[len(rows)/2:], compute)
}
