package aggregate

import (
	"math"
	"math/big"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/twofold"
)

// exactBits is a precision at which no sum or product of the statistics rounds. Only the bits in use take memory.
const exactBits = 1 << 15

func newExact() *big.Float { return new(big.Float).SetPrec(exactBits) }

func exactProduct(x, y *big.Float) *big.Float { return newExact().Mul(x, y) }

func exactInt(n int64) *big.Float { return new(big.Float).SetInt64(n) }

// floats sums floats with no rounding. A group is two floats, the second holding the rounding errors of
// the first: enough for values of like magnitude. What they cannot hold spills.
type floats struct {
	pairs  perGroup[floatPair]
	spills spills[floatSpill]
}

type floatPair struct{ hi, lo float64 }

// A floatSpill has the rest of a sum, and counts the values that a sum cannot give back.
type floatSpill struct {
	rest                                             big.Float
	nans, infinities, negativeInfinities, minusZeros int64
}

func (s *floatSpill) add(x *big.Float) { s.rest.SetPrec(exactBits).Add(&s.rest, x) }

func (s *floatSpill) counts() [4]*int64 {
	return [...]*int64{&s.nans, &s.infinities, &s.negativeInfinities, &s.minusZeros}
}

// encode appends the four counts, then the rest as exponent | mantissa.
func (s *floatSpill) encode(dst []byte) []byte {
	for _, count := range s.counts() {
		dst = appendInt(dst, *count)
	}
	exponent := s.rest.MantExp(nil) - int(s.rest.MinPrec())
	mantissa, _ := new(big.Float).SetMantExp(&s.rest, -exponent).Int(nil)
	return appendBig(appendInt(dst, int64(exponent)), mantissa)
}

func (s *floatSpill) merge(r reader) {
	for _, count := range s.counts() {
		*count += r.int()
	}
	exponent, rest := r.int(), newExact().SetInt(r.big())
	s.add(rest.SetMantExp(rest, int(exponent)))
}

var floatsKinds = []vector.Kind{vector.Float8, vector.Float8, encodedKind}

func (*floats) stateKinds() []vector.Kind { return floatsKinds }

func (f *floats) Resize(groups int) {
	f.pairs.Resize(groups)
	f.spills.resize(groups)
}

func (f *floats) Clear(groups []int32) {
	f.pairs.Clear(groups)
	f.spills.clear(groups)
}

func (f *floats) add(groups []int32, values []float64, weights []int64) {
	pairs := f.pairs.of
	for i, x := range values[:len(groups)] {
		pair, weight := &pairs[groups[i]], weightAt(weights, i)
		high := twofold.Sum(pair.hi, float64(x*float64(weight))) // the conversion forbids fusing
		low := twofold.Sum(pair.lo, high.Lo)
		if low.Lo == 0 && uint64(weight+1) <= 2 && floatWord(x) != math.MinInt64 {
			*pair = floatPair{high.Hi, low.Hi}
		} else if weight != 0 {
			f.addUnusual(groups[i], x, weight)
		}
	}
}

func (f *floats) addUnusual(group int32, x float64, weight int64) {
	switch {
	case math.IsNaN(x):
		f.spills.ensure(group).nans += weight
	case math.IsInf(x, 1):
		f.spills.ensure(group).infinities += weight
	case math.IsInf(x, -1):
		f.spills.ensure(group).negativeInfinities += weight
	case x == 0 && math.Signbit(x):
		f.spills.ensure(group).minusZeros += weight
	default:
		if hi, lo, ok := twoProduct(x, float64(weight)); ok && weight == int64(int32(weight)) {
			f.addFinite(group, hi)
			f.addFinite(group, lo)
		} else {
			f.spills.ensure(group).add(exactProduct(big.NewFloat(x), exactInt(weight)))
		}
	}
}

func (f *floats) addFinite(group int32, x float64) {
	pair := &f.pairs.of[group]
	high := twofold.Sum(pair.hi, x)
	low := twofold.Sum(pair.lo, high.Lo)
	sum, rest := floatPair{high.Hi, low.Hi}, low.Lo
	if math.IsNaN(rest) {
		sum, rest = *pair, x
	}
	if *pair = sum; rest == 0 {
		return
	}
	f.spills.ensure(group).add(big.NewFloat(rest))
	if whole := twofold.Sum(sum.hi, sum.lo); !math.IsNaN(whole.Lo) {
		*pair = floatPair{whole.Hi, whole.Lo} // makes room in lo
	}
}

// twoProduct returns the rounded product and its exact error, unless either is out of range.
func twoProduct(a, b float64) (product, rest float64, ok bool) {
	const leastSafe = 0x1p-960
	exact := twofold.Product(a, b)
	size := math.Abs(exact.Hi)
	return exact.Hi, exact.Lo, size <= math.MaxFloat64 && (size >= leastSafe || a == 0 || b == 0)
}

func (f *floats) Export(groups []int32, state []*vector.Vector) {
	hi, lo := state[0].Resize(len(groups)), state[1].Resize(len(groups))
	for i, group := range groups {
		pair := f.pairs.of[group]
		hi[i], lo[i] = floatWord(pair.hi), floatWord(pair.lo)
	}
	f.spills.export(groups, state[2], (*floatSpill).encode)
}

func (f *floats) Combine(groups []int32, state []*vector.Vector) {
	f.add(groups, state[0].Floats(), nil)
	f.add(groups, state[1].Floats(), nil)
	f.spills.combine(groups, state[2], (*floatSpill).merge)
}

// nonFinite returns the sum of a group's NaNs and infinities, which is zero if it has none.
func (f *floats) nonFinite(group int32) float64 {
	switch s := f.spills.find(group); {
	case s == nil:
	case s.nans > 0 || s.infinities > 0 && s.negativeInfinities > 0:
		return math.NaN()
	case s.infinities > 0:
		return math.Inf(1)
	case s.negativeInfinities > 0:
		return math.Inf(-1)
	}
	return 0
}

// exact returns the sum of a group's finite values.
func (f *floats) exact(group int32) *big.Float {
	pair := f.pairs.of[group]
	sum := newExact().Add(big.NewFloat(pair.hi), big.NewFloat(pair.lo))
	if spill := f.spills.find(group); spill != nil {
		sum.Add(sum, &spill.rest)
	}
	return sum
}

// rounded is exact, rounded once to a Float4 or Float8.
func (f *floats) rounded(group int32, kind vector.Kind) float64 {
	pair := f.pairs.of[group]
	whole := twofold.Sum(pair.hi, pair.lo)
	sum := whole.Hi
	switch spilled := f.spills.find(group) != nil; {
	case kind == vector.Float8 && spilled:
		sum, _ = f.exact(group).Float64()
	case kind == vector.Float4 && (spilled || whole.Lo != 0):
		single, _ := f.exact(group).Float32()
		sum = float64(single)
	case kind == vector.Float4:
		sum = float64(float32(sum))
	}
	return sum
}
