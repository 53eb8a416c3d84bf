package pgcatalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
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
	// subjects has the object that each row is about, if that decides who sees it.
	subjects []*catalog.Object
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

// Add adds a row, with a value for each column that is not constant: nil, a bool, a number, a time.Time, a
// vector.Reference, the text form as a string, or a slice of those.
// A nil slice and the zero time are NULL. Any other misfit is a bug, and panics.
func (r *Rows) Add(values ...any) {
	if len(values) != len(r.given) {
		panic(fmt.Sprintf("pgcatalog: %s takes %d values, not %d", r.relation.Name, len(r.given), len(values)))
	}
	for i, value := range values {
		appendValue(r.given[i], value)
	}
	r.batch.Len++
}

// AddAbout is Add for a row that a user sees only if they own an object or have a privilege on it.
// A relation uses it for all of its rows, or for none.
func (r *Rows) AddAbout(o *catalog.Object, values ...any) {
	r.Add(values...)
	r.subjects = append(r.subjects, o)
}

// Read returns some columns of the rows that a scope may see. They may not be changed.
func (r *Rows) Read(s *Scope, columns []int) *vector.Batch {
	b := &vector.Batch{Len: r.batch.Len}
	seen, all := r.seenBy(s)
	if !all {
		b.Len = len(seen)
	}
	for _, i := range columns {
		column := r.batch.Columns[i]
		if constant := r.relation.constants[i]; constant != "" {
			column = s.repeated(constant, column.Kind, b.Len)
		} else if !all {
			column = new(vector.Vector)
			column.Gather(r.batch.Columns[i], seen)
		}
		b.Columns = append(b.Columns, column)
	}
	return b
}

func (r *Rows) seenBy(s *Scope) (seen []int32, all bool) {
	if r.subjects == nil {
		return nil, true
	}
	rights, sees := s.rights(), false
	if rights.Superuser && !slices.ContainsFunc(s.objects(ast.Schema), (*catalog.Object).IsTemporary) {
		return nil, true
	}
	for row, o := range r.subjects {
		if row == 0 || o != r.subjects[row-1] {
			sees = rights.Sees(o) && (o.Kind == ast.Schema || !s.isOthersTemporary(o.Schema))
		}
		if sees {
			seen = append(seen, int32(row))
		}
	}
	return seen, false
}

// repeated returns n rows of a column's constant.
func (s *Scope) repeated(constant string, kind vector.Kind, n int) *vector.Vector {
	one, column := vector.New(kind), new(vector.Vector)
	switch constant {
	case "null":
		one.AppendNull()
	case "database":
		one.AppendString(s.Database)
	default:
		appendValue(one, strings.Trim(constant, "'"))
	}
	column.Gather(one, make([]int32, n))
	return column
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
	case value == nil:
		v.AppendNull()
	case given.Kind() == reflect.String && holdsText(v.Kind):
		v.AppendString(given.String())
	case given.Kind() == reflect.Bool:
		v.AppendBool(given.Bool())
	case given.CanInt() && !v.Kind.UsesData() && !v.Kind.IsFloat():
		v.AppendWord(given.Int())
	case given.CanUint() && !v.Kind.UsesData() && !v.Kind.IsFloat():
		v.AppendWord(int64(given.Uint()))
	case given.Kind() == reflect.Slice:
		appendArray(v, given)
	default:
		appendOther(v, value)
	}
}

// holdsText reports whether a kind's values are their text form, as far as the catalog's go.
func holdsText(k vector.Kind) bool {
	return k.IsText() || k == vector.InternalChar || k == vector.NodeTree || k == vector.ACLItem
}

func appendArray(v *vector.Vector, slice reflect.Value) {
	if slice.IsNil() {
		v.AppendNull()
		return
	}
	elements := vector.New(v.Kind.AsArray().Element())
	for i := range slice.Len() {
		appendValue(elements, slice.Index(i).Interface())
	}
	if v.Kind.IsArray() {
		v.AppendWord(must(array.StoreAll(v, elements)))
	} else {
		v.AppendWord(must(array.StoreFrom(0, v, elements)))
	}
}

func appendOther(v *vector.Vector, value any) {
	switch value := value.(type) {
	case vector.Reference:
		v.AppendWord(v.StoreReference(value))
	case time.Time:
		if v.AppendWord(datetime.FromTime(value)); value.IsZero() {
			v.SetNull(v.Len() - 1)
		}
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
