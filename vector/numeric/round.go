package numeric

import (
	"bytes"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

type rounding uint8

const (
	toZero    rounding = iota
	toNearest          // halves go away from zero
	toCeiling
	toFloor
)

// raises reports whether a magnitude goes up, given whether what it drops is anything, and at least a half.
func (r rounding) raises(negative, inexact, half bool) bool {
	return r == toNearest && half || inexact && (r == toCeiling && !negative || r == toFloor && negative)
}

// Round rounds to a scale, halves away from zero. A negative scale rounds to tens, hundreds and so on.
func Round(v Value, scale int) (Value, error) { return checked(rescale(v, scale, toNearest)) }

// RoundWord is the fast path of Round.
func RoundWord(word int64, scale int) (int64, bool) {
	return rescaleWord(word, min(max(scale, -maxIntegerDigits), maxScale), toNearest)
}

// Trunc is Round, but towards zero.
func Trunc(v Value, scale int) (Value, error) { return rescale(v, scale, toZero), nil }

// Ceil returns the least integer that is not below v.
func Ceil(v Value) Value { return rescale(v, 0, toCeiling) }

// Floor returns the greatest integer that is not above v.
func Floor(v Value) Value { return rescale(v, 0, toFloor) }

// Fit rounds v to the type numeric(precision, scale), and refuses it if it is too large.
func Fit(v Value, precision, scale int) (Value, error) {
	v = rescale(v, scale, toNearest)
	digits := precision - scale
	if v.IsNaN() || v.Sign() == 0 || v.IsFinite() && v.exponent() < digits {
		return v, nil
	}
	problem := "must round to an absolute value less than 10^" + strconv.Itoa(digits)
	if v.IsInf() {
		problem = "cannot hold an infinite value"
	} else if digits == 0 {
		problem = "must round to an absolute value less than 1"
	}
	return Value{}, sqlerr.New(pgerrcode.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, problem)
}

func checked(v Value) (Value, error) {
	if len(v.Text) > maxIntegerDigits && v.exponent() >= maxIntegerDigits {
		return Value{}, errOverflow
	}
	return v, nil
}

func rescale(v Value, scale int, mode rounding) Value {
	scale = min(max(scale, -maxIntegerDigits-1), maxScale)
	if !v.IsFinite() || scale == v.Scale() {
		return v
	}
	if word, ok := rescaleWord(v.Word, scale, mode); ok {
		return Value{Word: word}
	}
	var buffer [maxWordText]byte
	text := v.text(buffer[:0])
	whole, fraction := splitDigits(text)

	// Zeros in front take the carry, and give a negative scale digits to drop.
	digits := appendZeros(make([]byte, 0, maxWordText), 1+max(-scale-len(whole), 0))
	digits = append(digits, whole...)
	kept := len(digits) + scale
	digits = appendZeros(append(digits, fraction...), scale-len(fraction))
	digits, dropped := digits[:kept], digits[kept:]

	negative, inexact := text[0] == '-', len(bytes.TrimLeft(dropped, "0")) > 0
	if mode.raises(negative, inexact, inexact && dropped[0] >= '5') {
		increment(digits)
	}
	return fromDigits(negative, digits, scale)
}

func increment(digits []byte) {
	i := len(digits) - 1
	for ; digits[i] == '9'; i-- {
		digits[i] = '0'
	}
	digits[i]++
}

func rescaleWord(word int64, scale int, mode rounding) (int64, bool) {
	coefficient, present := Unpack(word)
	if IsWide(word) || scale >= wideScale || max(present-scale, scale-present) > maxPowerOfTen {
		return 0, false
	}
	if scale > present {
		return AddWords(word, int64(scale)) // a zero of that scale
	}
	unit := powersOfTen[present-scale]
	kept, dropped := coefficient/unit, magnitudeOf(coefficient%unit)
	if mode == toNearest { // with no branch on the digits
		kept += int64(signOf(coefficient)) & ((unit - 1 - 2*int64(dropped)) >> 63)
	} else if mode.raises(coefficient < 0, dropped != 0, false) {
		kept += int64(signOf(coefficient))
	}
	return Pack(kept*powersOfTen[max(-scale, 0)], max(scale, 0))
}
