package numeric

import (
	"math"
	"math/big"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/twofold"
)

// maxExpArgument is where PostgreSQL gives up on e^x: an overflow above it, and zero below its negative.
const maxExpArgument = 6000

// Sqrt returns the square root.
func Sqrt(v Value) (Value, error) {
	if !v.IsFinite() {
		return SqrtToScale(v, 0)
	}
	_, weight := v.firstGroup()
	return SqrtToScale(v, inexactScale(weight*groupDigits/2+1, v.Scale()))
}

// SqrtToScale returns the square root, rounded to the given scale.
func SqrtToScale(v Value, scale int) (Value, error) {
	if v.Sign() < 0 {
		return Value{}, errPower("cannot take square root of a negative number")
	}
	if !v.IsFinite() {
		return v, nil
	}
	if root, sure := fromEstimate(v.estimate().Sqrt(), scale); sure {
		return root, nil
	}
	x, present := v.Big()
	x.Mul(x, bigPowerOfTen(2*(scale+1))).Quo(x, bigPowerOfTen(present)) // one more digit, to round by
	return FromBig(quotientBig(x.Sqrt(x), big.NewInt(10), toNearest), scale)
}

// Exp returns e^v.
func Exp(v Value) (Value, error) {
	if !v.IsFinite() {
		return FromFloat(math.Exp(v.outline()), 64), nil
	}
	return exponential(v.rough(), v.Scale(), v.estimate(), v.real)
}

// exponential returns e^x, given x roughly, its estimate, and a way to compute it.
func exponential(rough float64, argumentScale int, estimate twofold.Float, x func(precision uint) *big.Float) (Value, error) {
	if math.Abs(rough) >= maxExpArgument {
		return outOfRange(rough)
	}
	exponent := int(rough * math.Log10E)
	scale := inexactScale(exponent, argumentScale)
	if power, sure := fromEstimate(estimateExp(estimate), scale); sure {
		return power, nil
	}
	return fromReal(expReal(x(precisionFor(exponent+scale))), scale)
}

// outOfRange is the result of a power whose logarithm is very large or very small.
func outOfRange(logarithm float64) (Value, error) {
	if logarithm > 0 {
		return Value{}, errOverflow
	}
	return FromScaled(0, maxInexactScale), nil
}

// Ln returns the natural logarithm.
func Ln(v Value) (Value, error) {
	if err := checkLogarithm(v.Sign()); err != nil || !v.IsFinite() {
		return v, err
	}
	exponent := lnExponent(v)
	return lnToScale(v, exponent, inexactScale(exponent, v.Scale()))
}

func lnToScale(v Value, exponent, scale int) (Value, error) {
	if ln, sure := fromEstimate(v.estimateLn(), scale); sure {
		return ln, nil
	}
	return fromReal(lnReal(v, precisionFor(exponent+scale)), scale)
}

// Log returns the logarithm of v to a base.
func Log(base, v Value) (Value, error) {
	if base.IsNaN() || v.IsNaN() {
		return nan, nil
	}
	sign := min(base.Sign(), v.Sign())
	if base.Sign() == 0 && v.IsFinite() {
		sign = 0 // of two faults, PostgreSQL reports this one
	}
	if err := checkLogarithm(sign); err != nil {
		return Value{}, err
	}
	if base.IsInf() || v.IsInf() {
		return FromFloat(v.outline()/base.outline(), 64), nil
	}
	if Compare(base, one) == 0 {
		return Value{}, errDivisionByZero
	}
	exponent := lnExponent(v) - lnExponent(base)
	scale := inexactScale(exponent, max(base.Scale(), v.Scale()))
	if log, sure := fromEstimate(v.estimateLn().Div(base.estimateLn()), scale); sure {
		return log, nil
	}
	precision := precisionFor(exponent + scale)
	x := lnReal(v, precision)
	return fromReal(x.Quo(x, lnReal(base, precision)), scale)
}

func checkLogarithm(sign int) error {
	switch {
	case sign < 0:
		return sqlerr.New(pgerrcode.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	case sign == 0:
		return sqlerr.New(pgerrcode.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	}
	return nil
}

// lnExponent estimates the power of ten of ln(v).
func lnExponent(v Value) int {
	if offset, near := nearOne(v); near {
		return offset.exponent()
	}
	return int(math.Log10(math.Abs(v.log10() * math.Ln10)))
}

// Power returns a^b.
func Power(a, b Value) (Value, error) {
	integral := Compare(b, Floor(b)) == 0
	switch {
	case a.IsNaN() || b.IsNaN():
		return specialPower(a, b), nil
	case a.Sign() == 0 && b.Sign() < 0:
		return Value{}, errPower("zero raised to a negative power is undefined")
	case a.Sign() < 0 && !integral:
		return Value{}, errPower("a negative number raised to a non-integer power yields a complex result")
	}
	result, err := powerOfMagnitude(Abs(a), b, integral)
	if err == nil && a.Sign() < 0 && isOdd(b) {
		result = Neg(result)
	}
	return result, err
}

func powerOfMagnitude(a, b Value, integral bool) (Value, error) {
	if !a.IsFinite() || !b.IsFinite() {
		return specialPower(a, b), nil
	}
	argumentScale := max(a.Scale(), b.Scale())
	if n, err := b.Int(); integral && err == nil && n == int64(int32(n)) {
		return integerPower(a, n, argumentScale)
	}
	if a.Sign() == 0 {
		return FromScaled(0, inexactDigits), nil
	}
	return exponential(roughPowerLn(a, b), argumentScale, a.estimateLn().Mul(b.estimate()), func(precision uint) *big.Float {
		x := lnReal(a, precision)
		return x.Mul(x, b.real(precision))
	})
}

// roughPowerLn is b × ln(a), from eight digits of ln(a). A better estimate would give
// another scale than PostgreSQL's to a result that is close to a power of ten.
func roughPowerLn(a, b Value) float64 {
	const digits = 8
	scale := min(max(digits-lnExponent(a), 0), maxScale)
	ln, _ := lnToScale(a, digits-scale, scale) // within the limits, as a is
	product, err := Mul(ln, b)
	if err != nil {
		return math.Inf(ln.Sign() * b.Sign())
	}
	return rescale(product, scale, toNearest).rough()
}

func integerPower(a Value, n int64, argumentScale int) (Value, error) {
	logarithm := 0.0
	if a.Sign() != 0 {
		logarithm = float64(n) * a.log10()
	}
	if logarithm > maxIntegerDigits || logarithm+1 < -maxInexactScale {
		return outOfRange(logarithm)
	}
	scale := inexactScale(int(logarithm), argumentScale)
	if power, sure := fromEstimate(estimatePower(a.estimate(), n), scale); sure {
		return power, nil
	}
	return fromReal(powerReal(a.real(precisionFor(int(logarithm)+scale)), n), scale)
}

// specialPower is a^b where either is NaN or infinite, and a is not negative unless one is NaN.
// Only the side of 1 that a is on then matters.
func specialPower(a, b Value) Value {
	base := a.outline()
	if a.IsFinite() && a.Sign() > 0 {
		base = math.Ldexp(1, Compare(a, one))
	}
	return FromFloat(math.Pow(base, b.outline()), 64)
}

func isOdd(integer Value) bool {
	remainder, _ := Mod(integer, FromInt(2))
	return remainder.IsFinite() && remainder.Sign() != 0
}

func errPower(message string) error {
	return sqlerr.New(pgerrcode.InvalidArgumentForPowerFunction, "%s", message)
}
