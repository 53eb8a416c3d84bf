package aggregate

import (
	"math"
	"math/big"

	"github.com/streamsql/streamsql/vector/twofold"
)

// A number is what the statistics compute with: an estimate with a bound on its error or, if those leave
// the rounding in doubt, an exact value. The operands of one operation are of the same sort.
type number struct {
	estimated bool
	estimate  twofold.Float
	slack     float64 // the relative error; huge or NaN if nothing is known

	exact *big.Float // nil is NaN
}

// Only over and root round an exact number, and far below a float's last digit.
const inexactBits = 192

// estimated adds an operation's own error. Zero passes for an underflow unless it is sure.
func estimated(x twofold.Float, slack float64, surelyZero bool) number {
	const leastSafe = 0x1p-900
	switch size := math.Abs(x.Hi); {
	case surelyZero && size == 0:
		return number{estimated: true}
	case size < leastSafe || !isFinite(size):
		slack = math.NaN()
	}
	return number{estimated: true, estimate: x, slack: slack + twofold.Error}
}

func isZero(x number) bool {
	if x.estimated {
		return x.estimate.Hi == 0 && x.slack == 0
	}
	return x.exact != nil && x.exact.Sign() == 0
}

func times(x, y number) number {
	switch {
	case x.estimated:
		slack := x.slack + y.slack
		return estimated(x.estimate.Mul(y.estimate), slack, (isZero(x) || isZero(y)) && slack < 1)
	case x.exact == nil || y.exact == nil:
		return number{}
	}
	return number{exact: exactProduct(x.exact, y.exact)}
}

func minus(x, y number) number {
	switch {
	case x.estimated:
		difference := x.estimate.Sub(y.estimate)
		slack := math.Abs(x.estimate.Hi/difference.Hi)*x.slack + math.Abs(y.estimate.Hi/difference.Hi)*y.slack
		return estimated(difference, slack, isZero(x) && isZero(y))
	case x.exact == nil || y.exact == nil:
		return number{}
	}
	return number{exact: newExact().Sub(x.exact, y.exact)}
}

func over(x, y number) number {
	switch {
	case x.estimated:
		return estimated(x.estimate.Div(y.estimate), x.slack+y.slack, isZero(x) && y.slack < 0.5)
	case x.exact == nil || y.exact == nil || isZero(y):
		return number{}
	}
	return number{exact: new(big.Float).SetPrec(inexactBits).Quo(x.exact, y.exact)}
}

func root(x number) number {
	switch {
	case x.estimated:
		return estimated(x.estimate.Sqrt(), x.slack, isZero(x))
	case x.exact == nil || x.exact.Sign() < 0:
		return number{}
	}
	rounded := new(big.Float).SetPrec(inexactBits).Set(x.exact)
	return number{exact: rounded.Sqrt(rounded)}
}

// nearest returns NaN for an estimate that may round either way.
func nearest(x number) float64 {
	hi, lo := x.estimate.Hi, x.estimate.Lo
	switch doubt := 2 * x.slack * hi; {
	case x.estimated && hi+(lo+doubt) == hi && hi+(lo-doubt) == hi:
		return hi
	case x.exact == nil:
		return math.NaN()
	}
	f, _ := x.exact.Float64()
	return f + 0 // never -0
}
