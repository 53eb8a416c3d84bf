package vector

import (
	"bytes"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/vector/numeric"
)

const (
	hashSeed       = 0x243f6a8885a308d3
	hashMultiplier = 0x9e3779b97f4a7c15
)

// Hash returns a hash of each of the n rows of columns, reusing the memory of hashes.
// Rows that are Equal get the same one.
func Hash(columns []*Vector, n int, hashes []uint64) []uint64 {
	hashes = slices.Grow(hashes[:0], n)[:n]
	for i := range hashes {
		hashes[i] = hashSeed
	}
	for _, column := range columns {
		column.mixInto(hashes)
	}
	return hashes
}

func (v *Vector) mixInto(hashes []uint64) {
	switch {
	case v.Kind.OrderedByWord():
		for i, word := range v.Words[:len(hashes)] {
			hashes[i] = mix(hashes[i], uint64(word))
		}
	case v.Kind.OrderedByBytes():
		for i := range hashes {
			hashes[i] = mix(hashes[i], xxh3.Hash(v.Bytes(i)))
		}
	case v.Kind == Numeric:
		for i, word := range v.Words[:len(hashes)] {
			if _, scale := numeric.Unpack(word); scale != 0 { // an integer has one spelling
				word = int64(v.canonicalWord(i))
			}
			hashes[i] = mix(hashes[i], uint64(word))
		}
	default:
		for i := range hashes {
			hashes[i] = mix(hashes[i], v.canonicalWord(i))
		}
	}
}

// canonicalWord gives one word to values that are equal but spelled differently, such as 1.0 and 1.00.
func (v *Vector) canonicalWord(row int) uint64 {
	switch k := v.Kind; {
	case k.IsFloat():
		return floatOrder(v.Floats()[row])
	case k == Numeric:
		n := numeric.Normalize(v.Numeric(row))
		if numeric.IsWide(n.Word) {
			return xxh3.Hash(n.Text)
		}
		return uint64(n.Word)
	case k == Interval:
		days, micros := v.Interval(row).Span()
		return mix(uint64(days), hashSeed) ^ uint64(micros)
	case k == JSONB:
		return v.JSONB(row).Hash()
	case k == Char:
		return xxh3.Hash(v.Unpadded(row))
	case k.IsArray():
		elements, hash := v.Elements(row), uint64(hashSeed)
		for i := range elements.Len() {
			hash = mix(hash, elements.canonicalWord(i))
		}
		return hash
	case k == Record:
		return hashRecord(v.Fields(row))
	case k.UsesData():
		return xxh3.Hash(v.Bytes(row))
	}
	return uint64(v.Words[row])
}

// floatOrder maps floats to integers in the order of CompareFloats.
func floatOrder(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}

func mix(hash, word uint64) uint64 { return fold(hash^word, hashMultiplier) }

// Equal reports whether two rows fall in one group. Two NULLs do.
func Equal(a *Vector, i int, b *Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) == b.IsNull(j)
	case a.Kind.OrderedByWord():
		return a.Words[i] == b.Words[j]
	case a.Kind.OrderedByBytes():
		return bytes.Equal(a.Bytes(i), b.Bytes(j))
	}
	return Identical(a, i, b, j) || Compare(a, i, b, j) == 0
}
