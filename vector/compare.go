package vector

import (
	"bytes"
	"cmp"

	"github.com/streamsql/streamsql/vector/numeric"
)

// A Comparer orders row i of a against row j of b as PostgreSQL does. Neither may be NULL.
type Comparer func(a *Vector, i int, b *Vector, j int) int

// Comparer returns the order of the kind's values.
func (k Kind) Comparer() Comparer {
	switch {
	case k.IsFloat():
		return func(a *Vector, i int, b *Vector, j int) int { return CompareFloats(a.Floats()[i], b.Floats()[j]) }
	case k == Numeric:
		return func(a *Vector, i int, b *Vector, j int) int { return numeric.Compare(a.Numeric(i), b.Numeric(j)) }
	case k == Interval:
		return func(a *Vector, i int, b *Vector, j int) int { return a.Interval(i).Compare(b.Interval(j)) }
	case k.UsesData():
		return func(a *Vector, i int, b *Vector, j int) int { return bytes.Compare(a.Bytes(i), b.Bytes(j)) }
	}
	return func(a *Vector, i int, b *Vector, j int) int { return cmp.Compare(a.Words[i], b.Words[j]) }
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
	case kinds[a.Kind].layout == inData:
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	case a.Kind == Numeric && numeric.IsWide(x) && numeric.IsWide(y):
		return bytes.Equal(a.Numeric(i).Text, b.Numeric(j).Text)
	default:
		return x == y
	}
}

// orderedByBytes reports whether comparing spans, byte by byte, compares the kind's values.
func (k Kind) orderedByBytes() bool { return k.IsText() }
