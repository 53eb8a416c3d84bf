package relation

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// ErrConflict is the error of a transaction that changed a row which another has changed since.
var ErrConflict = sqlerr.New(pgerrcode.SerializationFailure, "could not serialize access due to concurrent update").
	WithHint("Run the transaction again.")

// CheckRetractions returns ErrConflict if layers retract a row of changes, which one of them holds, more often
// than they add it.
func CheckRetractions(changes []*storage.Segment, layers []Layer) error {
	for _, segment := range changes {
		if segment.Retractions == 0 {
			continue
		}
		b, err := layers[0].Fit(segment.Read())
		if err != nil {
			return err
		}
		totals, err := countAll(nil, b, layers)
		if err != nil {
			return err
		}
		if slices.Min(totals) < 0 {
			return ErrConflict
		}
	}
	return nil
}

// CheckKeys returns an error, with times shown in zone, if layers repeat a unique key of the rows in changes,
// which one of them holds.
func CheckKeys(table *catalog.Object, indexes []*catalog.Object, changes []*storage.Segment, layers []Layer, zone *datetime.Zone) error {
	indexes = slices.DeleteFunc(slices.Clone(indexes), func(index *catalog.Object) bool { return !index.Index.Unique })
	for i := 0; len(indexes) > 0 && i < len(changes); i++ {
		b, err := layers[0].Fit(changes[i].Read())
		if err != nil {
			return err
		}
		for _, index := range indexes {
			if err := checkKey(table, index, b, layers, zone); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkKey(table, index *catalog.Object, b *vector.Batch, layers []Layer, zone *datetime.Zone) error {
	totals, err := countAll(index.Index.Columns, b, layers)
	for row, total := range totals {
		if total > 1 && b.Weight(row) > 0 && !HasNull(b, index.Index.Columns, row) {
			return errDuplicate(table, index, b, row, zone)
		}
	}
	return err
}

// HasNull reports whether a row's key has a NULL, which makes it equal to no other.
func HasNull(b *vector.Batch, key []int, row int) bool {
	return slices.ContainsFunc(key, func(column int) bool { return b.Columns[column].IsNull(row) })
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

func errDuplicate(table, index *catalog.Object, b *vector.Batch, row int, zone *datetime.Zone) error {
	key := index.Index.Columns
	return sqlerr.New(pgerrcode.UniqueViolation, "duplicate key value violates unique constraint %q", index.Name).
		About(sqlerr.Subject{Schema: table.Schema, Table: table.Name, Constraint: index.Name}).
		WithDetail("Key %s already exists.", FormatKey(table, key, b.Pick(key, nil), row, zone))
}

// FormatKey spells one row of some of a table's columns as (a, b)=(1, 2).
func FormatKey(table *catalog.Object, key []int, columns []*vector.Vector, row int, zone *datetime.Zone) string {
	var names, values []string
	for i, column := range key {
		names, values = append(names, table.Columns[column].Name), append(values, form.Format(columns[i], row, zone))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
