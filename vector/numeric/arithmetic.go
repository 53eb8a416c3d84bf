package numeric

import (
	"math"
	"math/big"
	"math/bits"
)

// Neg returns -v.
func Neg(v Value) Value {
	switch {
	case !IsWide(v.Word):
		coefficient, scale := Unpack(v.Word)
		return FromScaled(-coefficient, scale)
	case v.IsNaN() || v.Sign() == 0:
		return v
	case v.Sign() < 0:
		return fromText(v.Text[1:])
	}
	return fromText(append([]byte("-"), v.Text...))
}

// Abs returns the magnitude of v.
func Abs(v Value) Value {
	if v.Sign() < 0 {
		return Neg(v)
	}
	return v
}

// Add returns a + b, at the greater of their scales.
func Add(a, b Value) (Value, error) {
	if word, ok := AddWords(a.Word, b.Word); ok {
		return Value{Word: word}, nil
	}
	if !a.IsFinite() || !b.IsFinite() {
		return FromFloat(a.outline()+b.outline(), 64), nil
	}
	x, y, scale := alignBig(a, b)
	return FromBig(x.Add(x, y), scale)
}

// Sub returns a - b, at the greater of their scales.
func Sub(a, b Value) (Value, error) { return Add(a, Neg(b)) }

// Mul returns a × b, at the sum of their scales.
func Mul(a, b Value) (Value, error) {
	if !IsWide(a.Word) && !IsWide(b.Word) {
		x, xScale := Unpack(a.Word)
		y, yScale := Unpack(b.Word)
		hi, lo := bits.Mul64(magnitudeOf(x), magnitudeOf(y))
		return fromUint128(x^y < 0, hi, lo, xScale+yScale), nil
	}
	if !a.IsFinite() || !b.IsFinite() {
		return FromFloat(a.outline()*b.outline(), 64), nil
	}
	x, xScale := a.Big()
	y, yScale := b.Big()
	x.Mul(x, y)
	scale := xScale + yScale
	if scale > maxScale {
		x, scale = quotientBig(x, bigPowerOfTen(scale-maxScale), toNearest), maxScale
	}
	return FromBig(x, scale)
}

// Div returns a / b, rounded to at least 16 digits and to no smaller a scale than either has.
func Div(a, b Value) (Value, error) { return divide(a, b, quotientScale(a, b), toNearest) }

// DivTrunc returns the integer part of a / b.
func DivTrunc(a, b Value) (Value, error) { return divide(a, b, 0, toZero) }

// Mod returns what DivTrunc leaves over, which has the sign of a.
func Mod(a, b Value) (Value, error) {
	switch {
	case b.Sign() == 0 && !a.IsNaN():
		return Value{}, errDivisionByZero
	case !a.IsFinite() || b.IsNaN():
		return nan, nil
	case b.IsInf():
		return a, nil
	}
	if x, y, ok := align(a.Word, b.Word); ok && commonScale(a.Word, b.Word) < wideScale {
		return FromScaled(x%y, commonScale(a.Word, b.Word)), nil
	}
	x, y, scale := alignBig(a, b)
	return FromBig(x.Rem(x, y), scale)
}

func quotientScale(a, b Value) int {
	if !a.IsFinite() || !b.IsFinite() {
		return 0
	}
	aGroup, aWeight := a.firstGroup()
	bGroup, bWeight := b.firstGroup()
	weight := aWeight - bWeight
	if aGroup <= bGroup {
		weight--
	}
	return inexactScale(weight*groupDigits, max(a.Scale(), b.Scale()))
}

func divide(a, b Value, scale int, mode rounding) (Value, error) {
	switch {
	case b.Sign() == 0 && !a.IsNaN():
		return Value{}, errDivisionByZero
	case !a.IsFinite() || !b.IsFinite():
		return FromFloat(a.outline()/b.outline(), 64), nil
	}
	if quotient, ok := divideWords(a.Word, b.Word, scale, mode); ok {
		return quotient, nil
	}
	x, y, _ := alignBig(a, b)
	return FromBig(quotientBig(x.Mul(x, bigPowerOfTen(scale)), y, mode), scale)
}

// divideWords divides in 128 bits, if the scaled dividend fits them.
func divideWords(a, b int64, scale int, mode rounding) (Value, bool) {
	x, xScale := Unpack(a)
	y, yScale := Unpack(b)
	shift := scale + yScale - xScale
	fits := shift <= 2*maxPowerOfTen
	if shift < 0 {
		x, y, fits = align(a, b)
		shift, fits = scale, fits && scale <= maxPowerOfTen
	}
	if IsWide(a) || IsWide(b) || !fits {
		return Value{}, false
	}
	first := max(shift-maxPowerOfTen, 0)
	excess, dividend := bits.Mul64(magnitudeOf(x), uint64(powersOfTen[first]))
	if excess != 0 {
		return Value{}, false
	}
	divisor := magnitudeOf(y)
	hi, lo := bits.Mul64(dividend, uint64(powersOfTen[shift-first]))
	lo, remainder := bits.Div64(hi%divisor, lo, divisor)
	hi /= divisor
	if mode.raises(x^y < 0, remainder != 0, 2*remainder >= divisor) {
		if lo++; lo == 0 {
			hi++
		}
	}
	return fromUint128(x^y < 0, hi, lo, scale), true
}

func quotientBig(x, y *big.Int, mode rounding) *big.Int {
	sign := x.Sign() * y.Sign()
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if mode.raises(sign < 0, remainder.Sign() != 0, remainder.Lsh(remainder, 1).CmpAbs(y) >= 0) {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	return quotient
}

// alignBig returns the coefficients of two finite values at the greater of their scales.
func alignBig(a, b Value) (x, y *big.Int, scale int) {
	x, xScale := a.Big()
	y, yScale := b.Big()
	if xScale < yScale {
		x.Mul(x, bigPowerOfTen(yScale-xScale))
	} else if yScale < xScale {
		y.Mul(y, bigPowerOfTen(xScale-yScale))
	}
	return x, y, max(xScale, yScale)
}

func bigPowerOfTen(n int) *big.Int {
	if n <= maxPowerOfTen {
		return big.NewInt(powersOfTen[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// outline reduces a finite value to its sign. NaN and the infinities follow the rules of floats,
// so arithmetic on outlines gives the result whenever an argument is one of them.
func (v Value) outline() float64 {
	switch {
	case v.IsNaN():
		return math.NaN()
	case v.IsInf():
		return math.Inf(v.Sign())
	}
	return float64(v.Sign())
}
