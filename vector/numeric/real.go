package numeric

import (
	"math"
	"math/big"
)

// guardDigits are computed past a result's scale. They make an irrational result round correctly,
// unless it is within 10^-20 of a unit from a half.
const guardDigits = 20

// precisionFor returns the bits that carry the given decimal digits and the guard digits, with some to spare.
func precisionFor(digits int) uint {
	return uint(float64(max(digits, 0)+guardDigits)*math.Log2(10)) + 64
}

func newReal(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

// real returns a finite value as a binary float.
func (v Value) real(precision uint) *big.Float {
	coefficient, scale := v.Big()
	x := newReal(precision).SetInt(coefficient)
	return x.Quo(x, newReal(precision).SetInt(bigPowerOfTen(scale)))
}

// rough returns a finite value as a float, which may overflow.
func (v Value) rough() float64 {
	f := v.estimate().Hi
	if math.IsNaN(f) {
		f, _ = v.real(64).Float64()
	}
	return f
}

// fromReal rounds x to a scale. It rounds to the guard digits first, so that an exact half is seen as one.
func fromReal(x *big.Float, scale int) (Value, error) {
	scaled := newReal(x.Prec()).SetInt(bigPowerOfTen(scale + guardDigits))
	scaled.Mul(scaled, x).Add(scaled, big.NewFloat(float64(x.Sign())/2))
	coefficient, _ := scaled.Int(nil)
	return FromBig(quotientBig(coefficient, bigPowerOfTen(guardDigits), toNearest), scale)
}

// expReal returns e^x at x's precision: the series for a small fraction of x, squared back up.
func expReal(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+int(math.Sqrt(float64(x.Prec()))), 0)
	precision := x.Prec() + uint(halvings)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term, divisor := newReal(precision).SetInt64(1), newReal(precision).SetInt64(1), new(big.Float)
	for n := int64(1); term.Sign() != 0 && term.MantExp(nil) > -int(precision); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum.SetPrec(x.Prec())
}

// lnReal returns the logarithm of a positive value to the given relative precision.
// It corrects an estimate y by the series ln(v) - y = 2 atanh((v - e^y) / (v + e^y)).
func lnReal(v Value, precision uint) *big.Float {
	y := newReal(precision)
	var difference, total *big.Float
	if offset, near := nearOne(v); near {
		difference = offset.real(precision) // subtracted exactly, or the leading digits would cancel
		total = newReal(precision).Add(difference, big.NewFloat(2))
	} else {
		x, estimate := v.real(precision), expReal(y.SetFloat64(v.log10()*math.Ln10))
		difference, total = newReal(precision).Sub(x, estimate), x.Add(x, estimate)
	}
	z := difference.Quo(difference, total)
	square, power := newReal(precision).Mul(z, z), newReal(precision).Add(z, z)
	term, divisor := newReal(precision), new(big.Float)
	for n := int64(1); power.Sign() != 0 && (n == 1 || power.MantExp(nil) > y.MantExp(nil)-int(precision)); n += 2 {
		y.Add(y, term.Quo(power, divisor.SetInt64(n)))
		power.Mul(power, square)
	}
	return y
}

// nearOne returns v - 1, if v is between 0.9 and 1.1.
func nearOne(v Value) (offset Value, near bool) {
	if Compare(v, FromScaled(9, 1)) < 0 || Compare(v, FromScaled(11, 1)) > 0 {
		return Value{}, false
	}
	offset, _ = Sub(v, one) // too small to overflow
	return offset, true
}

// powerReal returns x^n by repeated squaring, and overwrites x.
func powerReal(x *big.Float, n int64) *big.Float {
	result := newReal(x.Prec()).SetInt64(1)
	for rest := magnitudeOf(n); rest > 0; rest >>= 1 {
		if rest&1 != 0 {
			result.Mul(result, x)
		}
		if rest > 1 {
			x.Mul(x, x)
		}
	}
	if n < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	return result
}
