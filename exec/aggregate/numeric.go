package aggregate

import (
	"cmp"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// numericSum is sum or avg of numerics.
type numericSum struct {
	decimals
	average bool
}

func newNumericSum(average bool) builder {
	return func(Spec) accumulator { return &numericSum{average: average} }
}

func (s *numericSum) Add(groups []int32, args []*vector.Vector, weights []int64) {
	s.add(groups, args[0], weights)
}

func (s *numericSum) Result(groups []int32, out *vector.Vector) error {
	if !s.average && s.totalWords(groups, out.Resize(len(groups))) {
		return nil
	}
	return fill(groups, out, func(group int32) (int64, bool, error) {
		sum, count, err := s.total(group)
		if s.average && count != 0 && err == nil {
			sum, err = numeric.Div(sum, numeric.FromInt(count))
		}
		return out.StoreNumeric(sum), count != 0, err
	})
}

// A spread is one of the four measures: variance or standard deviation, of a population or of a sample.
type spread struct{ sample, root bool }

// divisor is what the sum of n squared deviations is divided by.
func (s spread) divisor(n int64) int64 { return n - vector.BoolWord(s.sample) }

// numericSpread measures the spread of integers or numerics.
type numericSpread struct {
	parts
	spread
	values, squares decimals
}

func newNumericSpread(measure spread) builder {
	return func(Spec) accumulator {
		s := &numericSpread{spread: measure}
		s.parts = parts{&s.values, &s.squares}
		return s
	}
}

func (s *numericSpread) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, group := range groups {
		if weight := weightAt(weights, i); weight != 0 && args[0].Kind == vector.Numeric {
			s.add(group, args[0].Numeric(i), weight)
		} else if weight != 0 {
			s.add(group, numeric.FromInt(args[0].Words[i]), weight)
		}
	}
}

func (s *numericSpread) add(group int32, v numeric.Value, weight int64) {
	s.values.addValue(group, v, weight)
	if square, ok := numeric.MulWords(v.Word, v.Word); ok {
		s.squares.addValue(group, numeric.Value{Word: square}, weight)
	} else if v.IsFinite() {
		coefficient, scale := v.Big()
		s.squares.addBig(group, coefficient.Mul(coefficient, coefficient), 2*scale, weight)
	}
}

func (s *numericSpread) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		sum, n, sumErr := s.values.total(group)
		squares, _, squaresErr := s.squares.total(group)
		if err := cmp.Or(sumErr, squaresErr); err != nil || s.divisor(n) <= 0 {
			return 0, false, err
		}
		result, err := s.measure(n, sum, squares)
		return out.StoreNumeric(result), true, err
	})
}

// measure takes the steps that give PostgreSQL's scale and rounding.
func (s *numericSpread) measure(n int64, sum, squares numeric.Value) (numeric.Value, error) {
	if !sum.IsFinite() {
		return numeric.NaN(), nil
	}
	var failure error
	check := func(v numeric.Value, err error) numeric.Value {
		failure = cmp.Or(failure, err)
		return v
	}
	count := numeric.FromInt(n)
	deviations := check(numeric.Sub(check(numeric.Mul(count, squares)), check(numeric.Mul(sum, sum))))
	if deviations.Sign() <= 0 {
		return numeric.Value{}, failure
	}
	result := check(numeric.Div(deviations, check(numeric.Mul(count, numeric.FromInt(s.divisor(n))))))
	if s.root {
		result = check(numeric.SqrtToScale(result, result.Scale()))
	}
	return result, failure
}
