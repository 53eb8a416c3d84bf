package builtin

import (
	"cmp"
	"math"
	"math/big"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

func defineBuckets(s *kernel.Set) {
	const doc = "Which of so many equal buckets between two bounds holds the value, from 1; outside them, 0 or one more."
	s.Define("width_bucket(float8, float8, float8, int4) int4", doc, 0,
		histogram[float64]{(*kernel.Call).Float, math.IsNaN, isInf, cmp.Compare[float64], floatBucket}.kernel())
	s.Define("width_bucket(numeric, numeric, numeric, int4) int4", doc, 0,
		histogram[numeric.Value]{(*kernel.Call).Numeric, numeric.Value.IsNaN, numeric.Value.IsInf, numeric.Compare, numericBucket}.kernel())
}

// A histogram is what width_bucket needs of a kind of number.
type histogram[T any] struct {
	arg          func(c *kernel.Call, i int) T
	isNaN, isInf func(T) bool
	compare      func(a, b T) int
	bucket       func(x, from, to T, count int64) int64 // from 0, for a value between the bounds
}

func (h histogram[T]) kernel() kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		x, from, to, count := h.arg(c, 0), h.arg(c, 1), h.arg(c, 2), c.Int(3)
		switch direction := h.compare(to, from); {
		case count <= 0:
			return 0, errBucket("count must be greater than zero")
		case h.isNaN(x) || h.isNaN(from) || h.isNaN(to):
			return 0, errBucket("operand, lower bound, and upper bound cannot be NaN")
		case h.isInf(from) || h.isInf(to):
			return 0, errBucket("lower and upper bounds must be finite")
		case direction == 0:
			return 0, errBucket("lower bound cannot equal upper bound")
		case h.compare(x, from)*direction < 0:
			return 0, nil
		case h.compare(x, to)*direction < 0:
			return h.bucket(x, from, to, count) + 1, nil
		case count == math.MaxInt32:
			return 0, errOutOfRange(vector.Int4)
		}
		return count + 1, nil
	})
}

func floatBucket(x, from, to float64, count int64) int64 {
	if isInf(to - from) {
		x, from, to = x/2, from/2, to/2
	}
	return min(int64(float64(count)*((x-from)/(to-from))), count-1)
}

func numericBucket(x, from, to numeric.Value, count int64) int64 {
	n, _ := alike(x, from, to)
	offset, width := n[0].Sub(n[0], n[1]), n[2].Sub(n[2], n[1])
	return offset.Mul(offset, big.NewInt(count)).Quo(offset, width).Int64()
}

func errBucket(message string) error {
	return sqlerr.New(pgerrcode.InvalidArgumentForWidthBucketFunction, "%s", message)
}
