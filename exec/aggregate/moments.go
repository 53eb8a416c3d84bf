package aggregate

import (
	"math"
	"math/big"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/twofold"
)

// The arguments of the two-variable statistics, in SQL's order. With one variable, it is argY.
const (
	argY = iota
	argX
)

// A factors names the two arguments whose deviations from their means are multiplied.
type factors [2]int

var (
	yy = factors{argY, argY}
	xx = factors{argX, argX}
	xy = factors{argX, argY}
)

// A statistic is a function of float arguments' exact moments.
type statistic struct {
	needs []factors
	value func(m moments) (value float64, ok bool) // called for one row or more
}

// moments describes one group.
type moments struct {
	n         int64
	estimated bool
	sums      [2]number // by argument
	// scatter has, for each of the statistic's needs, n times the sum of the products of deviations.
	scatter [3]number
}

func (m *moments) integer(n int64) number {
	if m.estimated {
		return estimated(twofold.FromInt(n), 0, true)
	}
	return number{exact: exactInt(n)}
}

// sum returns NaN if the group has a value that is not finite.
func (m *moments) sum(f *floats, group int32) number {
	switch pair := f.pairs.of[group]; {
	case m.estimated && f.spills.find(group) == nil:
		return estimated(twofold.Sum(pair.hi, pair.lo), 0, true)
	case m.estimated:
		return estimated(twofold.Float{}, 0, false)
	case f.nonFinite(group) != 0:
		return number{}
	}
	return number{exact: f.exact(group)}
}

// floatStatistic keeps the sums, and the sums of products, that a statistic needs.
type floatStatistic struct {
	parts
	statistic
	rows     counter
	sums     []floats
	products []productSums
	hi, lo   []float64 // scratch
}

// productSums keeps rounded products and their errors apart, so that each sums values of like magnitude.
type productSums struct{ hi, lo floats }

func newFloatStatistic(stat statistic) builder {
	return func(spec Spec) accumulator {
		s := &floatStatistic{statistic: stat, sums: make([]floats, len(spec.Args)), products: make([]productSums, len(stat.needs))}
		s.parts = parts{&s.rows}
		for i := range s.sums {
			s.parts = append(s.parts, &s.sums[i])
		}
		for i := range s.products {
			s.parts = append(s.parts, &s.products[i].hi, &s.products[i].lo)
		}
		return s
	}
}

func (s *floatStatistic) Add(groups []int32, args []*vector.Vector, weights []int64) {
	s.rows.Add(groups, nil, weights)
	for i, arg := range args {
		s.sums[i].add(groups, arg.Floats(), weights)
	}
	for i, f := range s.needs {
		s.addProducts(&s.products[i], groups, args[f[0]].Floats(), args[f[1]].Floats(), weights)
	}
}

func (s *floatStatistic) addProducts(sums *productSums, groups []int32, a, b []float64, weights []int64) {
	s.hi, s.lo = sized(s.hi, len(groups)), sized(s.lo, len(groups))
	for i, group := range groups {
		hi, lo, ok := twoProduct(a[i], b[i])
		if !ok {
			hi, lo = 0, 0
			if isFinite(a[i]) && isFinite(b[i]) { // the others are counted in s.sums
				product := exactProduct(big.NewFloat(a[i]), big.NewFloat(b[i]))
				sums.hi.spills.ensure(group).add(exactProduct(product, exactInt(weightAt(weights, i))))
			}
		}
		s.hi[i], s.lo[i] = hi+0, lo+0 // a -0 would spill
	}
	sums.hi.add(groups, s.hi, weights)
	sums.lo.add(groups, s.lo, weights)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (s *floatStatistic) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		if s.rows.of[group] <= 0 {
			return 0, false, nil
		}
		value, ok := s.value(s.momentsOf(group, true))
		if ok && math.IsNaN(value) {
			value, ok = s.value(s.momentsOf(group, false))
		}
		if ok && math.IsInf(value, 0) {
			return 0, false, errFloatOverflow
		}
		return floatWord(value), ok, nil
	})
}

func (s *floatStatistic) momentsOf(group int32, estimated bool) moments {
	m := moments{n: s.rows.of[group], estimated: estimated}
	for i := range s.sums {
		m.sums[i] = m.sum(&s.sums[i], group)
	}
	for i, f := range s.needs {
		products := minus(m.sum(&s.products[i].hi, group), times(m.integer(-1), m.sum(&s.products[i].lo, group)))
		crossed := times(m.sums[f[0]], m.sums[f[1]])
		m.scatter[i] = minus(times(m.integer(m.n), products), crossed)
		if m.n == 1 && crossed.estimated && crossed.slack < 1 {
			m.scatter[i] = m.integer(0) // of which no estimate could be sure
		}
	}
	return m
}
