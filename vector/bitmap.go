package vector

import (
	"iter"
	"math/bits"
)

// A Bitmap is a set of row numbers. Rows past its end are not in it, so an empty one costs nothing.
type Bitmap []uint64

// Has reports whether row is in the set.
func (b Bitmap) Has(row int) bool {
	word := row >> 6
	return word < len(b) && b[word]>>(row&63)&1 != 0
}

// Add puts row in the set.
func (b *Bitmap) Add(row int) {
	b.cover(row>>6 + 1)
	(*b)[row>>6] |= 1 << (row & 63)
}

// Remove takes row out of the set.
func (b Bitmap) Remove(row int) {
	if word := row >> 6; word < len(b) {
		b[word] &^= 1 << (row & 63)
	}
}

// Union adds every row of other.
func (b *Bitmap) Union(other Bitmap) {
	b.cover(len(other))
	for i, word := range other {
		(*b)[i] |= word
	}
}

// Any reports whether the set has a row.
func (b Bitmap) Any() bool {
	for _, word := range b {
		if word != 0 {
			return true
		}
	}
	return false
}

// All yields the rows in ascending order.
func (b Bitmap) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (b *Bitmap) cover(words int) {
	for len(*b) < words {
		*b = append(*b, 0)
	}
}
