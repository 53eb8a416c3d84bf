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

// Bit is Has as 1 or 0, for a loop that must not branch on it.
func (b Bitmap) Bit(row int) uint64 {
	if word := row >> 6; word < len(b) {
		return b[word] >> (row & 63) & 1
	}
	return 0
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

// gather adds first+i for each rows[i] that src has.
func (b *Bitmap) gather(first int, src Bitmap, rows []int32) {
	for len(rows) > 0 {
		n, word := min(64-first&63, len(rows)), uint64(0)
		for i, row := range rows[:n] {
			word |= src.Bit(int(row)) << (i & 63)
		}
		if word != 0 {
			b.cover(first>>6 + 1)
			(*b)[first>>6] |= word << (first & 63)
		}
		first, rows = first+n, rows[n:]
	}
}

func (b *Bitmap) cover(words int) {
	for len(*b) < words {
		*b = append(*b, 0)
	}
}
