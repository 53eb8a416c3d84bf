package aggregate

import (
	"encoding/binary"
	"math/big"
	"unsafe"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A reader consumes what this package encoded. Storage has checked the bytes, so it does not.
type reader []byte

func (r *reader) int() int64 {
	n, size := binary.Varint(*r)
	*r = (*r)[size:]
	return n
}

func (r *reader) take(size int64) []byte {
	b := (*r)[:size]
	*r = (*r)[size:]
	return b
}

func (r *reader) bytes() []byte { return r.take(r.int()) }

func (r *reader) big() *big.Int {
	sign, n := r.int(), new(big.Int).SetBytes(r.bytes())
	if sign < 0 {
		n.Neg(n)
	}
	return n
}

func appendBig(dst []byte, n *big.Int) []byte {
	return appendBytes(appendInt(dst, int64(n.Sign())), n.Bytes())
}

func appendInt(dst []byte, n int64) []byte { return binary.AppendVarint(dst, n) }

func appendBytes[B string | []byte](dst []byte, b B) []byte {
	return append(appendInt(dst, int64(len(b))), b...)
}

// An encoded value is a tag, then: nothing for a NULL, a word, or bytes with their length.
const (
	tagNull = iota
	tagWord
	tagBytes
)

// appendValue encodes a row exactly: twins get different bytes.
func appendValue(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, tagNull)
	case v.Kind == vector.Numeric && numeric.IsWide(v.Words[row]):
		return appendBytes(append(dst, tagBytes), v.Numeric(row).Text)
	case v.Kind != vector.Numeric && v.Kind.UsesData():
		return appendBytes(append(dst, tagBytes), v.Bytes(row))
	}
	return appendInt(append(dst, tagWord), v.Words[row])
}

// row appends a value to each vector.
func (r *reader) row(dst []*vector.Vector) {
	for _, v := range dst {
		switch tag := r.take(1)[0]; {
		case tag == tagNull:
			v.AppendNull()
		case tag == tagWord:
			v.AppendWord(r.int())
		case v.Kind == vector.Numeric:
			v.AppendWord(v.StoreNumeric(numeric.Wide(r.bytes())))
		default:
			v.AppendBytes(r.bytes())
		}
	}
}

// borrowString views b as a string, which lasts only until b changes.
func borrowString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
