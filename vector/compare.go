package vector

import (
	"bytes"
	"cmp"

	"github.com/streamsql/streamsql/vector/jsonb"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A Comparer orders row i of a against row j of b as PostgreSQL does. Neither may be NULL.
type Comparer func(a *Vector, i int, b *Vector, j int) int

// Comparer returns the order of the kind's values.
func (k Kind) Comparer() Comparer {
	switch {
	case k.OrderedByWord():
		return func(a *Vector, i int, b *Vector, j int) int { return cmp.Compare(a.Words[i], b.Words[j]) }
	case k.OrderedByBytes():
		return func(a *Vector, i int, b *Vector, j int) int { return bytes.Compare(a.Bytes(i), b.Bytes(j)) }
	}
	return Compare
}

// Compare is the Comparer of every kind.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch k := a.Kind; {
	case k.IsFloat():
		return CompareFloats(a.Floats()[i], b.Floats()[j])
	case k == Numeric:
		return numeric.Compare(a.Numeric(i), b.Numeric(j))
	case k == Interval:
		return a.Interval(i).Compare(b.Interval(j))
	case k == JSONB:
		return jsonb.Compare(a.JSONB(i), b.JSONB(j))
	case k == Char:
		return bytes.Compare(a.Unpadded(i), b.Unpadded(j))
	case k.AsArray().IsArray():
		return compareArrays(a.Elements(i), b.Elements(j))
	case k == Record:
		return compareRecords(a.Fields(i), b.Fields(j))
	case k.UsesData():
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// compareArrays goes by the first elements that differ, with NULL above all others, and then by length.
func compareArrays(a, b Vector) int {
	for i := range min(a.Len(), b.Len()) {
		order := int(BoolWord(a.IsNull(i)) - BoolWord(b.IsNull(i)))
		if order == 0 && !a.IsNull(i) {
			order = Compare(&a, i, &b, i)
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(a.Len(), b.Len())
}

// OrderedByWord reports whether comparing words, as integers, compares the kind's values.
func (k Kind) OrderedByWord() bool { return !k.UsesData() && !k.IsFloat() }

// CompareFloats orders NaN above every number and equal to itself, as PostgreSQL does.
func CompareFloats(x, y float64) int { return cmp.Compare(-y, -x) }

// Identical reports whether two rows cannot be told apart. Two NULLs are identical; 1.0 and 1.00 are not.
func Identical(a *Vector, i int, b *Vector, j int) bool {
	if a.IsNull(i) != b.IsNull(j) {
		return false
	}
	switch x, y := a.Words[i], b.Words[j]; {
	case a.Kind.layout() == inData:
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	case a.Kind == Numeric && numeric.IsWide(x) && numeric.IsWide(y):
		return bytes.Equal(a.Numeric(i).Text, b.Numeric(j).Text)
	default:
		return x == y
	}
}

// OrderedByBytes reports whether comparing spans, byte by byte, compares the kind's values.
func (k Kind) OrderedByBytes() bool {
	return k.IsText() || k == Bytea || k == UUID || k == JSON || k == InternalChar || k == Inet || k == CIDR
}

// IdenticalRows reports whether row i of some columns is Identical in each to row j of others.
func IdenticalRows(a []*Vector, i int, b []*Vector, j int) bool {
	for c := range a {
		if !Identical(a[c], i, b[c], j) {
			return false
		}
	}
	return true
}
