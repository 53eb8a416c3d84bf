package vector

import (
	"bytes"
	"slices"
	"sync/atomic"
)

var identity atomic.Pointer[[]int32]

// Identity returns the row numbers 0 to n-1. They are shared: do not change them.
func Identity(n int) []int32 {
	if rows := identity.Load(); rows != nil && len(*rows) >= n {
		return (*rows)[:n:n]
	}
	rows := make([]int32, max(2*n, BatchRows))
	for i := range rows {
		rows[i] = int32(i)
	}
	identity.Store(&rows)
	return rows[:n:n]
}

// Selected returns the rows of a Bool vector that are true, reusing the memory of rows.
func (v *Vector) Selected(rows []int32) []int32 {
	rows = slices.Grow(rows[:0], len(v.Words))[:len(v.Words)]
	n := 0
	for i, word := range v.Words {
		rows[n] = int32(i)
		n += int(word)
	}
	return rows[:n]
}

// Gather makes v the chosen rows of src. It borrows src's Data, so it lasts only as long as src does.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset()
	v.Kind = src.Kind
	v.appendWords(src, rows)
	if len(src.Data) > 0 {
		v.Borrow(src.Data)
	}
}

// Append adds copies of the chosen rows of src.
func (v *Vector) Append(src *Vector, rows []int32) { v.appendCopies(src, rows, false) }

func (v *Vector) appendCopies(src *Vector, rows []int32, paired bool) {
	first := len(v.Words)
	v.appendWords(src, rows)
	if len(src.Data) == 0 {
		return
	}
	words := v.Words[first:]
	if v.Kind.layout() != inData {
		for i, row := range rows {
			words[i] = v.Store(src, int(row))
		}
		return
	}
	var repeats []int32
	if paired {
		repeats = takeRepeats(words, src.Data)
	}
	v.adoptSpans(words, src.Data)
	for _, row := range repeats {
		words[row] = words[row-1]
	}
}

// copiedSize is the Size that a copy of some rows would have. Where rows share a value, that can be far above v's.
func (v *Vector) copiedSize(rows []int32) int {
	bytes := 8 * len(rows)
	switch layout := v.Kind.layout(); {
	case len(v.Data) == 0 || layout == inWord:
	case layout == inData:
		for _, row := range rows {
			bytes += int(v.Words[row] & lengthMask)
		}
	default:
		for _, row := range rows {
			bytes += len(v.Numeric(int(row)).Text)
		}
	}
	return bytes
}

// takeRepeats empties and returns the long values that equal the one before, as the new row of an update mostly does the old.
// Those can share a copy. No more than two do, so that Size stays a fair guide to the work in the rows.
func takeRepeats(words []int64, data []byte) (repeats []int32) {
	for row := 1; row < len(words); row++ {
		at, length := SpanOf(words[row])
		if before, lengthBefore := SpanOf(words[row-1]); length > shortBytes && length == lengthBefore &&
			bytes.Equal(data[at:at+length], data[before:before+length]) {
			repeats, words[row] = append(repeats, int32(row)), 0
		}
	}
	return repeats
}

// AppendRow adds a copy of one row of src.
func (v *Vector) AppendRow(src *Vector, row int) {
	if src.IsNull(row) {
		v.AppendNull()
		return
	}
	v.AppendWord(v.Store(src, row))
}

// Store copies what a row of src keeps in Data, and returns the word for it in v.
func (v *Vector) Store(src *Vector, row int) int64 {
	word := src.Words[row]
	switch layout := v.Kind.layout(); {
	case layout == inWord || word == 0:
		return word
	case layout == inData:
		return v.StoreBytes(src.Bytes(row))
	}
	return v.StoreNumeric(src.Numeric(row))
}

func (v *Vector) appendWords(src *Vector, rows []int32) {
	first := len(v.Words)
	v.Words = extend(v.Words, len(rows))
	gatherWords(v.Words[first:], src.Words, rows)
	if len(src.Nulls) == 0 {
		return
	}
	v.Nulls.gather(first, src.Nulls, rows)
}

func gatherWords(dst, src []int64, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// extend lengthens a slice by n. It doubles, because append's 25% steps copy a large column many times.
func extend[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		s = slices.Grow(s, max(n, len(s)))
	}
	return s[:len(s)+n]
}
