package relation

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/vector"
)

// As returns the same log, read with the columns of a later definition. Rows are never rewritten for an added
// column: those that lack it are given its Missing value as they are read.
func (r *Relation) As(o *catalog.Object) *Relation {
	if len(o.Columns) <= len(r.Kinds) {
		return r
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.widerFor != o {
		r.wider, r.widerFor = Of(o).Within(r.space), o
		r.wider.history = r.history
	}
	return r.wider
}

// As returns the same layer, read with the columns of a later definition.
func (l Layer) As(o *catalog.Object) Layer { return Layer{l.Relation.As(o), l.Epoch} }

// Of returns an empty relation for a table or stream.
func Of(o *catalog.Object) *Relation {
	r := New(vector.Kinds(o.Shape()))
	r.columns = o.Columns
	return r
}

// Retire frees what has been derived from the log, once new readers use a wider relation.
func (r *Relation) Retire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropTallies()
	r.filings, r.wider, r.widerFor = nil, nil, nil
}

// Fit returns rows of the log with exactly the relation's columns.
func (r *Relation) Fit(b *vector.Batch, err error) (*vector.Batch, error) {
	if err != nil || len(b.Columns) == len(r.Kinds) {
		return b, err
	}
	fitted := b.With(slices.Clip(b.Columns[:min(len(b.Columns), len(r.Kinds))]))
	first := make([]int32, b.Len)
	for i := len(b.Columns); i < len(r.Kinds); i++ {
		missing, column := r.columns[i].Missing, vector.New(r.Kinds[i])
		if missing == nil {
			missing = vector.New(r.Kinds[i])
			missing.AppendNull()
		}
		column.Gather(missing, first)
		fitted.Columns = append(fitted.Columns, column)
	}
	return &fitted, nil
}
