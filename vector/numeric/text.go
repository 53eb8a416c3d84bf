package numeric

import (
	"bytes"
	"math/bits"
	"strconv"
)

// maxWordText is room enough for the text form of any word.
const maxWordText = len("-0.") + wideScale

// AppendText appends the text form.
func (v Value) AppendText(dst []byte) []byte {
	if IsWide(v.Word) {
		return append(dst, v.Text...)
	}
	var buffer [20]byte
	coefficient, scale := Unpack(v.Word)
	return appendDigits(dst, coefficient < 0, strconv.AppendUint(buffer[:0], magnitudeOf(coefficient), 10), scale)
}

func (v Value) String() string { return string(v.AppendText(nil)) }

// text returns the text form, using buffer only if v does not hold it already.
func (v Value) text(buffer []byte) []byte {
	if IsWide(v.Word) {
		return v.Text
	}
	return v.AppendText(buffer)
}

// appendDigits appends the text form of a coefficient, given as digits with no leading zero.
func appendDigits(dst []byte, negative bool, digits []byte, scale int) []byte {
	if negative {
		dst = append(dst, '-')
	}
	whole := max(len(digits)-scale, 0)
	if dst = append(dst, digits[:whole]...); whole == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(appendZeros(append(dst, '.'), scale-len(digits)), digits[whole:]...)
	}
	return dst
}

func appendZeros(dst []byte, count int) []byte {
	for range count {
		dst = append(dst, '0')
	}
	return dst
}

// splitDigits returns what stands before and after the point of a text form.
func splitDigits(text []byte) (whole, fraction []byte) {
	if text[0] == '-' {
		text = text[1:]
	}
	if point := bytes.IndexByte(text, '.'); point >= 0 {
		return text[:point], text[point+1:]
	}
	return text, nil
}

// fromText returns the value of a finite text form, which it may keep.
func fromText(text []byte) Value {
	if word, ok := parseWord(text); ok {
		return Value{Word: word}
	}
	return Wide(text)
}

// fromDigits returns digits / 10^scale. The scale may be negative.
func fromDigits(negative bool, digits []byte, scale int) Value {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) == 0 {
		negative, scale = false, max(scale, 0)
	}
	var buffer [maxWordText]byte
	text := appendZeros(appendDigits(buffer[:0], negative, digits, max(scale, 0)), -scale)
	if word, ok := parseWord(text); ok {
		return Value{Word: word}
	}
	return Wide(bytes.Clone(text))
}

// fromUint128 is fromDigits for a magnitude of at most 2^127.
func fromUint128(negative bool, hi, lo uint64, scale int) Value {
	if hi == 0 && lo <= maxCoefficient+1 {
		coefficient := int64(lo)
		if negative {
			coefficient = -coefficient
		}
		if word, ok := Pack(coefficient, scale); ok {
			return Value{Word: word}
		}
	}
	const lowDigits, lowLimit = 19, 1e19
	var buffer, lowBuffer [2 * lowDigits]byte
	if hi == 0 && lo > maxCoefficient+1 && scale >= 0 { // as most quotients are
		digits := strconv.AppendUint(buffer[:0], lo, 10)
		return Wide(appendDigits(make([]byte, 0, len("-0.")+max(len(digits), scale)), negative, digits, scale))
	}
	high, low := bits.Div64(hi, lo, lowLimit)
	tail := strconv.AppendUint(lowBuffer[:0], low, 10)
	digits := appendZeros(strconv.AppendUint(buffer[:0], high, 10), lowDigits-len(tail))
	return fromDigits(negative, append(digits, tail...), scale)
}
