package mapping

import (
	"sort"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// An Encoder turns what a Layout has Put into rows of a relation. One goroutine at a time may use it.
type Encoder struct{ casts *expr.Program }

// NewEncoder returns one for columns that each have a field.
func (l *Layout[T]) NewEncoder(columns []vector.Column, zone *datetime.Zone) (*Encoder, error) {
	casts, err := l.casts(columns, zone, true)
	if err != nil {
		return nil, err
	}
	return &Encoder{casts}, nil
}

// Encode returns rows that last until the next call, and as long as b does.
func (e *Encoder) Encode(b *vector.Batch) (*vector.Batch, error) {
	columns, err := e.casts.Run(b)
	return new(b.With(columns)), err
}

// FirstFailure returns the first row for which a batch fails an attempt, and its error. The whole batch must fail.
func FirstFailure(b *vector.Batch, attempt func(*vector.Batch) error) (row int, err error) {
	through := func(last int) error { return attempt(Prefix(b, last+1)) }
	row = sort.Search(b.Len-1, func(last int) bool { return through(last) != nil })
	return row, through(row)
}

// Prefix returns the first n rows of b, whose text it borrows.
func Prefix(b *vector.Batch, n int) *vector.Batch {
	prefix := new(vector.Batch)
	prefix.Gather(b, vector.Identity(n))
	return prefix
}
