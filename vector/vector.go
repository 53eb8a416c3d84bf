package vector

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/jsonb"
	"github.com/streamsql/streamsql/vector/numeric"
)

const (
	lengthBits = 30
	lengthMask = 1<<lengthBits - 1

	// MaxValueSize is the most bytes that one value may have.
	MaxValueSize = lengthMask
)

// A Vector is a column of values of one kind. The package comment gives the layout.
// The zero Vector is an empty one of kind Unknown.
type Vector struct {
	Kind  Kind
	Words []int64
	Nulls Bitmap
	Data  []byte

	borrowed bool // Data belongs to someone else, so Reset may not reuse it
}

// New returns an empty vector.
func New(kind Kind) *Vector { return &Vector{Kind: kind} }

// Len is the number of rows.
func (v *Vector) Len() int { return len(v.Words) }

// Reset empties the vector and keeps its memory.
func (v *Vector) Reset() {
	v.Words, v.Nulls, v.Data = v.Words[:0], v.Nulls[:0], v.Data[:0]
	if v.borrowed {
		v.Data, v.borrowed = nil, false
	}
}

// Resize resets the vector to n rows, none NULL, and returns their words for the caller to fill.
func (v *Vector) Resize(n int) []int64 {
	v.Reset()
	v.Words = slices.Grow(v.Words, n)[:n]
	return v.Words
}

// Borrow makes the vector's spans refer to data, which it will not write to.
func (v *Vector) Borrow(data []byte) {
	v.Data, v.borrowed = slices.Clip(data), true
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.Nulls.Has(row) }

// SetNull makes a row NULL.
func (v *Vector) SetNull(row int) {
	v.Nulls.Add(row)
	v.Words[row] = 0
}

// Floats returns the words of a Float4 or Float8 vector as numbers. They share memory.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// Span returns the word for Data[offset : offset+length].
func Span(offset, length int) int64 { return int64(offset)<<lengthBits | int64(length) }

// SpanOf is the inverse of Span.
func SpanOf(word int64) (offset, length int) {
	return int(uint64(word) >> lengthBits), int(word & lengthMask)
}

// Bytes returns a row's text without copying it.
func (v *Vector) Bytes(row int) []byte {
	offset, length := SpanOf(v.Words[row])
	return v.Data[offset : offset+length]
}

// Unpadded returns a row's text without trailing spaces: what counts of a Char.
func (v *Vector) Unpadded(row int) []byte { return bytes.TrimRight(v.Bytes(row), " ") }

// Elements returns a row's array as a vector that points into v, and may not be changed. For a NULL it is empty.
func (v *Vector) Elements(row int) Vector {
	return decodeElements(v.Kind.AsArray().Element(), v.Bytes(row))
}

func decodeElements(kind Kind, array []byte) Vector {
	d, elements := decoder{src: array}, Vector{Kind: kind}
	if len(d.src) > 0 {
		elements.Words, elements.Nulls = decodeList[int64](&d), decodeList[uint64](&d)
		elements.Borrow(d.src)
	}
	return elements
}

// JSONB returns a row's jsonb without copying it.
func (v *Vector) JSONB(row int) jsonb.Value { return v.Bytes(row) }

// Numeric returns a row's number. A wide one points into the vector.
func (v *Vector) Numeric(row int) numeric.Value {
	word := v.Words[row]
	if !numeric.IsWide(word) {
		return numeric.Value{Word: word}
	}
	offset, length := SpanOf(word)
	return numeric.Wide(v.Data[offset : offset+length>>numeric.ScaleBits])
}

// Interval returns a row's interval; for a NULL, zero.
func (v *Vector) Interval(row int) datetime.Interval {
	b := v.Bytes(row)
	if len(b) == 0 {
		return datetime.Interval{}
	}
	return datetime.Interval{
		Micros: int64(binary.LittleEndian.Uint64(b)),
		Days:   int32(binary.LittleEndian.Uint32(b[8:])),
		Months: int32(binary.LittleEndian.Uint32(b[12:])),
	}
}

// StoreBytes copies b into Data and returns the word for it.
func (v *Vector) StoreBytes(b []byte) int64 {
	v.Data = append(v.Data, b...)
	return Span(len(v.Data)-len(b), len(b))
}

// IsTooLong reports whether no value may have so many bytes. If only the memory budget forbids it, see ceiling.Enforce.
func IsTooLong(bytes int) bool {
	if bytes > MaxValueSize {
		return true
	}
	if bytes > ceiling.Bytes() {
		ceiling.Enforce(bytes)
	}
	return false
}

// SpanFrom returns the word for what has been appended to Data since it had the given length.
func (v *Vector) SpanFrom(start int) (int64, error) {
	if IsTooLong(len(v.Data) - start) {
		return 0, sqlerr.New(pgerrcode.ProgramLimitExceeded, "a value exceeds the limit of 1 GB")
	}
	return Span(start, len(v.Data)-start), nil
}

// StoreNumeric returns the word for n, copying it into Data if it is wide.
func (v *Vector) StoreNumeric(n numeric.Value) int64 {
	if !numeric.IsWide(n.Word) {
		return n.Word
	}
	v.Data = append(v.Data, n.Text...)
	return Span(len(v.Data)-len(n.Text), len(n.Text)<<numeric.ScaleBits) | n.Word
}

// StoreInterval copies i into Data and returns the word for it.
func (v *Vector) StoreInterval(i datetime.Interval) int64 {
	start := len(v.Data)
	v.Data = binary.LittleEndian.AppendUint64(v.Data, uint64(i.Micros))
	v.Data = binary.LittleEndian.AppendUint64(v.Data, uint64(uint32(i.Days))|uint64(i.Months)<<32)
	return Span(start, len(v.Data)-start)
}

// AppendNull adds a NULL row.
func (v *Vector) AppendNull() {
	v.Nulls.Add(len(v.Words))
	v.Words = append(v.Words, 0)
}

// AppendWord adds a row: an integer, date or timestamp, or what a Store method returned.
func (v *Vector) AppendWord(word int64) { v.Words = append(v.Words, word) }

// AppendBool adds a Bool row.
func (v *Vector) AppendBool(b bool) { v.AppendWord(BoolWord(b)) }

// AppendFloat adds a Float4 or Float8 row.
func (v *Vector) AppendFloat(f float64) { v.AppendWord(int64(math.Float64bits(f))) }

// AppendBytes adds a text row.
func (v *Vector) AppendBytes(b []byte) { v.AppendWord(v.StoreBytes(b)) }

// AppendString adds a text row.
func (v *Vector) AppendString(s string) {
	v.AppendWord(Span(len(v.Data), len(s)))
	v.Data = append(v.Data, s...)
}

// BoolWord returns the word for b. It compiles to no branch.
func BoolWord(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Size is the memory that the rows take, in bytes.
func (v *Vector) Size() int { return 8*(len(v.Words)+len(v.Nulls)) + len(v.Data) }

// Footprint is the memory that the vector owns, in bytes, with its room to grow.
// An operator may still point at a vector that it was lent and another worker is now filling, where any size will do.
//
//go:norace
func (v *Vector) Footprint() int {
	return 8*(cap(v.Words)+cap(v.Nulls)) + cap(v.Data)*int(BoolWord(!v.borrowed))
}

// OwnData is the length of Data, unless that is borrowed.
func (v *Vector) OwnData() int { return len(v.Data) * int(BoolWord(!v.borrowed)) }
