package numeric

import (
	"math"
	"math/bits"

	"github.com/streamsql/streamsql/vector/twofold"
)

// Roots, powers and logarithms of ordinary size are first estimated, which takes a hundredth of the time of real.go.
// An estimate is NaN if it cannot be trusted to 26 digits.

var noEstimate = twofold.Float{Hi: math.NaN()}

func (v Value) estimate() twofold.Float {
	coefficient, scale := Unpack(v.Word)
	if scale > maxPowerOfTen {
		return noEstimate
	}
	return twofold.FromInt(coefficient).Div(twofold.FromInt(powersOfTen[scale]))
}

// estimateLn declines a value so near to 1 that the leading digits cancel.
func (v Value) estimateLn() twofold.Float {
	if x := v.estimate(); math.Abs(x.Hi-1) > 1e-3 {
		return x.Ln()
	}
	return noEstimate
}

// estimateExp takes an x whose error grows with it.
func estimateExp(x twofold.Float) twofold.Float {
	if math.Abs(x.Hi) < 50 {
		return x.Exp()
	}
	return noEstimate
}

// estimatePower squares repeatedly.
func estimatePower(x twofold.Float, n int64) twofold.Float {
	if magnitudeOf(n) > 1000 {
		return noEstimate
	}
	result := twofold.FromInt(1)
	for rest := magnitudeOf(n); rest > 0; rest, x = rest>>1, x.Mul(x) {
		if rest&1 != 0 {
			result = result.Mul(x)
		}
	}
	if n < 0 {
		return twofold.FromInt(1).Div(result)
	}
	return result
}

// fromEstimate rounds x to a scale, unless it then has too many digits or is too near a half to be sure.
func fromEstimate(x twofold.Float, scale int) (v Value, sure bool) {
	if scale > 2*maxPowerOfTen {
		return v, false
	}
	x = x.Mul(twofold.FromInt(powersOfTen[scale/2])).Mul(twofold.FromInt(powersOfTen[scale-scale/2]))
	whole := math.RoundToEven(x.Hi)
	rest := x.Hi - whole + x.Lo
	carry := math.RoundToEven(rest)
	const largest, margin = 1 << 72, 1e-3
	if sure = math.Abs(whole) < largest && math.Abs(rest-carry) < 0.5-margin; !sure {
		return v, false
	}
	return fromWholeFloat(whole, int64(carry), scale), true
}

// fromWholeFloat is FromScaled for the coefficient whole + carry.
func fromWholeFloat(whole float64, carry int64, scale int) Value {
	high := math.Trunc(whole / (1 << 32))
	upper, lower := int64(high), int64(whole-high*(1<<32))+carry
	lo, overflow := bits.Add64(uint64(upper)<<32, uint64(lower), 0)
	return FromInt128(upper>>32+lower>>63+int64(overflow), lo, scale)
}
