package builtin

import (
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

func defineArrays(s *kernel.Set) {
	defineKeyword(s, Array, "(any...) any", kernel.SeesNulls, kernel.Arrays(joinArguments))
	defineKeyword(s, Subscript, "(any, int4) any", kernel.Safe, kernel.Words(subscript))
	defineKeyword(s, Slice, "(any, int4, int4?) any", kernel.Safe, pickElements(slice))

	join := kernel.Arrays(joinArguments)
	s.Define("|| array_cat(anycompatiblearray, anycompatiblearray) anycompatiblearray", "The elements of both arrays.", kernel.SeesNulls, join)
	s.Define("|| array_append(anycompatiblearray, anycompatible) anycompatiblearray", "Adds an element at the end.", kernel.SeesNulls, join)
	s.Define("|| array_prepend(anycompatible, anycompatiblearray) anycompatiblearray", "Adds an element at the start.", kernel.SeesNulls, join)
	s.Define("array_fill(anycompatible, _int4) anycompatiblearray", "An array of so many copies of a value.", kernel.SeesNulls, kernel.Arrays(fillArray))
	s.Define("array_reverse(anyarray) anyarray", "The elements in reverse order.", kernel.Safe, pickElements(reverseElements))
	s.Define("array_sort(anyarray, bool?, bool?) anyarray", "The elements in order: descending if the second argument is true, and with NULLs first if the third is.",
		kernel.Safe|kernel.Compares, pickElements(sortElements))
	s.Define("trim_array(anyarray, int4) anyarray", "Drops so many elements from the end.", 0, pickElements(trimElements))
	s.DefineRows("unnest(anyarray) anyarray", "A row for each element. In FROM it takes several arrays, and pads the shorter with NULLs.", kernel.Trivial, identity)
	s.DefineRows("generate_subscripts(anyarray, int4, bool?) _int4", "A row for each subscript of a dimension, in reverse if the third argument is true.",
		0, kernel.Arrays(generateSubscripts))
	defineArraySizes(s)
}

func defineArraySizes(s *kernel.Set) {
	s.Define("cardinality(anyarray) int4", "The number of elements.", kernel.Trivial,
		kernel.Words(func(c *kernel.Call) (int64, error) { return cardinality(c), nil }))
	s.Define("array_upper(anyarray, int4) int4", "The last subscript of a dimension; NULL for an empty array.", kernel.Trivial,
		kernel.Words(func(c *kernel.Call) (int64, error) { return unlessNull(c, upperBound(c), hasDimension(c)), nil }))
	s.Define("array_length(anyarray, int4) int4", "The length of a dimension; NULL for an empty array.", kernel.Trivial,
		kernel.Words(func(c *kernel.Call) (int64, error) { return unlessNull(c, cardinality(c), hasDimension(c)), nil }))
	s.Define("array_lower(anyarray, int4) int4", "The first subscript of a dimension; NULL for an empty array.", kernel.Trivial,
		kernel.Words(func(c *kernel.Call) (int64, error) { return unlessNull(c, lowerBound(c), hasDimension(c)), nil }))
	s.Define("array_ndims(anyarray) int4", "The number of dimensions; NULL for an empty array.", kernel.Trivial,
		kernel.Words(func(c *kernel.Call) (int64, error) { return unlessNull(c, int64(1), hasDimension(c)), nil }))
	s.Define("array_dims(anyarray) text", "The bounds, as in [1:3]; NULL for an empty array.", kernel.Safe,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return unlessNull(c, fmt.Appendf(dst, "[%d:%d]", lowerBound(c), upperBound(c)), hasDimension(c)), nil
		}))
}

func cardinality(c *kernel.Call) int64 { return int64(len(c.Elements(0).Words)) }

func lowerBound(c *kernel.Call) int64 {
	elements := c.Elements(0)
	return array.LowerBound(&elements)
}

func upperBound(c *kernel.Call) int64 { return lowerBound(c) + cardinality(c) - 1 }

// hasDimension reports whether the first argument has the dimension that the second names, or any.
func hasDimension(c *kernel.Call) bool { return c.IntOr(1, 1) == 1 && cardinality(c) > 0 }

// joinArguments adds each argument or, of an array, its elements. If all are NULL arrays, so is the result.
func joinArguments(dst *vector.Vector, c *kernel.Call) error {
	allNull := true
	for _, arg := range c.Args {
		if arg.Kind.IsArray() {
			array.AppendElements(dst, arg, c.Row)
		} else {
			dst.AppendRow(arg, c.Row)
		}
		ceiling.Enforce(dst.Size())
		allNull = allNull && arg.Kind.IsArray() && arg.IsNull(c.Row)
	}
	if allNull {
		c.SetNull()
	}
	return nil
}

func subscript(c *kernel.Call) (int64, error) {
	elements := c.Elements(0)
	i := int(c.Int(1) - array.LowerBound(&elements))
	if i < 0 || i >= elements.Len() || elements.IsNull(i) {
		c.SetNull()
		return 0, nil
	}
	return c.Out.Store(&elements, i), nil
}

func fillArray(dst *vector.Vector, c *kernel.Call) error {
	lengths := c.Elements(1)
	switch {
	case c.IsNull(1):
		return sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "dimension array or low bound array cannot be null")
	case lengths.Nulls.Any():
		return sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "dimension values cannot be null")
	case lengths.Len() == 0:
		return nil
	case lengths.Len() > 1:
		return array.ErrDimensions
	}
	dst.AppendRow(c.Args[0], c.Row)
	n, size := lengths.Words[0], int64(8+len(dst.Data))
	if dst.Reset(); n < 0 || vector.IsTooLong(int(n*size)) {
		return sqlerr.New(pgerrcode.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", vector.MaxValueSize/size)
	}
	for range n {
		dst.AppendRow(c.Args[0], c.Row)
	}
	return nil
}

func generateSubscripts(dst *vector.Vector, c *kernel.Call) error {
	if !hasDimension(c) {
		return nil
	}
	n, first := cardinality(c), lowerBound(c)
	for i := range n {
		if c.IntOr(2, 0) != 0 {
			i = n - 1 - i
		}
		dst.AppendWord(first + i)
	}
	return nil
}
