package vector

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/streamsql/streamsql/vector/numeric"
)

// An abbreviated row sorts before those that have a greater short.
type abbreviated struct {
	short uint64
	row   int32
}

// abbreviateAll fills in items for rows that are not NULL. If exact, rows that tie are equal, unless they have more text.
func abbreviateAll(items []abbreviated, key SortKey, column *Vector, rows []int32, skip int) (skipped int, exact bool) {
	for i, row := range rows {
		items[i] = abbreviated{uint64(column.Words[row]), row}
	}
	flip := -uint64(BoolWord(key.Descending))
	switch kind := column.Kind; {
	case kind.OrderedByBytes():
		skipped, exact = abbreviateTexts(items, column.Data, skip), true
	case kind.OrderedByWord() || kind == Numeric && haveOneScale(items):
		flip, exact = flip^1<<63, true
	default:
		for i, row := range rows {
			items[i].short = SortKey{}.Abbreviate(column, int(row))
		}
		exact = kind.IsFloat()
	}
	for i := range items {
		items[i].short ^= flip
	}
	return skipped, exact
}

func (key SortKey) hasMoreText(short uint64) bool {
	return byte(short^-uint64(BoolWord(key.Descending))) > textDigest
}

// textDigest is how many bytes of a text an abbreviation holds. Its last byte counts them, or is one more if others follow.
const textDigest = 7

// abbreviateTexts takes items whose shorts are spans that agree in their first skip bytes. It leaves out all that
// they agree in, and returns how much that is.
func abbreviateTexts(items []abbreviated, data []byte, skip int) (skipped int) {
	offset, length := SpanOf(int64(items[0].short))
	shared := data[offset+skip : offset+length]
	for i := 1; i < len(items) && len(shared) > 0; i++ {
		offset, length := SpanOf(int64(items[i].short))
		shared = sharedPrefix(shared, data[offset+skip:offset+length])
	}
	skip += len(shared)
	for i := range items {
		offset, length := SpanOf(int64(items[i].short))
		offset, length = offset+skip, min(length-skip, textDigest+1)
		var word uint64
		if offset+8 <= len(data) {
			word = binary.BigEndian.Uint64(data[offset:])
		} else {
			word = leadingBytes(data[offset:])
		}
		items[i].short = word&^(math.MaxUint64>>(8*uint(min(length, textDigest)))) | uint64(length)
	}
	return skip
}

func sharedPrefix(a, b []byte) []byte {
	if a = a[:min(len(a), len(b))]; string(a) == string(b[:len(a)]) {
		return a
	}
	length := 0
	for a[length] == b[length] {
		length++
	}
	return a[:length]
}

// haveOneScale takes items whose shorts are the words of numerics. Those of one scale order as integers.
func haveOneScale(items []abbreviated) bool {
	var differences uint64
	for _, item := range items {
		differences |= item.short ^ items[0].short
	}
	_, stray := numeric.Unpack(int64(differences))
	return stray == 0 && !numeric.IsWide(int64(items[0].short))
}

// MayHaveTwins reports false if no two rows are equal but can be told apart, as 1.0 and 1.00 can.
func (v *Vector) MayHaveTwins() bool {
	switch {
	case v.Kind.IsFloat():
		return slices.ContainsFunc(v.Floats(), func(f float64) bool { return math.IsNaN(f) || f == 0 && math.Signbit(f) })
	case v.Kind != Numeric:
		return !v.Kind.OrderedByWord() && !v.Kind.OrderedByBytes()
	}
	var scales uint64
	for row, word := range v.Words {
		if _, scale := numeric.Unpack(word); !v.IsNull(row) {
			scales |= 1 << scale
		}
	}
	return scales&(scales-1) != 0 || len(v.Data) > 0
}
