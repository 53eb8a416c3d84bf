// Package numeric is PostgreSQL's exact decimal type.
//
// A value that fits is one word, coefficient (58 bits, signed) | scale (6 bits), and arithmetic on
// such words allocates nothing. Any other value, NaN and the infinities included, is wide: it is
// kept as its text form. A value that fits a word is never wide, so each value and scale has one form.
//
// A result may share the Text of an argument.
package numeric

import (
	"bytes"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// ScaleBits is how many low bits of a word hold the scale.
const ScaleBits = 6

const wideScale = 1<<ScaleBits - 1

// PostgreSQL's limits.
const (
	maxIntegerDigits = 131072
	maxScale         = 16383

	// A result that cannot be exact gets at least this many digits, within this scale.
	inexactDigits   = 16
	maxInexactScale = 1000
)

var (
	errOverflow       = sqlerr.New(pgerrcode.NumericValueOutOfRange, "value overflows numeric format")
	errDivisionByZero = sqlerr.New(pgerrcode.DivisionByZero, "division by zero")

	one              = Value{Word: 1 << ScaleBits}
	nan              = Wide([]byte("NaN"))
	positiveInfinity = Wide([]byte("Infinity"))
	negativeInfinity = Wide([]byte("-Infinity"))
)

// A Value is an immutable number with its display scale. The zero Value is 0.
type Value struct {
	Word int64
	Text []byte // only if the word is wide
}

// IsWide reports whether a word stands for a value that is kept as text.
func IsWide(word int64) bool { return word&wideScale == wideScale }

// Wide returns the wide value whose Text this is.
func Wide(text []byte) Value { return Value{Word: wideScale, Text: text} }

// NaN returns the value that is not a number.
func NaN() Value { return nan }

// Inf returns the infinity of the given sign.
func Inf(sign int) Value {
	if sign < 0 {
		return negativeInfinity
	}
	return positiveInfinity
}

// IsNaN reports whether v is NaN.
func (v Value) IsNaN() bool { return len(v.Text) > 0 && v.Text[0] == 'N' }

// IsInf reports whether v is either infinity.
func (v Value) IsInf() bool { return len(v.Text) > 0 && v.Text[len(v.Text)-1] == 'y' }

// IsFinite reports whether v is neither NaN nor an infinity.
func (v Value) IsFinite() bool { return len(v.Text) == 0 || v.Text[len(v.Text)-1] <= '9' }

// Sign is -1, 0 or 1. For NaN, which sorts above every number, it is 1.
func (v Value) Sign() int {
	switch {
	case !IsWide(v.Word):
		return signOf(v.Word >> ScaleBits)
	case v.Text[0] == '-':
		return -1
	case v.Text[0] == '0' && len(bytes.TrimLeft(v.Text, "0.")) == 0:
		return 0
	}
	return 1
}

// Scale is the number of digits shown after the point; zero for NaN and the infinities.
func (v Value) Scale() int {
	if !IsWide(v.Word) {
		return int(v.Word & wideScale)
	}
	_, fraction := splitDigits(v.Text)
	return len(fraction)
}

// Normalize drops the fraction's trailing zeros, so that equal values have one form.
func Normalize(v Value) Value {
	if !IsWide(v.Word) {
		coefficient, scale := Unpack(v.Word)
		for scale > 0 && coefficient%10 == 0 {
			coefficient, scale = coefficient/10, scale-1
		}
		return FromScaled(coefficient, scale)
	}
	if v.Scale() == 0 {
		return v
	}
	return fromText(bytes.TrimSuffix(bytes.TrimRight(v.Text, "0"), []byte(".")))
}
