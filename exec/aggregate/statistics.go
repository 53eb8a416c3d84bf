package aggregate

import (
	"math"
	"math/big"
)

// covariance is also the variance, if both factors are one argument.
func covariance(of factors, measure spread) statistic {
	return statistic{[]factors{of}, func(m moments) (float64, bool) {
		divisor := measure.divisor(m.n)
		if divisor == 0 {
			return 0, false
		}
		result := over(m.scatter[0], times(exactInt(m.n), exactInt(divisor)))
		if measure.root {
			result = root(result)
		}
		return nearest(result), true
	}}
}

func sumOfDeviations(of factors) statistic {
	return statistic{[]factors{of}, func(m moments) (float64, bool) {
		return nearest(over(m.scatter[0], exactInt(m.n))), true
	}}
}

var (
	correlation = statistic{[]factors{xx, xy, yy}, func(m moments) (float64, bool) {
		sxx, sxy, syy := m.scatter[0], m.scatter[1], m.scatter[2]
		return nearest(over(sxy, root(times(sxx, syy)))), !isZero(sxx) && !isZero(syy)
	}}

	determination = statistic{[]factors{xx, xy, yy}, func(m moments) (float64, bool) {
		sxx, sxy, syy := m.scatter[0], m.scatter[1], m.scatter[2]
		if isZero(syy) {
			return 1, !isZero(sxx)
		}
		return nearest(over(times(sxy, sxy), times(sxx, syy))), !isZero(sxx)
	}}

	slope = statistic{[]factors{xx, xy}, func(m moments) (float64, bool) {
		sxx, sxy := m.scatter[0], m.scatter[1]
		return nearest(over(sxy, sxx)), !isZero(sxx)
	}}

	intercept = statistic{[]factors{xx, xy}, func(m moments) (float64, bool) {
		sxx, sxy := m.scatter[0], m.scatter[1]
		numerator := minus(times(m.sums[argY], sxx), times(m.sums[argX], sxy))
		return nearest(over(numerator, times(exactInt(m.n), sxx))), !isZero(sxx)
	}}
)

// In the arithmetic below nil is NaN. Only over and root round, and far below a float's last digit.
const inexactBits = 192

func isZero(x *big.Float) bool { return x != nil && x.Sign() == 0 }

func times(x, y *big.Float) *big.Float {
	if x == nil || y == nil {
		return nil
	}
	return exactProduct(x, y)
}

func minus(x, y *big.Float) *big.Float {
	if x == nil || y == nil {
		return nil
	}
	return newExact().Sub(x, y)
}

func over(x, y *big.Float) *big.Float {
	if x == nil || y == nil || isZero(y) {
		return nil
	}
	return new(big.Float).SetPrec(inexactBits).Quo(x, y)
}

func root(x *big.Float) *big.Float {
	if x == nil || x.Sign() < 0 {
		return nil
	}
	rounded := new(big.Float).SetPrec(inexactBits).Set(x)
	return rounded.Sqrt(rounded)
}

func nearest(x *big.Float) float64 {
	if x == nil {
		return math.NaN()
	}
	f, _ := x.Float64()
	return f + 0 // never -0
}
