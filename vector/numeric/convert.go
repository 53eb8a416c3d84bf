package numeric

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// FromInt returns n with scale 0.
func FromInt(n int64) Value { return FromScaled(n, 0) }

// FromScaled returns coefficient / 10^scale.
func FromScaled(coefficient int64, scale int) Value {
	if word, ok := Pack(coefficient, scale); ok {
		return Value{Word: word}
	}
	return fromUint128(coefficient < 0, 0, magnitudeOf(coefficient), scale)
}

// FromInt128 is FromScaled for a coefficient of two words, in two's complement.
func FromInt128(hi int64, lo uint64, scale int) Value {
	if hi >= 0 {
		return fromUint128(false, uint64(hi), lo, scale)
	}
	lo, borrow := bits.Sub64(0, lo, 0)
	return fromUint128(true, -uint64(hi)-borrow, lo, scale)
}

// FromBig is FromScaled for any coefficient.
func FromBig(coefficient *big.Int, scale int) (Value, error) {
	if coefficient.IsInt64() && uint(scale) <= maxScale {
		return FromScaled(coefficient.Int64(), scale), nil
	}
	digits, _ := splitDigits(coefficient.Append(nil, 10))
	return fromCheckedDigits(coefficient.Sign() < 0, digits, scale)
}

// Big returns the parts of a finite value: it is coefficient / 10^scale. The caller owns the coefficient.
func (v Value) Big() (coefficient *big.Int, scale int) {
	if !IsWide(v.Word) {
		small, scale := Unpack(v.Word)
		return big.NewInt(small), scale
	}
	whole, fraction := splitDigits(v.Text)
	coefficient, _ = new(big.Int).SetString(string(whole)+string(fraction), 10)
	if v.Text[0] == '-' {
		coefficient.Neg(coefficient)
	}
	return coefficient, len(fraction)
}

// FromFloat keeps the digits that a float of 32 or 64 bits is sure of, as PostgreSQL's casts do.
func FromFloat(f float64, bits int) Value {
	digits := 15
	if bits == 32 {
		digits = 6
	}
	var buffer [32]byte
	v, _ := Parse(strconv.AppendFloat(buffer[:0], f, 'g', digits, 64)) // every float is within the limits
	return v
}

// Int rounds to the nearest bigint, halves away from zero.
func (v Value) Int() (int64, error) {
	switch {
	case v.IsNaN():
		return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "cannot convert NaN to bigint")
	case v.IsInf():
		return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "cannot convert infinity to bigint")
	}
	v = rescale(v, 0, toNearest)
	if !IsWide(v.Word) {
		return v.Word >> ScaleBits, nil
	}
	n, err := strconv.ParseInt(string(v.Text), 10, 64)
	if err != nil {
		return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, "bigint out of range")
	}
	return n, nil
}

// Float returns the nearest float of 32 or 64 bits.
func (v Value) Float(bits int) (float64, error) {
	coefficient, scale := Unpack(v.Word)
	if bits == 64 && scale <= maxPowerOfTen && magnitudeOf(coefficient) <= 1<<53 {
		return float64(coefficient) / float64(powersOfTen[scale]), nil // both are exact, so this rounds once
	}
	if v.IsNaN() {
		return math.NaN(), nil
	}
	var buffer [maxWordText]byte
	f, err := strconv.ParseFloat(string(v.text(buffer[:0])), bits)
	if err == nil && (f != 0 || v.Sign() == 0) {
		return f, nil
	}
	name := "double precision"
	if bits == 32 {
		name = "real"
	}
	return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, `"%s" is out of range for type %s`, v, name)
}
