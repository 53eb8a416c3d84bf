package builtin

import (
	"math"
	"math/bits"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Every integer is computed as a bigint, and then checked against the range of the result's kind.
func defineIntegers(s *kernel.Set) {
	s.DefineFor(integers, "+(T, T) T", "Sum.", 0, func(c *kernel.Call) error {
		return checkIntegers(c, c.Pairs().Try(addInts), addInts)
	})
	s.DefineFor(integers, "-(T, T) T", "Difference.", 0, func(c *kernel.Call) error {
		return checkIntegers(c, c.Pairs().Try(subtractInts), subtractInts)
	})
	s.DefineFor(integers, "*(T, T) T", "Product.", 0, func(c *kernel.Call) error {
		return checkIntegers(c, c.Pairs().Try(multiplyInts), multiplyInts)
	})
	s.DefineFor(integers, "/(T, T) T", "Quotient, truncated towards zero.", kernel.Cheap, quotients).SafeIf(hasPositiveDivisor)
	s.DefineFor(integers, "% mod(T, T) T", "Remainder, with the sign of the dividend.", kernel.Cheap, remainders).SafeIf(hasPositiveDivisor)
	s.DefineFor(integers, "+(T) T", "The argument.", kernel.Trivial, identity)
	s.DefineFor(integers, "-(T) T", "Negation.", 0, func(c *kernel.Call) error {
		return checkSigns(c, c.Singles(0).Try(func(x int64) (int64, bool) { return -x, x != math.MinInt64 }))
	})
	s.DefineFor(integers, "@ abs(T) T", "Absolute value.", 0, func(c *kernel.Call) error {
		return checkSigns(c, c.Singles(0).Try(absInt))
	})
	s.DefineFor(integers[1:], "gcd(T, T) T", "Greatest common divisor.", 0, func(c *kernel.Call) error {
		return checkIntegers(c, c.Pairs().Try(gcd), gcd)
	})
	s.DefineFor(integers[1:], "lcm(T, T) T", "Least common multiple.", 0, func(c *kernel.Call) error {
		return checkIntegers(c, c.Pairs().Try(lcm), lcm)
	})
}

func addInts(x, y int64) (int64, bool) {
	sum := x + y
	return sum, (sum^x)&(sum^y) >= 0
}

func subtractInts(x, y int64) (int64, bool) {
	difference := x - y
	return difference, (x^y)&(x^difference) >= 0
}

func multiplyInts(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return int64(lo), int64(hi)-x>>63&y-y>>63&x == int64(lo)>>63
}

func divideInts(x, y int64) (int64, bool) {
	if y == 0 {
		return 0, false
	}
	return x / y, x != math.MinInt64 || y != -1
}

func remainderOfInts(x, y int64) (int64, bool) {
	if y == 0 {
		return 0, false
	}
	return x % y, true
}

func absInt(x int64) (int64, bool) { return max(x, -x), x != math.MinInt64 }

func gcd(x, y int64) (int64, bool) {
	for y != 0 {
		x, y = y, x%y
	}
	return absInt(x)
}

func lcm(x, y int64) (int64, bool) {
	if x == 0 || y == 0 {
		return 0, true
	}
	divisor, _ := gcd(x, y)
	multiple, fits := multiplyInts(x/divisor, y)
	multiple, ok := absInt(multiple)
	return multiple, fits && ok
}

func hasPositiveDivisor(constants []*vector.Vector) bool {
	divisor, ok := kernel.ConstantWord(constants[1])
	return ok && divisor > 0
}

// reciprocal returns m such that x/d is the high word of x×m, if d is a constant and it and every x
// fit 32 unsigned bits. Multiplying takes a fraction of the time of a hardware division.
func reciprocal(c *kernel.Call) (m uint64, ok bool) {
	d, ok := kernel.ConstantWord(c.Constants[1])
	if !ok || d < 2 {
		return 0, false
	}
	all := d
	for _, x := range c.Singles(0).X {
		all |= x
	}
	return math.MaxUint64/uint64(d) + 1, all>>32 == 0
}

func highWord(x int64, m uint64) int64 {
	hi, _ := bits.Mul64(uint64(x), m)
	return int64(hi)
}

func quotients(c *kernel.Call) error {
	if m, ok := reciprocal(c); ok {
		c.Singles(0).Map(func(x int64) int64 { return highWord(x, m) })
		return nil
	}
	return checkIntegers(c, c.Pairs().Try(divideInts), divideInts)
}

func remainders(c *kernel.Call) error {
	if m, ok := reciprocal(c); ok {
		c.Pairs().Map(func(x, d int64) int64 { return x - highWord(x, m)*d })
		return nil
	}
	return checkIntegers(c, c.Pairs().Try(remainderOfInts), remainderOfInts)
}

// checkIntegers raises the error of a rule that did not hold for all rows, unless only NULLs broke it.
func checkIntegers(c *kernel.Call, held bool, rule func(x, y int64) (int64, bool)) error {
	if !held {
		for range c.Rows() {
			if _, ok := rule(c.Int(0), c.Int(1)); ok {
				continue
			}
			if _, ok := rule(0, c.Int(1)); !ok && c.Int(1) == 0 { // nothing overflows from two zeros
				return errDivisionByZero
			}
			return errOutOfRange(c.Type.Kind)
		}
	}
	return checkRange(c)
}

func checkSigns(c *kernel.Call, held bool) error {
	if !held {
		return errOutOfRange(vector.Int8)
	}
	return checkRange(c)
}

// checkRange checks that the results fit their kind.
func checkRange(c *kernel.Call) error {
	if c.Type.Kind == vector.Int8 {
		return nil
	}
	width := widthOf(c.Type.Kind)
	half := int64(1) << (width - 1)
	var all int64
	for _, word := range c.Out.Words {
		all |= word + half
	}
	if all>>width == 0 {
		return nil
	}
	for row := range c.Rows() {
		if (c.Out.Words[row]+half)>>width != 0 {
			return errOutOfRange(c.Type.Kind)
		}
	}
	return nil
}

func widthOf(k vector.Kind) int { return 8 * int(k.Size()) }

func errOutOfRange(k vector.Kind) error {
	return sqlerr.New(pgerrcode.NumericValueOutOfRange, "%s out of range", k)
}
