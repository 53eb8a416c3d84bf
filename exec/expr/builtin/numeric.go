package builtin

import (
	"math/big"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/numeric"
)

func defineNumerics(s *kernel.Set) {
	s.Define("+(numeric, numeric) numeric", "Sum.", 0, wordsFirst(numeric.Add, func(p kernel.Pairs) bool { return p.Try(numeric.AddWords) }))
	s.Define("-(numeric, numeric) numeric", "Difference.", 0, wordsFirst(numeric.Sub, func(p kernel.Pairs) bool { return p.Try(numeric.SubWords) }))
	s.Define("*(numeric, numeric) numeric", "Product.", 0, wordsFirst(numeric.Mul, func(p kernel.Pairs) bool { return p.Try(numeric.MulWords) }))
	s.Define("/(numeric, numeric) numeric", "Quotient, to at least 16 digits.", 0, ofTwoNumerics(numeric.Div))
	s.Define("% mod(numeric, numeric) numeric", "Remainder, with the sign of the dividend.", 0, ofTwoNumerics(numeric.Mod))
	s.Define("div(numeric, numeric) numeric", "Quotient, truncated towards zero.", 0, ofTwoNumerics(numeric.DivTrunc))
	s.Define("^ power pow(numeric, numeric) numeric", "The first argument raised to the second.", 0, ofTwoNumerics(numeric.Power))
	s.Define("log(numeric, numeric) numeric", "Logarithm of the second argument to the base of the first.", 0, ofTwoNumerics(numeric.Log))
	s.Define("gcd(numeric, numeric) numeric", "Greatest common divisor.", 0, ofTwoNumerics(numericGCD))
	s.Define("lcm(numeric, numeric) numeric", "Least common multiple.", 0, ofTwoNumerics(numericLCM))

	s.Define("+(numeric) numeric", "The argument.", kernel.Trivial, identity)
	s.Define("-(numeric) numeric", "Negation.", kernel.Safe, mapNumerics(numeric.Neg))
	s.Define("@ abs(numeric) numeric", "Absolute value.", kernel.Safe, mapNumerics(numeric.Abs))
	s.Define("ceil ceiling(numeric) numeric", "The least integer that is not below the argument.", kernel.Safe, mapNumerics(numeric.Ceil))
	s.Define("floor(numeric) numeric", "The greatest integer that is not above the argument.", kernel.Safe, mapNumerics(numeric.Floor))
	s.Define("sign(numeric) numeric", "-1, 0 or 1.", kernel.Safe, mapNumerics(numericSign))
	s.Define("trim_scale(numeric) numeric", "The argument without trailing zeros after the point.", kernel.Safe, mapNumerics(numeric.Normalize))
	s.Define("round(numeric, int4?) numeric", "Rounds to so many digits after the point; halves go away from zero.", 0, roundNumerics)
	s.Define("trunc(numeric, int4?) numeric", "Cuts to so many digits after the point.", 0, toScale(numeric.Trunc))
	s.Define("sqrt(numeric) numeric", "Square root.", 0, ofOneNumeric(numeric.Sqrt))
	s.Define("exp(numeric) numeric", "e raised to the argument.", 0, ofOneNumeric(numeric.Exp))
	s.Define("ln(numeric) numeric", "Natural logarithm.", 0, ofOneNumeric(numeric.Ln))
	s.Define("log log10(numeric) numeric", "Logarithm to base 10.", 0, ofOneNumeric(func(v numeric.Value) (numeric.Value, error) {
		return numeric.Log(numeric.FromInt(10), v)
	}))
	s.Define("scale(numeric) int4", "How many digits are shown after the point.", kernel.Safe,
		scaleOf(func(v numeric.Value) numeric.Value { return v }))
	s.Define("min_scale(numeric) int4", "How many digits are needed after the point.", kernel.Safe, scaleOf(numeric.Normalize))
	s.Define("factorial(int8) numeric", "The product of the integers from 1 to the argument.", 0, kernel.Numerics(factorial))
}

// wordsFirst tries a batch on words alone, and takes the general rule only if a value is wide.
func wordsFirst(rule func(x, y numeric.Value) (numeric.Value, error), onWords func(kernel.Pairs) bool) kernel.Kernel {
	general := ofTwoNumerics(rule)
	return func(c *kernel.Call) error {
		if onWords(c.Pairs()) {
			return nil
		}
		return general(c)
	}
}

func ofTwoNumerics(rule func(x, y numeric.Value) (numeric.Value, error)) kernel.Kernel {
	return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) { return rule(c.Numeric(0), c.Numeric(1)) })
}

func ofOneNumeric(rule func(numeric.Value) (numeric.Value, error)) kernel.Kernel {
	return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) { return rule(c.Numeric(0)) })
}

func mapNumerics(rule func(numeric.Value) numeric.Value) kernel.Kernel {
	return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) { return rule(c.Numeric(0)), nil })
}

func toScale(rule func(v numeric.Value, scale int) (numeric.Value, error)) kernel.Kernel {
	return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) { return rule(c.Numeric(0), int(c.IntOr(1, 0))) })
}

func scaleOf(form func(numeric.Value) numeric.Value) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		if !c.Numeric(0).IsFinite() {
			c.SetNull()
		}
		return int64(form(c.Numeric(0)).Scale()), nil
	})
}

func numericSign(v numeric.Value) numeric.Value {
	if v.IsNaN() {
		return v
	}
	return numeric.FromInt(int64(v.Sign()))
}

// alike returns the coefficients of finite values at one scale, which is the greatest of theirs.
func alike(values ...numeric.Value) (coefficients []*big.Int, scale int) {
	for _, v := range values {
		scale = max(scale, v.Scale())
	}
	for _, v := range values {
		coefficient, own := v.Big()
		shift := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale-own)), nil)
		coefficients = append(coefficients, coefficient.Mul(coefficient, shift))
	}
	return coefficients, scale
}

func numericGCD(x, y numeric.Value) (numeric.Value, error) {
	if !x.IsFinite() || !y.IsFinite() {
		return numeric.NaN(), nil
	}
	n, scale := alike(x, y)
	return numeric.FromBig(n[0].GCD(nil, nil, n[0], n[1]), scale)
}

func numericLCM(x, y numeric.Value) (numeric.Value, error) {
	if !x.IsFinite() || !y.IsFinite() {
		return numeric.NaN(), nil
	}
	n, scale := alike(x, y)
	multiple := new(big.Int).Mul(n[0], n[1])
	if multiple.Sign() != 0 {
		multiple.Abs(multiple).Quo(multiple, n[0].GCD(nil, nil, n[0], n[1]))
	}
	return numeric.FromBig(multiple, scale)
}

func factorial(c *kernel.Call) (numeric.Value, error) {
	const largest = 32177 // the next has more digits than a numeric may
	switch n := c.Int(0); {
	case n < 0:
		return numeric.Value{}, sqlerr.New(pgerrcode.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return numeric.Value{}, sqlerr.New(pgerrcode.NumericValueOutOfRange, "value overflows numeric format")
	default:
		return numeric.FromBig(new(big.Int).MulRange(1, n), 0)
	}
}

var roundAnyNumerics = toScale(numeric.Round)

func roundNumerics(c *kernel.Call) error {
	if c.Has(1) && c.Pairs().Try(func(word, scale int64) (int64, bool) { return numeric.RoundWord(word, int(scale)) }) {
		return nil
	}
	return roundAnyNumerics(c)
}
