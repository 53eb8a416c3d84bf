package numeric

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// The binary form is 16-bit fields: count | weight of the first group | sign | scale | count groups.
const (
	headerSize = 8

	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xC000
	signPositiveInfinity = 0xD000
	signNegativeInfinity = 0xF000

	infinityScale = 32 // means nothing, but PostgreSQL sends it
)

// AppendBinary appends the form that the wire protocol uses.
func (v Value) AppendBinary(dst []byte) []byte {
	switch {
	case v.IsNaN():
		return appendFields(dst, 0, 0, signNaN, 0)
	case v.IsInf() && v.Sign() > 0:
		return appendFields(dst, 0, 0, signPositiveInfinity, infinityScale)
	case v.IsInf():
		return appendFields(dst, 0, 0, signNegativeInfinity, infinityScale)
	}
	sign := signPositive
	if v.Sign() < 0 {
		sign = signNegative
	}
	var textBuffer, digitBuffer [maxWordText]byte
	whole, fraction := splitDigits(v.text(textBuffer[:0]))
	digits := bytes.Trim(append(append(digitBuffer[:0], whole...), fraction...), "0")
	exponent := v.exponent()
	padding := groupDigits - 1 - exponent&3
	count := (padding + len(digits) + groupDigits - 1) / groupDigits
	if len(digits) == 0 {
		count = 0
	}
	dst = appendFields(dst, count, exponent>>2, sign, len(fraction))
	for first := -padding; count > 0; first, count = first+groupDigits, count-1 {
		group := 0
		for i := first; i < first+groupDigits; i++ {
			if group *= 10; i >= 0 && i < len(digits) {
				group += int(digits[i] - '0')
			}
		}
		dst = appendFields(dst, group)
	}
	return dst
}

func appendFields(dst []byte, fields ...int) []byte {
	for _, field := range fields {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	return dst
}

// ParseBinary is the inverse of AppendBinary. Digits past the stated scale are dropped.
func ParseBinary(b []byte) (Value, error) {
	field := func(i int) int { return int(binary.BigEndian.Uint16(b[2*i:])) }
	if len(b) < headerSize || len(b) < headerSize+2*field(0) {
		return Value{}, sqlerr.New(pgerrcode.ProtocolViolation, "insufficient data left in message")
	}
	count, weight, sign, scale := field(0), int(int16(field(1))), field(2), field(3)
	switch {
	case len(b) > headerSize+2*count:
		return Value{}, sqlerr.New(pgerrcode.InvalidBinaryRepresentation, "incorrect binary data format")
	case scale > maxScale:
		return Value{}, errInvalidField("scale")
	case sign == signNaN:
		return nan, nil
	case sign == signPositiveInfinity:
		return positiveInfinity, nil
	case sign == signNegativeInfinity:
		return negativeInfinity, nil
	case sign != signPositive && sign != signNegative:
		return Value{}, errInvalidField("sign")
	}
	digits := make([]byte, 0, maxWordText)
	for pair := range slices.Chunk(b[headerSize:], 2) {
		group := binary.BigEndian.Uint16(pair)
		if group >= groupBase {
			return Value{}, errInvalidField("digit")
		}
		digits = append(digits, byte('0'+group/1000), byte('0'+group/100%10), byte('0'+group/10%10), byte('0'+group%10))
	}
	length := max((weight+1)*groupDigits+scale, 0)
	return fromDigits(sign == signNegative, appendZeros(digits, length-len(digits))[:length], scale), nil
}

func errInvalidField(name string) error {
	return sqlerr.New(pgerrcode.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, name)
}
