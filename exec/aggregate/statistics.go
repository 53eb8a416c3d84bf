package aggregate

// covariance is also the variance, if both factors are one argument.
func covariance(of factors, measure spread) statistic {
	return statistic{[]factors{of}, func(m moments) (float64, bool) {
		divisor := measure.divisor(m.n)
		if divisor == 0 {
			return 0, false
		}
		result := over(m.scatter[0], times(m.integer(m.n), m.integer(divisor)))
		if measure.root {
			result = root(result)
		}
		return nearest(result), true
	}}
}

func sumOfDeviations(of factors) statistic {
	return statistic{[]factors{of}, func(m moments) (float64, bool) {
		return nearest(over(m.scatter[0], m.integer(m.n))), true
	}}
}

var (
	correlation = statistic{[]factors{xx, xy, yy}, func(m moments) (float64, bool) {
		sxx, sxy, syy := m.scatter[0], m.scatter[1], m.scatter[2]
		return nearest(over(sxy, root(times(sxx, syy)))), !isZero(sxx) && !isZero(syy)
	}}

	determination = statistic{[]factors{xx, xy, yy}, func(m moments) (float64, bool) {
		sxx, sxy, syy := m.scatter[0], m.scatter[1], m.scatter[2]
		if isZero(syy) && sxx.slack < 0.5 {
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
		return nearest(over(numerator, times(m.integer(m.n), sxx))), !isZero(sxx)
	}}
)
