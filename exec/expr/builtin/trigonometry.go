package builtin

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
)

const radiansPerDegree = math.Pi / 180

func defineTrigonometry(s *kernel.Set) {
	define := func(name, doc string, f func(float64) float64) {
		s.Define(name+"(float8) float8", doc, 0, kernel.Floats(func(c *kernel.Call) (float64, error) {
			result := f(c.Float(0))
			if math.IsNaN(result) && !math.IsNaN(c.Float(0)) {
				return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, "input is out of range")
			}
			return result, nil
		}))
	}
	define("sin", "Sine of an angle in radians.", math.Sin)
	define("cos", "Cosine of an angle in radians.", math.Cos)
	define("tan", "Tangent of an angle in radians.", math.Tan)
	define("cot", "Cotangent of an angle in radians.", func(x float64) float64 { return 1 / math.Tan(x) })
	define("asin", "Inverse sine, in radians.", math.Asin)
	define("acos", "Inverse cosine, in radians.", math.Acos)
	define("atan", "Inverse tangent, in radians.", math.Atan)
	define("sind", "Sine of an angle in degrees.", sinDegrees)
	define("cosd", "Cosine of an angle in degrees.", cosDegrees)
	define("tand", "Tangent of an angle in degrees.", func(x float64) float64 { return sinDegrees(x)/cosDegrees(x) + 0 })
	define("sinh", "Hyperbolic sine.", math.Sinh)
	define("cosh", "Hyperbolic cosine.", math.Cosh)
	define("tanh", "Hyperbolic tangent.", math.Tanh)
	define("asinh", "Inverse hyperbolic sine.", math.Asinh)
	define("acosh", "Inverse hyperbolic cosine.", math.Acosh)
	define("atanh", "Inverse hyperbolic tangent.", math.Atanh)

	s.Define("atan2(float8, float8) float8", "Inverse tangent of the first argument over the second, in radians.", kernel.Safe,
		kernel.Floats(func(c *kernel.Call) (float64, error) { return math.Atan2(c.Float(0), c.Float(1)), nil }))
	s.Define("pi() float8", "π.", kernel.Trivial, kernel.Floats(func(*kernel.Call) (float64, error) { return math.Pi, nil }))
	s.Define("degrees(float8) float8", "Radians as degrees.", 0, kernel.Floats(func(c *kernel.Call) (float64, error) {
		result := c.Float(0) / radiansPerDegree
		return result, checkProduct(result, c.Float(0), 1)
	}))
	s.Define("radians(float8) float8", "Degrees as radians.", 0, kernel.Floats(func(c *kernel.Call) (float64, error) {
		result := c.Float(0) * radiansPerDegree
		return result, checkProduct(result, c.Float(0), 1)
	}))
}

// sinDegrees is exact where the sine is 0, ½ or 1.
func sinDegrees(angle float64) float64 {
	if angle == 0 {
		return angle
	}
	angle = math.Remainder(angle, 360)
	size := math.Abs(angle)
	size = min(size, 180-size)
	switch size {
	case 0:
		return 0
	case 30:
		return math.Copysign(0.5, angle)
	}
	return math.Copysign(math.Sin(size*radiansPerDegree), angle)
}

func cosDegrees(angle float64) float64 { return sinDegrees(90 - math.Abs(math.Remainder(angle, 360))) }
