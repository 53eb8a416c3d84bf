package relation

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// ErrConflict is the error of a transaction that changed a row which another has changed since.
var ErrConflict = sqlerr.New(pgerrcode.SerializationFailure, "could not serialize access due to concurrent update").
	WithHint("Run the transaction again.")

// CheckChanges returns an error if the rows that layers add up to are impossible because of the changes in b,
// which one of them holds: if a row is retracted more often than it was added, or a unique key repeats.
func CheckChanges(table *catalog.Object, indexes []*catalog.Object, b *vector.Batch, layers []Layer) error {
	if slices.ContainsFunc(b.Weights, func(weight int64) bool { return weight < 0 }) {
		totals, err := countAll(nil, b, layers)
		if err != nil {
			return err
		}
		if slices.Min(totals) < 0 {
			return ErrConflict
		}
	}
	for _, index := range indexes {
		if !index.Index.Unique {
			continue
		}
		totals, err := countAll(index.Index.Columns, b, layers)
		if err != nil {
			return err
		}
		for row, total := range totals {
			isNull := func(column int) bool { return b.Columns[column].IsNull(row) }
			if total > 1 && !slices.ContainsFunc(index.Index.Columns, isNull) {
				return errDuplicate(table, index, b, row)
			}
		}
	}
	return nil
}

func countAll(key []int, b *vector.Batch, layers []Layer) ([]int64, error) {
	totals := make([]int64, b.Len)
	for _, layer := range layers {
		if err := layer.Count(key, layer.Epoch, b, totals); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

func errDuplicate(table, index *catalog.Object, b *vector.Batch, row int) error {
	var names, values []string
	for _, column := range index.Index.Columns {
		names = append(names, table.Columns[column].Name)
		values = append(values, form.Format(b.Columns[column], row, datetime.UTC))
	}
	return sqlerr.New(pgerrcode.UniqueViolation, "duplicate key value violates unique constraint %q", index.Name).
		WithDetail("Key (%s)=(%s) already exists.", strings.Join(names, ", "), strings.Join(values, ", "))
}
