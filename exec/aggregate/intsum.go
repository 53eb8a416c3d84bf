package aggregate

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// A tally is how many rows there are, and the sum of their words.
type tally struct {
	count int64
	sum   int128
}

func (t *tally) add(count int64, sum int128) { t.count, t.sum = t.count+count, t.sum.plus(sum) }

func (t *tally) numeric(scale int) numeric.Value {
	return numeric.FromInt128(t.sum.hi, uint64(t.sum.lo), scale)
}

// tallies sums words.
type tallies struct{ perGroup[tally] }

func (*tallies) stateKinds() []vector.Kind { return wordKinds[:3:3] }

func (t *tallies) add(groups []int32, words, weights []int64) {
	states, words := t.of, words[:len(groups)]
	if len(weights) == 0 {
		for i, group := range groups {
			states[group].add(1, widen(words[i]))
		}
		return
	}
	for i, weight := range weights[:len(groups)] {
		states[groups[i]].add(weight, product(words[i], weight))
	}
}

func (t *tallies) Export(groups []int32, state []*vector.Vector) {
	n := len(groups)
	states, counts, hi, lo := t.of, state[0].Resize(n), state[1].Resize(n), state[2].Resize(n)
	for i, group := range groups {
		s := &states[group]
		counts[i], hi[i], lo[i] = s.count, s.sum.hi, s.sum.lo
	}
}

func (t *tallies) Combine(groups []int32, state []*vector.Vector) {
	n := len(groups)
	states, counts, hi, lo := t.of, state[0].Words[:n], state[1].Words[:n], state[2].Words[:n]
	for i, group := range groups {
		states[group].add(counts[i], int128{hi[i], lo[i]})
	}
}

// intSum is sum or avg of integers.
type intSum struct {
	tallies
	average bool
}

func newIntSum(average bool) builder {
	return func(Spec) accumulator { return &intSum{average: average} }
}

func (s *intSum) Add(groups []int32, args []*vector.Vector, weights []int64) {
	s.add(groups, args[0].Words, weights)
}

func (s *intSum) Result(groups []int32, out *vector.Vector) error {
	words := out.Resize(len(groups))
	for i, group := range groups {
		t := &s.of[group]
		small, fits := numeric.WordFromInt(t.sum.lo)
		switch {
		case t.count == 0:
			out.SetNull(i)
		case s.average:
			mean, _ := numeric.Div(t.numeric(0), numeric.FromInt(t.count)) // far within the limits
			words[i] = out.StoreNumeric(mean)
		case out.Kind == vector.Numeric && fits && t.sum.isWord():
			words[i] = small
		case out.Kind == vector.Numeric:
			words[i] = out.StoreNumeric(t.numeric(0))
		case t.sum.isWord():
			words[i] = t.sum.lo
		default:
			return sqlerr.New(pgerrcode.NumericValueOutOfRange, "bigint out of range")
		}
	}
	return nil
}
