package datetime

import "math"

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// floorDivMod divides by a positive number, leaving a remainder that is not negative.
func floorDivMod(n, by int64) (quotient, remainder int64) {
	quotient, remainder = n/by, n%by
	if remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

func floorMod(n, by int64) int64 {
	_, remainder := floorDivMod(n, by)
	return remainder
}

func abs(n int64) int64 { return max(n, -n) }

// checked does arithmetic and remembers any overflow, so that a formula needs one test at its end.
type checked struct{ overflowed bool }

func (c *checked) require(ok bool) {
	if !ok {
		c.overflowed = true
	}
}

func (c *checked) add(a, b int64) int64 {
	sum := a + b
	c.require((sum > a) == (b > 0))
	return sum
}

func (c *checked) sub(a, b int64) int64 {
	difference := a - b
	c.require((difference < a) == (b > 0))
	return difference
}

// mul multiplies by a positive factor.
func (c *checked) mul(n, factor int64) int64 {
	c.require(n <= math.MaxInt64/factor && n >= math.MinInt64/factor)
	return n * factor
}

func (c *checked) narrow(n int64) int32 {
	c.require(n == int64(int32(n)))
	return int32(n)
}

// truncate drops the fraction of f.
func (c *checked) truncate(f float64) int64 {
	c.require(f >= math.MinInt64 && f < -math.MinInt64)
	return int64(f)
}
