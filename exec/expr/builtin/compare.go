package builtin

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A relation is the set of orders for which a comparison holds.
type relation int64

const (
	less relation = 1 << iota
	equal
	greater
)

// holds takes an order of -1, 0 or 1, and returns a Boolean's word.
func (r relation) holds(order int) int64 { return int64(r) >> ((order + 1) & 3) & 1 }

// mirrored returns the relation with its sides swapped.
func (r relation) mirrored() relation { return r&equal | r&less<<2 | r&greater>>2 }

func defineComparisons(s *kernel.Set) {
	define := func(name, doc string, r relation) {
		s.DefineFor(ordered, name+"(T, T) bool", doc, kernel.Trivial|kernel.Compares, func(c *kernel.Call) error {
			compare(c.Out.Words, c.Args[0], c.Args[1], r)
			return nil
		})
	}
	define("=", "Equal.", equal)
	define("<>", "Not equal.", less|greater)
	define("<", "Less than.", less)
	define("<=", "Less than or equal.", less|equal)
	define(">", "Greater than.", greater)
	define(">=", "Greater than or equal.", greater|equal)
}

// compare tests each row of two vectors of one kind. What it gives for a NULL means nothing.
func compare(out []int64, x, y *vector.Vector, r relation) {
	pairs := kernel.Pairs{Out: out, X: x.Words[:len(out)], Y: y.Words[:len(out)]}
	switch k := x.Kind; {
	case k.OrderedByWord():
		compareWords(pairs, r)
	case k.IsFloat():
		pairs.Map(func(x, y int64) int64 { return r.holds(vector.CompareFloats(toFloat(x), toFloat(y))) })
	case k.OrderedByBytes():
		compareTexts(out, x, y, r)
	case k == vector.Numeric && compareNumericWords(pairs, r):
	default:
		order := k.Comparer()
		for row := range out {
			out[row] = 0
			if !x.IsNull(row) && !y.IsNull(row) {
				out[row] = r.holds(order(x, row, y, row))
			}
		}
	}
}

func compareWords(pairs kernel.Pairs, r relation) {
	var flip int64
	if r == less|equal || r == greater|equal || r == less|greater {
		r, flip = r^(less|equal|greater), 1
	}
	if r == equal {
		pairs.Map(func(x, y int64) int64 { return vector.BoolWord(x == y) ^ flip })
		return
	}
	if r == greater {
		pairs.X, pairs.Y = pairs.Y, pairs.X
	}
	pairs.Map(func(x, y int64) int64 { return vector.BoolWord(x < y) ^ flip })
}

// compareNumericWords reports false if a value is too wide for it.
func compareNumericWords(pairs kernel.Pairs, r relation) bool {
	return compareAtFixedScales(pairs, r) || compareAtAnyScales(pairs, r)
}

// compareAtFixedScales is for the usual batch, in which each side has one scale throughout.
func compareAtFixedScales(pairs kernel.Pairs, r relation) bool {
	const maxDifference = 18 // the greatest power of ten in a word
	xScale, xBits, xFixed := fixedScale(pairs.X)
	yScale, yBits, yFixed := fixedScale(pairs.Y)
	if !xFixed || !yFixed {
		return false
	}
	if xScale == yScale {
		compareWords(pairs, r)
		return true
	}
	if xScale < yScale {
		pairs.X, pairs.Y, r = pairs.Y, pairs.X, r.mirrored()
		xScale, yScale, yBits = yScale, xScale, xBits
	}
	factor := int64(math.Pow10(min(xScale-yScale, maxDifference)))
	if yBits+bits.Len64(uint64(factor)) > 63 {
		return false
	}
	kernel.Singles{Out: pairs.Out, X: pairs.Y}.Map(func(y int64) int64 { return (y-int64(yScale))*factor + int64(xScale) })
	compareWords(kernel.Pairs{Out: pairs.Out, X: pairs.X, Y: pairs.Out}, r)
	return true
}

// fixedScale returns the scale that all the words have, if they do, and how many bits the longest needs.
func fixedScale(words []int64) (scale, length int, ok bool) {
	if len(words) == 0 {
		return 0, 0, false
	}
	var differences, magnitudes int64
	for _, word := range words {
		differences |= word ^ words[0]
		magnitudes |= word ^ word>>63
	}
	_, scale = numeric.Unpack(words[0])
	_, stray := numeric.Unpack(differences)
	return scale, max(bits.Len64(uint64(magnitudes)), numeric.ScaleBits), stray == 0 && !numeric.IsWide(words[0])
}

func compareAtAnyScales(pairs kernel.Pairs, r relation) bool {
	return pairs.Try(func(x, y int64) (int64, bool) {
		order, ok := numeric.CompareWords(x, y)
		return r.holds(order), ok
	})
}

func compareTexts(out []int64, x, y *vector.Vector, r relation) {
	if r == equal || r == less|greater {
		vector.EqualBytes(out, x, y)
		flip := r.holds(1)
		for row := range out {
			out[row] ^= flip
		}
		return
	}
	for row := range out {
		out[row] = r.holds(bytes.Compare(x.Bytes(row), y.Bytes(row)))
	}
}
