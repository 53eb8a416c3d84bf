package vector

import (
	"encoding/binary"
	"encoding/json"
	"unsafe"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// The stored form of a batch is little-endian 64-bit words, so that decoding copies nothing:
//
//	rows | columns | list of weights | list of met | column ...
//	column = kind | list of words | list of NULL bits | bytes of data | data, padded to a word
//	list   = count | word ...

// Encode appends the stored form of b. All of each column's Data is written, gaps too.
func (b *Batch) Encode(dst []byte) []byte {
	dst = appendWord(appendWord(dst, b.Len), len(b.Columns))
	dst = appendList(appendList(dst, b.Weights), b.Met)
	for _, v := range b.Columns {
		dst = appendList(appendList(appendWord(dst, int(v.Kind)), v.Words), v.Nulls)
		dst = append(appendWord(dst, len(v.Data)), v.Data...)
		dst = append(dst, make([]byte, -len(v.Data)&7)...)
	}
	return dst
}

// DecodeBatch reads what Encode wrote, and returns the bytes after it.
// The batch points into src, which must start on a word boundary, and may not be changed.
func DecodeBatch(src []byte) (b *Batch, rest []byte, err error) {
	d := decoder{src: src}
	b = &Batch{Len: d.word()}
	columns := d.word()
	b.Weights, b.Met = decodeList[int64](&d), decodeList[int64](&d)
	for i := 0; i < columns && !d.failed; i++ {
		v := &Vector{Kind: Kind(d.word()), Words: decodeList[int64](&d), Nulls: decodeList[uint64](&d)}
		size := d.word()
		v.Borrow(d.take(size))
		d.take(-size & 7)
		d.failed = d.failed || len(v.Words) != b.Len
		b.Columns = append(b.Columns, v)
	}
	fits := func(list []int64) bool { return len(list) == 0 || len(list) == b.Len }
	if d.failed || b.Len < 0 || !fits(b.Weights) || !fits(b.Met) {
		return nil, nil, sqlerr.New(pgerrcode.DataCorrupted, "stored rows are damaged")
	}
	return b, d.src, nil
}

// MarshalJSON lets a plan hold constants.
func (v *Vector) MarshalJSON() ([]byte, error) {
	b := Batch{Columns: []*Vector{v}, Len: v.Len()}
	return json.Marshal(b.Clone().Encode(nil))
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (v *Vector) UnmarshalJSON(text []byte) error {
	var stored []byte
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	b, _, err := DecodeBatch(stored)
	if err == nil {
		*v = *b.Columns[0]
	}
	return err
}

func appendWord(dst []byte, word int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(word))
}

func appendList[T int64 | uint64](dst []byte, words []T) []byte {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
	return append(appendWord(dst, len(words)), raw...)
}

type decoder struct {
	src    []byte
	failed bool
}

func (d *decoder) take(n int) []byte {
	if n < 0 || n > len(d.src) {
		d.failed = true
		return nil
	}
	taken := d.src[:n]
	d.src = d.src[n:]
	return taken
}

func (d *decoder) word() int {
	if raw := d.take(8); raw != nil {
		return int(binary.LittleEndian.Uint64(raw))
	}
	return 0
}

func decodeList[T int64 | uint64](d *decoder) []T {
	count := d.word()
	d.failed = d.failed || uint(count) > uint(len(d.src)) // or else its bytes could overflow
	raw := d.take(8 * count)
	if len(raw) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/8)
}
