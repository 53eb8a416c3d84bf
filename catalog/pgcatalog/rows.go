package pgcatalog

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// Rows collects those of a relation.
type Rows struct {
	relation *Relation
	pages    []*page
	count    int
}

// A page is up to a batch of rows. Its constant columns are empty.
type page struct {
	*vector.Batch
	// subjects has the object that each row is about, if that decides who sees it.
	subjects []*catalog.Object
}

// NewRows returns none of the relation's.
func (r *Relation) NewRows() *Rows { return &Rows{relation: r} }

// Add adds a row, with a value for each column that is not constant: nil, a bool, a number, a time.Time, a
// vector.Reference, the text form as a string, or a slice of those.
// A nil slice and the zero time are NULL. Any other misfit is a bug, and panics.
func (r *Rows) Add(values ...any) {
	if len(values) != len(r.relation.given) {
		panic(fmt.Sprintf("pgcatalog: %s takes %d values, not %d", r.relation.Name, len(r.relation.given), len(values)))
	}
	if r.count%vector.BatchRows == 0 {
		r.pages = append(r.pages, &page{Batch: vector.NewBatch(vector.Kinds(r.relation.Shape()))})
	}
	last := r.pages[len(r.pages)-1]
	for i, value := range values {
		appendValue(last.Columns[r.relation.given[i]], value)
	}
	last.Len++
	r.count++
}

// addAbout is Add for a row that a user sees only if they own an object or have a privilege on it.
// A relation uses it for all of its rows, or for none.
func (r *Rows) addAbout(o *catalog.Object, values ...any) {
	r.Add(values...)
	last := r.pages[len(r.pages)-1]
	last.subjects = append(last.subjects, o)
}

// Read returns some columns of the rows that a scope may see. They may not be changed.
func (r *Rows) Read(s *Scope, columns []int) (batches []*vector.Batch) {
	for _, p := range r.pages {
		b := &vector.Batch{Len: p.Len}
		seen, all := s.seen(p.subjects)
		if !all {
			b.Len = len(seen)
		}
		for _, i := range columns {
			column := p.Columns[i]
			if constant := r.relation.constants[i]; constant != "" {
				column = s.repeated(constant, column.Kind, b.Len)
			} else if !all {
				column = new(vector.Vector)
				column.Gather(p.Columns[i], seen)
			}
			b.Columns = append(b.Columns, column)
		}
		batches = append(batches, b)
	}
	return batches
}

// seen returns the rows whose subjects the scope may see, unless that is all of them.
func (s *Scope) seen(subjects []*catalog.Object) (rows []int32, all bool) {
	if subjects == nil {
		return nil, true
	}
	rights, sees := s.rights(), false
	for row, o := range subjects {
		if row == 0 || o != subjects[row-1] {
			sees = rights.Sees(o) && !s.isOthersTemporary(o.Schema) && (!s.OmitsMatviews || relkind(o) != "m")
		}
		if sees {
			rows = append(rows, int32(row))
		}
	}
	return rows, len(rows) == len(subjects)
}

var (
	// firstRow picks that again and again.
	firstRow [vector.BatchRows]int32
	// zeros are the words of most constants.
	zeros [vector.BatchRows]int64
)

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
	if one.Words[0] == 0 && !one.IsNull(0) {
		return &vector.Vector{Kind: kind, Words: zeros[:n:n]}
	}
	column.Gather(one, firstRow[:n])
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
