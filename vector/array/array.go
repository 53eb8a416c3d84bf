// Package array writes array values, which (*vector.Vector).Elements reads in place.
//
// An array is one span of a vector's Data, and is itself laid out as a vector, in little-endian words:
//
//	count | a word for each element | count | words of NULL bits | the bytes that the words point into
//
// An empty array has no bytes at all. There are no gaps, and no NULL bits unless one is set, so identical
// arrays have identical bytes. The exception marks an int2vector, an oidvector or a cast of one: it has
// no NULLs but one word of NULL bits, and its subscripts start at 0.
package array

import (
	"encoding/binary"
	"slices"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const wordSize = 8

// The arrays that PostgreSQL has and we do not.
var (
	ErrDimensions = sqlerr.Unsupported("an array of more than one dimension")
	ErrLowerBound = sqlerr.Unsupported("an array whose subscripts do not start at 1")
)

// Append appends the bytes of the array whose elements are the chosen rows of src.
func Append(dst []byte, src *vector.Vector, rows []int32) []byte {
	return appendFrom(1, dst, src, rows)
}

// LowerBound returns the first subscript of the array that has these elements.
func LowerBound(elements *vector.Vector) int64 {
	return vector.BoolWord(len(elements.Nulls) == 0 || elements.Nulls.Any())
}

func appendFrom(lowerBound int64, dst []byte, src *vector.Vector, rows []int32) []byte {
	if len(rows) == 0 {
		return dst
	}
	nullWords := int(1 - lowerBound)
	if len(src.Nulls) > 0 && slices.ContainsFunc(rows, func(row int32) bool { return src.IsNull(int(row)) }) {
		nullWords = (len(rows) + 63) / 64
	}
	dst, words := appendZeros(dst, len(rows))
	dst, nulls := appendZeros(dst, nullWords)
	tail, dataStart := vector.Vector{Kind: src.Kind, Data: dst}, vector.Span(len(dst), 0)
	alwaysSpan := src.Kind.UsesData() && src.Kind != vector.Numeric
	for i, row := range rows {
		before := len(tail.Data)
		word := tail.Store(src, int(row))
		switch {
		case src.IsNull(int(row)):
			tail.Data[nulls+i/8] |= 1 << (i % 8)
		case len(tail.Data) > before:
			word -= dataStart
		case alwaysSpan:
			word = 0
		}
		binary.LittleEndian.PutUint64(tail.Data[words+i*wordSize:], uint64(word))
	}
	return tail.Data
}

// appendZeros appends a count and that many words, and returns where the first one is.
func appendZeros(dst []byte, words int) (_ []byte, first int) {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(words))
	return append(dst, make([]byte, words*wordSize)...), len(dst)
}

// Store puts the array of the chosen rows of src in dst's Data, and returns the word for it.
func Store(dst, src *vector.Vector, rows []int32) (word int64, err error) {
	start := len(dst.Data)
	dst.Data = Append(dst.Data, src, rows)
	return dst.SpanFrom(start)
}

// StoreAll is Store for every row of src.
func StoreAll(dst, src *vector.Vector) (word int64, err error) {
	return Store(dst, src, vector.Identity(src.Len()))
}

// StoreFrom is StoreAll with a lower bound, which may be 0 if no row is NULL.
func StoreFrom(lowerBound int64, dst, src *vector.Vector) (word int64, err error) {
	start := len(dst.Data)
	dst.Data = appendFrom(lowerBound, dst.Data, src, vector.Identity(src.Len()))
	return dst.SpanFrom(start)
}

// AppendElements adds copies of the elements of one row of arrays to dst. A NULL has none.
func AppendElements(dst, arrays *vector.Vector, row int) {
	elements := arrays.Elements(row)
	dst.Append(&elements, vector.Identity(elements.Len()))
}
