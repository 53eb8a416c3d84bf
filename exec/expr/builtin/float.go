package builtin

import (
	"math"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const smallestNormal = 0x1p-1022

var (
	errOverflow  = sqlerr.New(pgerrcode.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow = sqlerr.New(pgerrcode.NumericValueOutOfRange, "value out of range: underflow")
)

func toFloat(word int64) float64 { return math.Float64frombits(uint64(word)) }
func floatWord(f float64) int64  { return int64(math.Float64bits(f)) }
func isInf(f float64) bool       { return math.IsInf(f, 0) }

func defineFloats(s *kernel.Set) {
	s.DefineFor(floats, "+(T, T) T", "Sum.", 0, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return floatWord(toFloat(x) + toFloat(y)) })
		return checkFloats(c, checkSum)
	})
	s.DefineFor(floats, "-(T, T) T", "Difference.", 0, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return floatWord(toFloat(x) - toFloat(y)) })
		return checkFloats(c, checkSum)
	})
	s.DefineFor(floats, "*(T, T) T", "Product.", 0, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return floatWord(toFloat(x) * toFloat(y)) })
		return checkFloats(c, checkProduct)
	})
	s.DefineFor(floats, "/(T, T) T", "Quotient.", 0, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return floatWord(toFloat(x) / toFloat(y)) })
		return checkFloats(c, checkQuotient)
	})
	s.DefineFor(floats, "+(T) T", "The argument.", kernel.Trivial, identity)
	s.DefineFor(floats, "-(T) T", "Negation.", kernel.Trivial, mapFloats(func(x float64) float64 { return -x }))
	s.DefineFor(floats, "@ abs(T) T", "Absolute value.", kernel.Trivial, mapFloats(math.Abs))

	// These are one instruction each, but only where they are called by name.
	s.Define("ceil ceiling(float8) float8", "The least integer that is not below the argument.", kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(math.Ceil(toFloat(x))) })
		return nil
	})
	s.Define("floor(float8) float8", "The greatest integer that is not above the argument.", kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(math.Floor(toFloat(x))) })
		return nil
	})
	s.Define("round(float8) float8", "The nearest integer; halves go to the even one.", kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(math.RoundToEven(toFloat(x))) })
		return nil
	})
	s.Define("trunc(float8) float8", "The integer part.", kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(math.Trunc(toFloat(x))) })
		return nil
	})
	s.Define("sign(float8) float8", "-1, 0 or 1.", kernel.Trivial, mapFloats(func(x float64) float64 {
		return float64(vector.BoolWord(x > 0) - vector.BoolWord(x < 0))
	}))
	s.Define("|/ sqrt(float8) float8", "Square root.", 0, kernel.Floats(sqrt))
	s.Define("||/ cbrt(float8) float8", "Cube root.", kernel.Safe, mapFloats(math.Cbrt))
	s.Define("exp(float8) float8", "e raised to the argument.", 0, kernel.Floats(func(c *kernel.Call) (float64, error) {
		result := math.Exp(c.Float(0))
		return result, checkProduct(result, c.Float(0), 1)
	}))
	s.Define("ln(float8) float8", "Natural logarithm.", 0, logarithm(ln))
	s.Define("log log10(float8) float8", "Logarithm to base 10.", 0, logarithm(log10))
	s.Define("^ power pow(float8, float8) float8", "The first argument raised to the second.", 0, kernel.Floats(power))
	s.Define("erf(float8) float8", "Error function.", kernel.Safe, mapFloats(math.Erf))
	s.Define("erfc(float8) float8", "Complementary error function.", kernel.Safe, mapFloats(math.Erfc))
}

func mapFloats(rule func(float64) float64) kernel.Kernel {
	return func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(rule(toFloat(x))) })
		return nil
	}
}

// checkFloats rounds the results to their kind, and checks those that are zero or not finite.
func checkFloats(c *kernel.Call, check func(result, x, y float64) error) error {
	results := c.Out.Floats()
	if c.Type.Kind == vector.Float4 {
		for row, f := range results {
			results[row] = float64(float32(f))
		}
	}
	x, y := c.Args[0].Floats(), c.Args[len(c.Args)-1].Floats()
	for row, f := range results {
		if size := math.Abs(f); size > 0 && size <= math.MaxFloat64 || c.Out.IsNull(row) {
			continue
		}
		if err := check(f, x[row], y[row]); err != nil {
			return err
		}
	}
	return nil
}

func checkSum(result, x, y float64) error {
	if isInf(result) && !isInf(x) && !isInf(y) {
		return errOverflow
	}
	return nil
}

func checkProduct(result, x, y float64) error {
	if result == 0 && x != 0 && y != 0 && !isInf(x) && !isInf(y) {
		return errUnderflow
	}
	return checkSum(result, x, y)
}

func checkQuotient(result, x, y float64) error {
	if y == 0 && !math.IsNaN(x) {
		return errDivisionByZero
	}
	return checkProduct(result, x, y)
}

func sqrt(c *kernel.Call) (float64, error) {
	if c.Float(0) < 0 {
		return 0, errPower("cannot take square root of a negative number")
	}
	return math.Sqrt(c.Float(0)), nil
}

func power(c *kernel.Call) (float64, error) {
	switch x, y := c.Float(0), c.Float(1); {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.Pow(x, y), nil
	case x == 0 && y < 0:
		return 0, errPower("zero raised to a negative power is undefined")
	case x < 0 && y != math.Floor(y):
		return 0, errPower("a negative number raised to a non-integer power yields a complex result")
	case x == 10 && y == math.Floor(y) && math.Abs(y) <= 308:
		return powerOfTen(y), nil
	case x > 0 && x < smallestNormal && math.Abs(y) < 1: // see ln
		return math.Exp(y * ln(x)), nil
	default:
		result := math.Pow(x, y)
		return result, checkProduct(result, x, y)
	}
}

// powerOfTen is the nearest float to 10^n, which math.Pow and math.Pow10 often miss by a digit.
func powerOfTen(n float64) float64 {
	f, _ := strconv.ParseFloat("1e"+strconv.Itoa(int(n)), 64)
	return f
}

func errPower(message string) error {
	return sqlerr.New(pgerrcode.InvalidArgumentForPowerFunction, "%s", message)
}

func logarithm(log func(float64) float64) kernel.Kernel {
	return kernel.Floats(func(c *kernel.Call) (float64, error) {
		switch x := c.Float(0); {
		case x == 0:
			return 0, sqlerr.New(pgerrcode.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
		case x < 0:
			return 0, sqlerr.New(pgerrcode.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
		default:
			return log(x), nil
		}
	})
}

// ln scales a subnormal number first, because math.Log on amd64 misreads its exponent.
func ln(x float64) float64 {
	if x < smallestNormal {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// log10 is exact for powers of ten, so that floor(log(1000)) is 3. math.Log10 is not.
func log10(x float64) float64 {
	result := ln(x) / math.Ln10
	if whole := math.Round(result); math.Abs(result-whole) < 1e-9 && powerOfTen(whole) == x {
		return whole
	}
	return result
}
