package numeric

import (
	"bytes"
	"cmp"
	"encoding/binary"
)

// Compare orders values whatever their scales. NaN is above Infinity and equal to itself.
func Compare(a, b Value) int {
	if order, ok := CompareWords(a.Word, b.Word); ok {
		return order
	}
	sign := a.Sign()
	if order := cmp.Or(cmp.Compare(sign, b.Sign()), cmp.Compare(a.rank(), b.rank())); order != 0 || !a.IsFinite() {
		return order
	}
	var aBuffer, bBuffer [maxWordText]byte
	aWhole, aFraction := splitDigits(a.text(aBuffer[:0]))
	bWhole, bFraction := splitDigits(b.text(bBuffer[:0]))
	return sign * cmp.Or(
		cmp.Compare(len(aWhole), len(bWhole)),
		bytes.Compare(aWhole, bWhole),
		bytes.Compare(bytes.TrimRight(aFraction, "0"), bytes.TrimRight(bFraction, "0")))
}

// rank orders NaN and the infinities around the finite values.
func (v Value) rank() int {
	switch {
	case v.IsNaN():
		return 2
	case v.IsInf():
		return v.Sign()
	}
	return 0
}

// AppendOrder appends bytes that compare as Compare does. No value's bytes are a prefix of another's.
func (v Value) AppendOrder(dst []byte) []byte {
	const zeroClass = 2
	if dst = append(dst, byte(zeroClass+v.Sign()+v.rank())); !v.IsFinite() || v.Sign() == 0 {
		return dst
	}
	var buffer [maxWordText]byte
	whole, fraction := splitDigits(v.text(buffer[:0]))
	start := len(dst)
	dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(whole))), whole...)
	dst = append(append(dst, bytes.TrimRight(fraction, "0")...), 0)
	if v.Sign() < 0 {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
