package aggregate

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var errIntervalRange = sqlerr.New(pgerrcode.DatetimeFieldOverflow, "interval out of range")

// intervalSum is sum or avg of intervals. Each unit is summed by itself, and infinities are counted.
type intervalSum struct {
	parts
	micros, days, months           tallies
	infinities, negativeInfinities counter
	average                        bool
}

func newIntervalSum(average bool) builder {
	return func(Spec) accumulator {
		s := &intervalSum{average: average}
		s.parts = parts{&s.micros, &s.days, &s.months, &s.infinities, &s.negativeInfinities}
		return s
	}
}

func (s *intervalSum) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for row, group := range groups {
		switch i, weight := args[0].Interval(row), weightAt(weights, row); i {
		case datetime.InfiniteInterval:
			s.infinities.of[group] += weight
		case datetime.NegativeInfiniteInterval:
			s.negativeInfinities.of[group] += weight
		default:
			s.micros.of[group].add(weight, product(i.Micros, weight))
			s.days.of[group].add(weight, product(int64(i.Days), weight))
			s.months.of[group].add(weight, product(int64(i.Months), weight))
		}
	}
}

func (s *intervalSum) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		sum, err := s.total(group)
		count := s.micros.of[group].count
		if s.average && count != 0 && err == nil {
			sum, err = sum.Div(float64(count))
		}
		return out.StoreInterval(sum), count != 0 || sum.IsInfinite(), err
	})
}

func (s *intervalSum) total(group int32) (datetime.Interval, error) {
	switch positive, negative := s.infinities.of[group] > 0, s.negativeInfinities.of[group] > 0; {
	case positive && negative:
		return datetime.Interval{}, errIntervalRange
	case positive:
		return datetime.InfiniteInterval, nil
	case negative:
		return datetime.NegativeInfiniteInterval, nil
	}
	micros, days, months := s.micros.of[group].sum, s.days.of[group].sum, s.months.of[group].sum
	sum := datetime.Interval{Micros: micros.lo, Days: int32(days.lo), Months: int32(months.lo)}
	if !micros.isWord() || days != widen(int64(sum.Days)) || months != widen(int64(sum.Months)) || sum.IsInfinite() {
		return datetime.Interval{}, errIntervalRange
	}
	return sum, nil
}
