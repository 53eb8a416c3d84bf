package jsonb

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// The functions here append a changed copy of a Value to dst.

var errDeleteFromScalar = errParameter("cannot delete from scalar")

func errParameter(message string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "%s", message)
}

// Concat merges two objects, of which y wins. It joins anything else as arrays.
func Concat(dst []byte, x, y Value) ([]byte, error) {
	t := Array
	if x.Type() == Object && y.Type() == Object {
		t = Object
	}
	b := newBuilder(dst)
	f := b.open(t)
	for _, v := range [...]Value{x, y} {
		switch {
		case v.Type() == t:
			c := v.container()
			b.addItems(&c, 0, c.count())
		case v.deeperThan(MaxDepth - 1):
			return b.finish(errTooDeep)
		default:
			b.add(v)
		}
	}
	b.close(f)
	return b.finish(nil)
}

func (v Value) deeperThan(depth int) bool {
	if !v.Type().IsContainer() || len(v) < 2*depth { // each level takes at least two bytes
		return false
	}
	for _, member := range v.Members() {
		if member.deeperThan(depth - 1) {
			return true
		}
	}
	return depth <= 0
}

// DeleteKeys drops the fields of an object, or the strings of an array, that are among keys. A nil key matches none.
func DeleteKeys(dst []byte, v Value, keys ...[]byte) ([]byte, error) {
	if !v.Type().IsContainer() {
		return dst, errDeleteFromScalar
	}
	b, c, stride := newBuilder(dst), v.container(), 1
	if v.Type() == Object {
		stride = 2
	}
	f := b.open(v.Type())
	for i := 0; i < c.count(); i += stride {
		if !slices.ContainsFunc(keys, func(key []byte) bool { return key != nil && c.item(i).isString(key) }) {
			b.addItems(&c, i, i+stride)
		}
	}
	b.close(f)
	return b.finish(nil)
}

// DeleteElement drops one element of an array; a negative index counts from the end.
func DeleteElement(dst []byte, v Value, index int) ([]byte, error) {
	switch {
	case v.Type() == Object:
		return dst, errParameter("cannot delete from object using integer index")
	case v.Type() != Array:
		return dst, errDeleteFromScalar
	}
	c := v.container()
	i, ok := position(index, c.count())
	if !ok {
		return append(dst, v...), nil
	}
	b := newBuilder(dst)
	f := b.open(Array)
	b.addItems(&c, 0, i)
	b.addItems(&c, i+1, c.count())
	b.close(f)
	return b.finish(nil)
}

// An Action is what an Edit does at the end of its path.
type Action uint8

// The actions. From Set on, they add a member that is missing; past an end of an array, at that end.
const (
	Delete Action = iota
	Replace
	Set
	InsertBefore
	InsertAfter
)

// An Edit changes one member of a Value, if the path leads to its container.
type Edit struct {
	Action Action
	Path   [][]byte // a nil step is NULL
	Value  Value
}

// Apply appends v as edited.
func (e *Edit) Apply(dst []byte, v Value) ([]byte, error) {
	switch {
	case !v.Type().IsContainer() && e.Action == Delete:
		return dst, errParameter("cannot delete path in scalar")
	case !v.Type().IsContainer():
		return dst, errParameter("cannot set path in scalar")
	case len(e.Path) == 0 || v.Len() == 0 && e.Action < Set:
		return append(dst, v...), nil
	}
	b := newBuilder(dst)
	return b.finish(e.descend(b, v, 0))
}

// descend adds v, which the first level steps of the path have led to.
func (e *Edit) descend(b *builder, v Value, level int) error {
	if e.Path[level] == nil {
		return sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "path element at position %d is null", level+1)
	}
	if !v.Type().IsContainer() {
		b.add(v)
		return nil
	}
	c := v.container()
	first, end, err := e.locate(&c, level)
	if err != nil {
		return err
	}
	f := b.open(v.Type())
	b.addItems(&c, 0, first)
	switch {
	case level == len(e.Path)-1:
		err = e.change(b, &c, first, end)
	case first < end:
		b.addItems(&c, first, end-1) // the key, if any
		err = e.descend(b, c.item(end-1), level+1)
	}
	if err == nil {
		b.addItems(&c, end, c.count())
		b.close(f)
	}
	return err
}

// locate returns the items of the member that a step names, or an empty range where it would be.
func (e *Edit) locate(c *container, level int) (first, end int, err error) {
	step := e.Path[level]
	if c.Type() == Object {
		i, found := c.search(step)
		if found {
			return i, i + 2, nil
		}
		return i, i, nil
	}
	index, ok := parseIndex(step)
	if !ok {
		return 0, 0, sqlerr.New(pgerrcode.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step)
	}
	i, _ := position(index, c.count())
	return min(max(i, 0), c.count()), min(max(i+1, 0), c.count()), nil
}

// change adds what takes the place of the items that the last step located.
func (e *Edit) change(b *builder, c *container, first, end int) error {
	found := first < end
	switch {
	case e.Action == Delete || e.Action == Replace && !found:
		return nil
	case e.Action >= InsertBefore && found && c.Type() == Object:
		return errParameter("cannot replace existing key").WithHint("Try using the function jsonb_set to replace key value.")
	case e.Value.deeperThan(MaxDepth - len(e.Path)):
		return errTooDeep
	case c.Type() == Object:
		b.addScalar(String, e.Path[len(e.Path)-1])
	case e.Action == InsertAfter:
		b.addItems(c, first, end)
	}
	if b.add(e.Value); e.Action == InsertBefore {
		b.addItems(c, first, end)
	}
	return nil
}
