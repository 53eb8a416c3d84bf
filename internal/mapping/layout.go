package mapping

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Layout is T as a row: a struct has a column for each field, and any other type is one column. It never changes.
type Layout[T any] struct {
	fields []field
	// Partial says that the struct has fields which are no column.
	Partial bool
}

type field struct {
	*codec
	offset uintptr
	label  string // for messages
	// name is empty if the row is no struct. Unless it is tagged, it matches loosely.
	name   string
	tagged bool
}

var layouts sync.Map // by reflect.Type

// LayoutOf returns T's, or why it can be no row.
func LayoutOf[T any]() (*Layout[T], error) {
	t := reflect.TypeFor[T]()
	if known, found := layouts.Load(t); found {
		return known.(*Layout[T]), nil
	}
	l := new(Layout[T])
	if c := codecOf(t); c != nil {
		l.fields = []field{{codec: c, label: "Go type " + t.String()}}
	} else if t.Kind() != reflect.Struct {
		return nil, errUnsupported("Go type " + t.String())
	} else if err := l.addFields(t, 0); err != nil {
		return nil, err
	}
	if len(l.fields) == 0 {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "Go type %s has no exported fields", t)
	}
	layouts.Store(t, l)
	return l, nil
}

func errUnsupported(what string) error {
	return sqlerr.New(pgerrcode.DatatypeMismatch, "%s has no SQL type", what).
		WithHint("Use a number, bool, string, time.Time, time.Duration or a type with MarshalText and UnmarshalText, or a pointer to or slice of one.")
}

func (l *Layout[T]) addFields(t reflect.Type, offset uintptr) error {
	for f := range t.Fields() {
		tag, c := f.Tag.Get("db"), codecOf(f.Type)
		own := field{codec: c, offset: offset + f.Offset, label: "field " + f.Name + " of Go type " + f.Type.String(), name: f.Name}
		if tag != "" {
			own.name, own.tagged = tag, true
		}
		switch {
		case tag == "" && f.Anonymous && c == nil && f.Type.Kind() == reflect.Struct:
			if err := l.addFields(f.Type, own.offset); err != nil {
				return err
			}
		case tag == "-" || !f.IsExported():
			l.Partial = true
		case c == nil:
			return errUnsupported(own.label)
		default:
			l.fields = append(l.fields, own)
		}
	}
	return nil
}

// Kinds returns that of each field.
func (l *Layout[T]) Kinds() []vector.Kind {
	kinds := make([]vector.Kind, len(l.fields))
	for i, f := range l.fields {
		kinds[i] = f.kind
	}
	return kinds
}

// IsNullable reports whether a field can hold NULL.
func (l *Layout[T]) IsNullable(field int) bool { return l.fields[field].nullable }

// Match returns, for each field, the position of its column among some names.
func (l *Layout[T]) Match(names []string) ([]int, error) {
	if l.fields[0].name == "" && len(names) != 1 {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "%s is one column, but the row has %d", l.fields[0].label, len(names)).WithHint("Use a struct.")
	}
	positions := make([]int, len(l.fields))
	for i, f := range l.fields {
		position := slices.IndexFunc(names, f.matches)
		switch {
		case position < 0:
			return nil, sqlerr.New(pgerrcode.UndefinedColumn, "there is no column for %s", f.label).
				WithDetail("The columns are %s.", strings.Join(names, ", ")).WithHint("Name its column with a `db` tag, or leave it out with `db:\"-\"`.")
		case slices.ContainsFunc(names[position+1:], f.matches):
			return nil, sqlerr.New(pgerrcode.AmbiguousColumn, "more than one column matches %s", f.label)
		case slices.Contains(positions[:i], position):
			return nil, sqlerr.New(pgerrcode.DuplicateColumn, "more than one field matches column %q", names[position])
		}
		positions[i] = position
	}
	return positions, nil
}

// matchAll is Match where every column must have a field.
func (l *Layout[T]) matchAll(columns []vector.Column) ([]int, error) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	positions, err := l.Match(names)
	for i := 0; err == nil && i < len(names); i++ {
		if !slices.Contains(positions, i) {
			err = sqlerr.New(pgerrcode.UndefinedColumn, "Go type %s has no field for column %q", reflect.TypeFor[T](), names[i])
		}
	}
	return positions, err
}

func (f field) matches(column string) bool {
	if f.tagged {
		return column == f.name
	}
	return f.name == "" || strings.EqualFold(strings.ReplaceAll(column, "_", ""), strings.ReplaceAll(f.name, "_", ""))
}

func (l *Layout[T]) cells(f field, rows []T) cells {
	return cells{unsafe.Add(unsafe.Pointer(&rows[0]), f.offset), unsafe.Sizeof(rows[0]), len(rows)}
}

// Put appends rows to vectors that have the Kinds. After an error, the shortest has gained the rows before the bad one.
func (l *Layout[T]) Put(dst []*vector.Vector, rows []T) (err error) {
	for i := 0; i < len(l.fields) && len(rows) > 0; i++ {
		f, before := l.fields[i], dst[i].Len()
		if failure := f.put(dst[i], l.cells(f, rows)); failure != nil {
			err, rows = sqlerr.From(failure).WithWhere("%s", f.label), rows[:dst[i].Len()-before]
		}
	}
	return err
}

// Get returns the n rows of vectors that have the Kinds. They share no memory with those.
func (l *Layout[T]) Get(src []*vector.Vector, n int) ([]T, error) {
	rows := make([]T, n)
	for i := 0; i < len(l.fields) && n > 0; i++ {
		if err := l.fields[i].getAll(src[i], l.cells(l.fields[i], rows)); err != nil {
			cause := *sqlerr.From(err)
			cause.Message = "cannot read " + l.fields[i].label + ": " + cause.Message
			return nil, &cause
		}
	}
	return rows, nil
}
