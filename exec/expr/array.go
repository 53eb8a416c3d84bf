package expr

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// Array returns ARRAY[elements].
func (b *Builder) Array(elements []*Expr, pos sqlerr.Pos) (*Expr, error) {
	if len(elements) == 0 {
		return nil, sqlerr.New(pgerrcode.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(pos)
	}
	t, err := CommonType("ARRAY", elements)
	if err != nil {
		return nil, err
	}
	if t.Kind.IsArray() {
		return nil, array.ErrDimensions.At(pos)
	}
	return b.ArrayOf(elements, t.Array(), pos)
}

// ArrayOf returns ARRAY[elements]::t, in which each element is cast by itself, and there may be none.
func (b *Builder) ArrayOf(elements []*Expr, t vector.Type, pos sqlerr.Pos) (_ *Expr, err error) {
	if len(elements) == 0 {
		return b.Cast(Word(t.Kind, 0).at(pos), t, Explicit, pos)
	}
	e := &Expr{Op: OpCall, Type: t, Name: builtin.Array, Args: slices.Clone(elements), Pos: pos}
	for i, element := range elements {
		if element.Type.Kind.IsArray() {
			return nil, array.ErrDimensions.At(pos)
		}
		if e.Args[i], err = b.Cast(element, t.Element(), Explicit, element.Pos); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Subscript returns array[index].
func (b *Builder) Subscript(array, index *Expr, pos sqlerr.Pos) (*Expr, error) {
	if array.Type.Kind == vector.JSONB {
		return b.subscriptJSONB(array, index, pos)
	}
	return b.subscripted(builtin.Subscript, elementOf(array.Type), pos, array, index)
}

// Slice returns array[low:high]. A bound that is left out is nil.
func (b *Builder) Slice(array, low, high *Expr, pos sqlerr.Pos) (*Expr, error) {
	if array.Type.Kind == vector.JSONB {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "jsonb subscript does not support slices").At(pos)
	}
	if low == nil {
		low = Word(vector.Int4, 0)
	}
	if high == nil {
		return b.subscripted(builtin.Slice, elementOf(array.Type).Array(), pos, array, low)
	}
	return b.subscripted(builtin.Slice, elementOf(array.Type).Array(), pos, array, low, high)
}

// elementOf returns the type of the elements of an array, an int2vector or an oidvector.
func elementOf(t vector.Type) vector.Type {
	t.Kind = t.Kind.AsArray().Element()
	return t
}

// subscripted takes an array and then its subscripts.
func (b *Builder) subscripted(name string, result vector.Type, pos sqlerr.Pos, args ...*Expr) (_ *Expr, err error) {
	pos = leftmost(pos, args)
	if k := args[0].Type.Kind; !k.AsArray().IsArray() {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", k).At(pos)
	}
	for i, index := range args[1:] {
		if !CanCast(index.Type.Kind, vector.Int4, Assignment) {
			return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "array subscript must have type integer").At(index.Pos)
		}
		if args[i+1], err = b.Cast(index, vector.Int4.Type(), Assignment, index.Pos); err != nil {
			return nil, err
		}
	}
	return &Expr{Op: OpCall, Type: result, Name: name, Args: args, Pos: pos}, nil
}

// IsVariadic reports whether a built-in function's last parameter repeats.
func IsVariadic(name string) bool {
	return slices.ContainsFunc(functionsByName()[name], func(f *kernel.Function) bool { return f.Variadic })
}

// Spread returns the elements of the array after VARIADIC. Their number must be known now.
func (b *Builder) Spread(array *Expr) ([]*Expr, error) {
	if !array.Type.Kind.IsArray() {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "VARIADIC argument must be an array").At(array.Pos)
	}
	if array.Name == builtin.Array {
		return array.Args, nil
	}
	if elements := b.constantElements(array); elements != nil {
		return elements, nil
	}
	return nil, sqlerr.Unsupported("VARIADIC before an array that is empty, or is neither a constant nor ARRAY[...],").At(array.Pos)
}

// constantElements returns nil unless an array has elements that are known now.
func (b *Builder) constantElements(array *Expr) (items []*Expr) {
	array, err := Fold(array, b.Zone)
	if err != nil {
		return nil
	}
	if array.MissValue(); array.Op != OpConstant {
		return nil
	}
	elements := array.Value.Elements(0)
	for i := range elements.Len() {
		item := vector.New(elements.Kind)
		item.AppendRow(&elements, i)
		items = append(items, Constant(item))
	}
	return items
}
