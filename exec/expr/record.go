package expr

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Row returns the record of some values, which have their types already.
func Row(names []string, values []*Expr, pos sqlerr.Pos) *Expr {
	fields := make([]vector.Column, len(values))
	for i, value := range values {
		fields[i] = vector.Column{Name: names[i], Type: value.Type}
	}
	return &Expr{Op: OpCall, Type: vector.RecordOf(fields), Name: builtin.Row, Args: values, Pos: pos}
}

// Zip returns the array of records whose fields are the elements of arrays of one length.
func Zip(names []string, arrays []*Expr, pos sqlerr.Pos) *Expr {
	fields := make([]vector.Column, len(arrays))
	for i, array := range arrays {
		fields[i] = vector.Column{Name: names[i], Type: array.Type.Element()}
	}
	return &Expr{Op: OpCall, Type: vector.RecordOf(fields).Array(), Name: builtin.Zip, Args: arrays, Pos: pos}
}

// Fields returns the name and value of each field of a record, or false if its type does not say.
func Fields(record *Expr) (names []string, values []*Expr, known bool) {
	fields, known := record.Type.Shape.Fields()
	if !known || record.Type.Kind != vector.Record {
		return nil, nil, false
	}
	for i, f := range fields {
		value := &Expr{Op: OpCall, Type: f.Type, Name: builtin.Field, Args: []*Expr{record, Word(vector.Int4, int64(i))}, Pos: record.Pos}
		if record.Name == builtin.Row {
			value = record.Args[i]
		}
		names, values = append(names, f.Name), append(values, value)
	}
	return names, values, true
}

// NullTest returns e IS NULL as SQL has it: true of a record whose fields are all NULL or, with anyField, one is.
func NullTest(e *Expr, anyField bool) *Expr {
	switch {
	case e.Type.Kind != vector.Record:
		return IsNull(e)
	case e.Name != builtin.Row:
		return predicate(builtin.NullFields, e, Bool(anyField))
	}
	tests := make([]*Expr, len(e.Args))
	for i, field := range e.Args {
		tests[i] = IsNull(field)
	}
	if anyField {
		return Or(tests...)
	}
	return And(tests...)
}

// commonShape returns the shape of some records if they agree on it. A NULL has no say.
func commonShape(exprs []*Expr) (shape vector.Shape) {
	for _, e := range exprs {
		switch {
		case e.isNull() || e.Type.Kind == vector.Unknown:
		case e.Type.Shape == "" || shape != "" && shape != e.Type.Shape:
			return ""
		default:
			shape = e.Type.Shape
		}
	}
	return shape
}

// requireSimilar refuses to compare records whose fields are known to differ in number or kind, or to have no order.
func requireSimilar(a, b vector.Type) error {
	if a.Shape == "" || b.Shape == "" {
		return nil
	}
	left, _ := a.Shape.Fields()
	right, _ := b.Shape.Fields()
	for i := range min(len(left), len(right)) {
		if x, y := left[i].Type.Kind, right[i].Type.Kind; x != y {
			return sqlerr.New(pgerrcode.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", x, y, i+1)
		}
	}
	if len(left) != len(right) {
		return sqlerr.New(pgerrcode.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	if i := slices.IndexFunc(left, func(f vector.Column) bool { return !f.Type.Kind.Comparable() }); i >= 0 {
		return sqlerr.New(pgerrcode.UndefinedFunction, "could not identify an equality operator for type %s", left[i].Type.Kind)
	}
	return nil
}
