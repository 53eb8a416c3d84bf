package aggregate

import (
	"cmp"
	"math"

	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/axiomhq/hyperloglog"
	"github.com/jackc/pgerrcode"
	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// sketchBuckets are those of a DDSketch that is accurate to 1%. The constructor fails only for an accuracy outside (0, 1).
var sketchBuckets, _ = mapping.NewLogarithmicMapping(0.01)

// approxPercentile counts the values in each bucket, as a DDSketch does, but in a multiset, whose counts may fall.
type approxPercentile struct {
	accumulator
	rounded vector.Vector
	args    [2]*vector.Vector
}

func newApproxPercentile(s Spec) accumulator {
	exact := newPercentile(discrete)(Spec{Args: []vector.Kind{s.Args[1], s.Args[0]}})
	return &approxPercentile{accumulator: exact, rounded: vector.Vector{Kind: vector.Float8}}
}

func (a *approxPercentile) Add(groups []int32, args []*vector.Vector, weights []int64) {
	words := a.rounded.Resize(len(groups))
	for i, f := range args[0].Floats()[:len(groups)] {
		if size := math.Abs(f); size >= sketchBuckets.MinIndexableValue() && size <= sketchBuckets.MaxIndexableValue() {
			f = math.Copysign(sketchBuckets.Value(sketchBuckets.Index(size)), f)
		}
		words[i] = floatWord(f)
	}
	a.args = [2]*vector.Vector{args[1], &a.rounded}
	a.accumulator.Add(groups, a.args[:], weights)
}

func newApproxDistinct(s Spec) accumulator {
	if s.Retractable {
		return &retractableSketches{multisets[int64]{codec: new(hashKeys)}}
	}
	return new(sketches)
}

// hashKeys gives one key to equal values, and cannot give them back.
type hashKeys struct {
	wordKeys
	buffer []byte
}

func (c *hashKeys) keys(args []*vector.Vector, n int) []int64 {
	c.scratch = sized(c.scratch, n)
	for row := range c.scratch {
		c.buffer = appendOrder(c.buffer[:0], args[0], row)
		c.scratch[row] = int64(xxh3.Hash(c.buffer))
	}
	return c.scratch
}

// sketches keeps a HyperLogLog for each group of rows that are never taken back. The zero Sketch is empty.
type sketches struct {
	perGroup[hyperloglog.Sketch]
	codec hashKeys
}

func (*sketches) stateKinds() []vector.Kind { return oneEncoded }

func (s *sketches) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, hash := range s.codec.keys(args, len(groups)) {
		if weightAt(weights, i) != 0 {
			s.of[groups[i]].InsertHash(uint64(hash))
		}
	}
}

func (s *sketches) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte {
		if encoded, err := s.of[group].AppendBinary(dst); err == nil { // only the zero Sketch has no encoding
			return encoded
		}
		return dst
	})
}

func (s *sketches) Combine(groups []int32, state []*vector.Vector) {
	for i, group := range groups {
		if len(state[0].Bytes(i)) == 0 {
			continue
		}
		var other hyperloglog.Sketch
		if err := cmp.Or(other.UnmarshalBinary(state[0].Bytes(i)), s.of[group].Merge(&other)); err != nil {
			panic(sqlerr.New(pgerrcode.DataCorrupted, "a stored sketch is damaged: %v", err))
		}
	}
}

func (s *sketches) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) { return int64(s.of[group].Estimate()), true, nil })
}

// retractableSketches counts each hash, and sketches those that remain when the result is read.
type retractableSketches struct{ multisets[int64] }

func (s *retractableSketches) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (int64, bool, error) {
		return int64(sketchOf(&s.of[group]).Estimate()), true, nil
	})
}

// sketchOf takes bounded time. A large sketch has a register for each prefix of a hash, which only the least
// hash with that prefix decides.
func sketchOf(hashes *multiset[int64]) *hyperloglog.Sketch {
	const prefixBits = 14
	if hashes.many == nil || hashes.many.Len() < 4<<prefixBits {
		sketch := hyperloglog.New14()
		for hash, count := range hashes.walk(false) {
			if count > 0 {
				sketch.InsertHash(uint64(hash))
			}
		}
		return sketch
	}
	sketch := hyperloglog.NewNoSparse()
	for prefix := range int64(1 << prefixBits) {
		hashes.many.Ascend(prefix<<(64-prefixBits), func(hash, count int64) bool {
			if count > 0 {
				sketch.InsertHash(uint64(hash))
			}
			return count < 0
		})
	}
	return sketch
}
