package aggregate

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

var errFloatOverflow = sqlerr.New(pgerrcode.NumericValueOutOfRange, "value out of range: overflow")

// floatSum is sum or avg of one float argument.
type floatSum struct {
	parts
	rows    counter
	values  floats
	arg     int
	average bool
}

func newFloatSum(arg int, average bool) builder {
	return func(Spec) accumulator {
		s := &floatSum{arg: arg, average: average}
		s.parts = parts{&s.rows, &s.values}
		return s
	}
}

func (s *floatSum) Add(groups []int32, args []*vector.Vector, weights []int64) {
	s.rows.Add(groups, nil, weights)
	s.values.add(groups, args[s.arg].Floats(), weights)
}

func (s *floatSum) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		rows := s.rows.of[group]
		if sum := s.values.nonFinite(group); sum != 0 || rows == 0 {
			return floatWord(sum), rows != 0, nil
		}
		sum := s.values.rounded(group, out.Kind)
		switch spill := s.values.spills.find(group); {
		case math.IsInf(sum, 0):
			return 0, false, errFloatOverflow
		case s.average:
			sum /= float64(rows)
		case spill != nil && spill.minusZeros == rows:
			sum = math.Copysign(0, -1)
		}
		return floatWord(sum), true, nil
	})
}
