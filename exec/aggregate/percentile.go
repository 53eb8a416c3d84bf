package aggregate

import (
	"math"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

func (s Spec) descending() bool { return len(s.Order) > 0 && s.Order[0].Descending }

func newMode(s Spec) accumulator {
	return &collector{bagOf(s.Args[0]), vector.NewBatch(s.Args), func(out *vector.Vector, rows *vector.Batch) (int64, bool, error) {
		values := rows.Columns[0]
		var best, most int64
		for first, row := 0, 0; first < rows.Len; first = row {
			var count int64
			for ; row < rows.Len && vector.Equal(values, first, values, row); row++ {
				count += rows.Weights[row]
			}
			if count > most || count == most && s.descending() {
				best, most = int64(first), count
			}
		}
		return out.Store(values, int(best)), true, nil
	}}
}

// A ranking finds a group's values by their places, from 0.
type ranking struct {
	values     *vector.Vector
	ends       []int64 // how many rows have each value or a lesser one
	descending bool
}

func (r *ranking) count() int64 { return r.ends[len(r.ends)-1] }

// at returns the row of r.values that is in a place.
func (r *ranking) at(place float64) int {
	n := min(int64(place), r.count()-1)
	if r.descending {
		n = r.count() - 1 - n
	}
	row, _ := slices.BinarySearch(r.ends, n+1)
	return row
}

// A quantile gives the value at a fraction of the way through a ranking, as a word for out.
type quantile func(out *vector.Vector, r *ranking, fraction float64) (int64, error)

func discrete(out *vector.Vector, r *ranking, fraction float64) (int64, error) {
	return out.Store(r.values, r.at(max(math.Ceil(fraction*float64(r.count()))-1, 0))), nil
}

func continuous(out *vector.Vector, r *ranking, fraction float64) (int64, error) {
	place, proportion := math.Modf(fraction * float64(r.count()-1))
	low, high := r.at(place), r.at(place+1)
	switch {
	case proportion == 0:
		return out.Store(r.values, low), nil
	case out.Kind == vector.Interval:
		between, err := interpolate(r.values.Interval(low), r.values.Interval(high), proportion)
		return out.StoreInterval(between), err
	}
	x, y := r.values.Floats()[low], r.values.Floats()[high]
	return floatWord(x + float64(proportion*(y-x))), nil
}

func interpolate(low, high datetime.Interval, proportion float64) (i datetime.Interval, err error) {
	if i, err = high.Sub(low); err != nil {
		return i, err
	}
	if i, err = i.Mul(proportion); err != nil {
		return i, err
	}
	return i.Add(low)
}

// percentile takes a fraction, or an array of them, and then the value. Its state has a bag for each.
type percentile struct {
	parts
	fractions, values     bag
	fractionList, ordered *vector.Batch

	ranking  ranking
	quantile quantile
	elements vector.Vector
}

func newPercentile(q quantile) builder {
	return func(s Spec) accumulator {
		p := &percentile{
			fractions: bagOf(s.Args[0]), fractionList: vector.NewBatch(s.Args[:1]),
			values: bagOf(s.Args[1]), ordered: vector.NewBatch(s.Args[1:]),
			quantile: q, elements: vector.Vector{Kind: s.Args[1]},
		}
		p.parts, p.ranking = parts{p.fractions, p.values}, ranking{values: p.ordered.Columns[0], descending: s.descending()}
		return p
	}
}

func (p *percentile) Add(groups []int32, args []*vector.Vector, weights []int64) {
	p.fractions.Add(groups, args[:1], weights)
	p.values.Add(groups, args[1:], weights)
}

func (p *percentile) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (word int64, ok bool, err error) {
		p.fractions.list(group, p.fractionList)
		if p.values.list(group, p.ordered); p.ordered.Len == 0 || p.fractionList.Len == 0 {
			return 0, false, nil
		}
		p.ranking.ends = p.ordered.Weights
		for i := 1; i < p.ordered.Len; i++ {
			p.ranking.ends[i] += p.ranking.ends[i-1]
		}
		if fractions := p.fractionList.Columns[0]; fractions.Kind.IsArray() {
			word, err = p.atEach(out, fractions.Elements(0))
		} else {
			word, err = p.at(out, fractions, 0)
		}
		return word, true, err
	})
}

func (p *percentile) at(out, fractions *vector.Vector, row int) (int64, error) {
	fraction := fractions.Floats()[row]
	if fraction >= 0 && fraction <= 1 {
		return p.quantile(out, &p.ranking, fraction)
	}
	return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, "percentile value %s is not between 0 and 1", form.Format(fractions, row, nil))
}

func (p *percentile) atEach(out *vector.Vector, fractions vector.Vector) (int64, error) {
	err := fill(vector.Identity(fractions.Len()), &p.elements, func(i int32) (int64, bool, error) {
		if fractions.IsNull(int(i)) {
			return 0, false, nil
		}
		word, err := p.at(&p.elements, &fractions, int(i))
		return word, true, err
	})
	if err != nil {
		return 0, err
	}
	return array.StoreAll(out, &p.elements)
}
