package numeric

import (
	"math"
	"math/bits"
)

// PostgreSQL keeps digits in groups of four. That shows in its binary form and in its result scales.
const (
	groupDigits = 4
	groupBase   = 10000
)

// leading returns up to count digits from the first that is not zero, and the power of ten of that first.
// The digits are padded with zeros to count. For zero, both results are zero.
func (v Value) leading(count int) (digits int64, exponent int) {
	if !IsWide(v.Word) {
		coefficient, scale := Unpack(v.Word)
		if coefficient == 0 {
			return 0, 0
		}
		digits = int64(magnitudeOf(coefficient))
		length := digitCount(digits)
		return digits * powersOfTen[max(count-length, 0)] / powersOfTen[max(length-count, 0)], length - 1 - scale
	}
	whole, fraction := splitDigits(v.Text)
	exponent = len(whole) - 1
	for _, part := range [][]byte{whole, fraction} {
		for i := 0; i < len(part) && count > 0; i++ {
			if digits = digits*10 + int64(part[i]-'0'); digits == 0 {
				exponent--
			} else {
				count--
			}
		}
	}
	if digits == 0 {
		return 0, 0
	}
	return digits * powersOfTen[count], exponent
}

func digitCount(n int64) int {
	count := bits.Len64(uint64(n)) * 1233 >> 12 // 1233/4096 is nearly log10(2)
	if n >= powersOfTen[count] {
		count++
	}
	return count
}

// exponent is the power of ten of the first digit that is not zero.
func (v Value) exponent() int {
	_, exponent := v.leading(1)
	return exponent
}

// firstGroup returns the first group of digits that is not zero, and its power of groupBase.
func (v Value) firstGroup() (group int64, weight int) {
	digits, exponent := v.leading(groupDigits)
	return digits / powersOfTen[groupDigits-1-exponent&3], exponent >> 2
}

// log10 estimates the logarithm of the magnitude, which may be far outside a float's range.
func (v Value) log10() float64 {
	const count = 13 // with more, that of 99999999999999999 would round up to 17
	digits, exponent := v.leading(count)
	return math.Log10(float64(digits)/float64(powersOfTen[count-1])) + float64(exponent)
}

// inexactScale picks the scale of a result that is about 10^exponent, from arguments of the given scale.
func inexactScale(exponent, argumentScale int) int {
	return min(max(inexactDigits-exponent, argumentScale), maxInexactScale)
}
