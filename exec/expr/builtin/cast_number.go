package builtin

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

func (t castTable) defineNumberCasts() {
	for i, narrow := range integers {
		for _, wide := range integers[i+1:] {
			t.relabel(narrow, wide, Implicit)
			t.define(kinds{wide}, kinds{narrow}, Assignment, 0, inRange(identity))
		}
	}
	float4, float8, exact := kinds{vector.Float4}, kinds{vector.Float8}, kinds{vector.Numeric}
	t.define(integers, float4, Implicit, kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(float64(float32(x))) })
		return nil
	})
	t.define(integers, float8, Implicit, kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return floatWord(float64(x)) })
		return nil
	})
	t.define(integers, exact, Implicit, kernel.Trivial, integersToNumerics)

	t.relabel(vector.Float4, vector.Float8, Implicit)
	t.define(float8, float4, Assignment, 0, func(c *kernel.Call) error {
		copy(c.Out.Words, c.Args[0].Words)
		return checkFloats(c, checkProduct)
	})
	t.define(floats, integers, Assignment, 0, inRange(floatsToIntegers))
	t.define(floats, exact, Assignment, kernel.Safe, kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) {
		return numeric.FromFloat(c.Float(0), widthOf(c.Args[0].Kind)), nil
	}))

	t.define(exact, integers, Assignment, 0, inRange(kernel.Words(numericToInteger)))
	t.define(exact, floats, Implicit, 0, kernel.Floats(func(c *kernel.Call) (float64, error) {
		return c.Numeric(0).Float(widthOf(c.Type.Kind))
	}))
}

// inRange checks that the bigints which k gives fit the result's kind.
func inRange(k kernel.Kernel) kernel.Kernel {
	return func(c *kernel.Call) error {
		if err := k(c); err != nil {
			return err
		}
		return checkRange(c)
	}
}

func integersToNumerics(c *kernel.Call) error {
	if !c.Singles(0).Try(numeric.WordFromInt) {
		for row := range c.Rows() {
			c.Out.Words[row] = c.Out.StoreNumeric(numeric.FromInt(c.Int(0)))
		}
	}
	return nil
}

func floatsToIntegers(c *kernel.Call) error {
	fit := c.Singles(0).Try(func(x int64) (int64, bool) {
		f := math.RoundToEven(toFloat(x))
		return int64(f), f >= math.MinInt64 && f < -math.MinInt64
	})
	if !fit {
		return errOutOfRange(c.Type.Kind)
	}
	return nil
}

func numericToInteger(c *kernel.Call) (int64, error) {
	return roundToInteger(c.Numeric(0), c.Type.Kind)
}

func roundToInteger(v numeric.Value, k vector.Kind) (int64, error) {
	n, err := v.Int()
	switch {
	case err == nil:
		return n, nil
	case v.IsNaN():
		return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "cannot convert NaN to %s", k)
	case v.IsInf():
		return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "cannot convert infinity to %s", k)
	}
	return 0, errOutOfRange(k)
}
