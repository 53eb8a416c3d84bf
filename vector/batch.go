package vector

import (
	"iter"
	"math"
	"slices"
)

// BatchRows is how many rows a batch should have. Consumers accept any number.
const BatchRows = 2048

// OnTime is an entry of Batch.Met that makes no row late.
const OnTime = math.MinInt64

// A Batch is rows, held as columns of equal length. It may have no columns.
type Batch struct {
	Columns []*Vector
	Len     int
	// Weights says how many times each row is added or, if negative, retracted. Empty means once each.
	Weights []int64
	// Met makes a row late if its event time is before its entry, the watermark that it met. Empty means none is late.
	Met []int64
}

// NewBatch returns an empty batch with a column of each kind.
func NewBatch(kinds []Kind) *Batch {
	b := &Batch{Columns: make([]*Vector, len(kinds))}
	for i, kind := range kinds {
		b.Columns[i] = New(kind)
	}
	return b
}

// NewBatchLike returns an empty batch with room for as many rows as b has, and for a little more text.
func NewBatchLike(b *Batch) *Batch {
	like := NewBatch(b.Kinds())
	for i, column := range like.Columns {
		size := len(b.Columns[i].Data)
		column.Words, column.Data = make([]int64, 0, b.Len), make([]byte, 0, size+size/8)
	}
	return like
}

// HasRoomFor reports whether a batch that is being filled should take so many more rows.
func (b *Batch) HasRoomFor(rows int) bool {
	return b.Len == 0 || b.Len+rows <= BatchRows && b.Size() < fullBytes
}

// CopiedSize is about the Size that a copy of some rows would have.
func (b *Batch) CopiedSize(rows []int32) (bytes int) {
	for _, column := range b.Columns {
		bytes += column.copiedSize(rows)
	}
	return bytes
}

// Fitting returns how many of some rows can be copied in about so many bytes, or else one.
func (b *Batch) Fitting(rows []int32, bytes int) int {
	for n := min(len(rows), bytes/(8*max(len(b.Columns), 1))); n > 1; {
		size := b.CopiedSize(rows[:n])
		if size <= bytes+bytes/16 {
			return n
		}
		n = n * bytes / size
	}
	return 1
}

// Reserve makes room for so many times the rows that b has.
func (b *Batch) Reserve(times float64) {
	for _, column := range b.Columns {
		column.Words, column.Data = reserved(column.Words, times), reserved(column.Data, times)
	}
	b.Weights = reserved(b.Weights, times)
}

func reserved[T any](s []T, times float64) []T { return slices.Grow(s, int(float64(len(s))*(times-1))) }

// Kinds returns the kind of each column.
func (b *Batch) Kinds() []Kind {
	result := make([]Kind, len(b.Columns))
	for i, column := range b.Columns {
		result[i] = column.Kind
	}
	return result
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	for _, column := range b.Columns {
		column.Reset()
	}
	b.Len, b.Weights, b.Met = 0, b.Weights[:0], b.Met[:0]
}

// Weight returns one row's weight.
func (b *Batch) Weight(row int) int64 {
	if len(b.Weights) == 0 {
		return 1
	}
	return b.Weights[row]
}

// With returns a batch of the same rows that has other columns.
func (b *Batch) With(columns []*Vector) Batch {
	return Batch{Columns: columns, Len: b.Len, Weights: b.Weights, Met: b.Met}
}

// Positions returns those of the first n columns.
func Positions(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Pick returns the columns at the given positions, reusing the memory of into.
func (b *Batch) Pick(positions []int, into []*Vector) []*Vector {
	into = into[:0]
	for _, position := range positions {
		into = append(into, b.Columns[position])
	}
	return into
}

// Gather makes b the chosen rows of src. It borrows src's text, so it lasts only as long as src does.
func (b *Batch) Gather(src *Batch, rows []int32) {
	for len(b.Columns) < len(src.Columns) {
		b.Columns = append(b.Columns, new(Vector))
	}
	b.Columns = b.Columns[:len(src.Columns)]
	for i, column := range b.Columns {
		column.Gather(src.Columns[i], rows)
	}
	b.Len, b.Weights, b.Met = 0, b.Weights[:0], b.Met[:0]
	b.appendAttributes(src, rows)
}

// Append adds copies of the chosen rows of src, whose columns must be of the same kinds.
func (b *Batch) Append(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.appendCopies(src.Columns[i], rows, len(src.Weights) > 0)
	}
	b.appendAttributes(src, rows)
}

// AppendAll adds a copy of src.
func (b *Batch) AppendAll(src *Batch) { b.Append(src, Identity(src.Len)) }

// Clone returns a copy that shares no memory with b.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(b.Kinds())
	clone.AppendAll(b)
	return clone
}

// Flattened returns the rows with no weights, each as often as it is added. It borrows b's text.
func (b *Batch) Flattened() *Batch {
	var rows []int32
	for row := range b.Len {
		for range b.Weight(row) {
			rows = append(rows, int32(row))
		}
	}
	flat := new(Batch)
	flat.Gather(&Batch{Columns: b.Columns, Met: b.Met}, rows)
	return flat
}

// Size is the memory that the rows take, in bytes.
func (b *Batch) Size() int {
	size := 8 * (len(b.Weights) + len(b.Met))
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

func (b *Batch) appendAttributes(src *Batch, rows []int32) {
	b.Weights = appendOptional(b.Weights, b.Len, src.Weights, rows, 1)
	b.Met = appendOptional(b.Met, b.Len, src.Met, rows, OnTime)
	b.Len += len(rows)
}

// appendOptional appends to a per-row attribute that is left empty while every row has the usual value.
func appendOptional(dst []int64, dstRows int, src []int64, rows []int32, usual int64) []int64 {
	if len(dst) == 0 && len(src) == 0 {
		return dst
	}
	if len(src) == 0 {
		dstRows += len(rows)
		rows = nil
	}
	for len(dst) < dstRows {
		dst = append(dst, usual)
	}
	dst = extend(dst, len(rows))
	gatherWords(dst[dstRows:], src, rows)
	return dst
}

// Ranges yields the row numbers from 0 to n-1, a batch's worth at a time. Each slice is reused.
func Ranges(n int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		rows := make([]int32, min(n, BatchRows))
		for first := 0; first < n; first += BatchRows {
			rows = rows[:min(BatchRows, n-first)]
			for i := range rows {
				rows[i] = int32(first + i)
			}
			if !yield(rows) {
				return
			}
		}
	}
}
