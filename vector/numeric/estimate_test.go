package numeric

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/streamsql/streamsql/vector/twofold"
)

func TestEstimatesRoundAsRealsDo(t *testing.T) {
	const precision = 300
	random, sure := rand.New(rand.NewPCG(1, 2)), 0
	draw := func() Value {
		digits := 1 + random.IntN(17)
		return FromScaled(1+random.Int64N(powersOfTen[digits]), max(digits+1-random.IntN(6), 0))
	}
	for range 1500 {
		a, b, n := draw(), draw(), random.Int64N(25)-5
		check := func(name string, estimate twofold.Float, exact func() *big.Float) {
			for scale := 24; scale >= 0; scale -= 1 + random.IntN(3) {
				if got, ok := fromEstimate(estimate, scale); ok {
					if want, _ := fromReal(exact(), scale); got.String() != want.String() {
						t.Fatalf("%s of %s, %s, %d: got %s, want %s", name, a, b, n, got, want)
					}
					sure++
					return
				}
			}
		}
		x, y := lnReal(a, precision), lnReal(b, precision)
		check("sqrt", a.estimate().Sqrt(), func() *big.Float { return newReal(precision).Sqrt(a.real(precision)) })
		check("ln", a.estimateLn(), func() *big.Float { return x })
		check("log", a.estimateLn().Div(b.estimateLn()), func() *big.Float { return newReal(precision).Quo(x, y) })
		check("exp", estimateExp(Neg(a).estimate()), func() *big.Float { return expReal(Neg(a).real(precision)) })
		check("power", estimateExp(a.estimateLn().Mul(b.estimate())), func() *big.Float { return expReal(newReal(precision).Mul(x, b.real(precision))) })
		check("whole power", estimatePower(a.estimate(), n), func() *big.Float { return powerReal(a.real(precision), n) })
	}
	if sure < 6000 {
		t.Errorf("only %d estimates were sure", sure)
	}
}
