package pgcatalog

import (
	"fmt"
	"reflect"
	"time"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// Rows collects those of a relation.
type Rows struct {
	relation *Relation
	batch    *vector.Batch
	given    []*vector.Vector // the columns that are not constant
}

// NewRows returns none of the relation's.
func (r *Relation) NewRows() *Rows {
	rows := &Rows{relation: r, batch: vector.NewBatch(vector.Kinds(r.Shape()))}
	for i, constant := range r.constants {
		if constant == "" {
			rows.given = append(rows.given, rows.batch.Columns[i])
		}
	}
	return rows
}

// Add adds a row, with a value for each column that is not constant: nil, a bool, a number, a time.Time, the text
// form as a string, or a slice of those. A nil slice and the zero time are NULL. Any other misfit is a bug, and panics.
func (r *Rows) Add(values ...any) {
	if len(values) != len(r.given) {
		panic(fmt.Sprintf("pgcatalog: %s takes %d values, not %d", r.relation.Name, len(r.given), len(values)))
	}
	for i, value := range values {
		appendValue(r.given[i], value)
	}
	r.batch.Len++
}

// Batch returns the rows, after which none may be added.
func (r *Rows) Batch() *vector.Batch {
	everyRow := make([]int32, r.batch.Len)
	for i, constant := range r.relation.constants {
		column := r.batch.Columns[i]
		switch one := vector.New(column.Kind); constant {
		case "":
		case "null":
			for range everyRow {
				column.AppendNull()
			}
		default:
			appendValue(one, constant)
			column.Gather(one, everyRow)
		}
	}
	return r.batch
}

// OrNull returns nil in place of a zero value.
func OrNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func appendValue(v *vector.Vector, value any) {
	switch given := reflect.ValueOf(value); {
	case value == nil, given.Kind() == reflect.Slice && given.IsNil(), value == time.Time{}:
		v.AppendNull()
	case given.Kind() == reflect.Slice:
		elements := vector.New(v.Kind.Element())
		for i := range given.Len() {
			appendValue(elements, given.Index(i).Interface())
		}
		v.AppendWord(must(array.StoreAll(v, elements)))
	case given.Kind() == reflect.Bool:
		v.AppendBool(given.Bool())
	case given.CanInt() && !v.Kind.UsesData() && !v.Kind.IsFloat():
		v.AppendWord(given.Int())
	case given.CanUint() && !v.Kind.UsesData() && !v.Kind.IsFloat():
		v.AppendWord(int64(given.Uint()))
	case given.Kind() == reflect.Struct:
		v.AppendWord(datetime.FromTime(value.(time.Time)))
	case given.Kind() == reflect.String && v.Kind.IsText():
		v.AppendString(given.String())
	default:
		v.AppendWord(must(form.TextParser(v.Kind.Type(), datetime.UTC)(v, fmt.Append(nil, value))))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
