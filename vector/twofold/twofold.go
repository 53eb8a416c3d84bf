// Package twofold computes with numbers that are the sum of two floats, and so have about 31 digits.
//
// It is the quick way to a result that must be rounded correctly: the caller checks that the error cannot
// change the rounding, and otherwise starts again with package big.
//
// A conversion to float64 around a product keeps the compiler from fusing it with a sum.
package twofold

import "math"

// Error bounds the relative error of Add, Mul, Div and Sqrt, short of overflow and underflow.
const Error = 0x1p-100

// A Float is Hi + Lo, where Hi is the float that is nearest to that.
type Float struct{ Hi, Lo float64 }

// Sum returns a + b exactly (Knuth). After an overflow Lo is NaN.
func Sum(a, b float64) Float {
	sum := a + b
	moved := sum - a
	return Float{sum, (a - (sum - moved)) + (b - moved)}
}

// Product returns a × b, exactly unless that is nearly out of range.
func Product(a, b float64) Float {
	product := float64(a * b)
	return Float{product, math.FMA(a, b, -product)}
}

// FromInt returns n exactly.
func FromInt(n int64) Float {
	const low = 1<<32 - 1
	return Sum(float64(n&^low), float64(n&low))
}

// normal is Sum for a hi that is not the smaller.
func normal(hi, lo float64) Float {
	sum := hi + lo
	return Float{sum, lo - (sum - hi)}
}

// Add returns x + y.
func (x Float) Add(y Float) Float {
	high, low := Sum(x.Hi, y.Hi), Sum(x.Lo, y.Lo)
	high = normal(high.Hi, high.Lo+low.Hi)
	return normal(high.Hi, high.Lo+low.Lo)
}

// Sub returns x - y.
func (x Float) Sub(y Float) Float { return x.Add(Float{-y.Hi, -y.Lo}) }

// Mul returns x × y.
func (x Float) Mul(y Float) Float {
	product := Product(x.Hi, y.Hi)
	return normal(product.Hi, product.Lo+(x.Hi*y.Lo+x.Lo*y.Hi))
}

// Div returns x / y.
func (x Float) Div(y Float) Float {
	first := x.Hi / y.Hi
	return normal(first, x.Sub(y.Mul(Float{Hi: first})).Hi/y.Hi)
}

// Sqrt returns the square root.
func (x Float) Sqrt() Float {
	if x.Hi == 0 {
		return x
	}
	first := math.Sqrt(x.Hi)
	return normal(first, x.Sub(Product(first, first)).Hi/(2*first))
}

var ln2 = Float{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}

// inverseFactorials has 1/1!, 1/2! and so on.
var inverseFactorials = func() (terms [11]Float) {
	term := FromInt(1)
	for i := range terms {
		term = term.Div(FromInt(int64(i + 1)))
		terms[i] = term
	}
	return terms
}()

// Exp returns e^x, to 28 digits if x is within ±200. It sums the series for a small fraction of x, and squares that.
func (x Float) Exp() Float {
	const halvings = 6
	twos := math.RoundToEven(x.Hi / math.Ln2)
	small := x.Sub(ln2.Mul(Float{Hi: twos})).scaled(1.0 / (1 << halvings))
	var lessOne Float
	for i := len(inverseFactorials) - 1; i >= 0; i-- {
		lessOne = lessOne.Add(inverseFactorials[i]).Mul(small)
	}
	for range halvings {
		lessOne = lessOne.Mul(lessOne).Add(lessOne.scaled(2))
	}
	return lessOne.Add(Float{Hi: 1}).scaled(math.Ldexp(1, int(twos)))
}

func (x Float) scaled(powerOfTwo float64) Float { return Float{x.Hi * powerOfTwo, x.Lo * powerOfTwo} }

// Ln returns the natural logarithm, to 28 places if that is within ±50.
func (x Float) Ln() Float {
	estimate := math.Log(x.Hi)
	excess := x.Mul(Float{Hi: -estimate}.Exp()).Sub(Float{Hi: 1})
	return Float{Hi: estimate}.Add(excess).Sub(Float{Hi: excess.Hi * excess.Hi / 2})
}
