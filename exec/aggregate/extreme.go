package aggregate

import (
	"math"
	"math/bits"

	"github.com/streamsql/streamsql/vector"
)

func newMin(s Spec) accumulator { return newExtreme(s, false) }
func newMax(s Spec) accumulator { return newExtreme(s, true) }

func newExtreme(s Spec, greatest bool) accumulator {
	switch kind := s.Args[0]; {
	case s.Retractable && !kind.UsesData():
		return &retractableExtreme[int64]{multisets[int64]{codec: new(wordKeys)}, greatest}
	case s.Retractable && kind.OrderedByBytes():
		return &retractableExtreme[string]{multisets[string]{codec: new(textKeys)}, greatest}
	case s.Retractable:
		return &retractableExtreme[string]{multisets[string]{codec: new(rowKeys)}, greatest}
	case kind.UsesData():
		return &dataExtreme{view: vector.Vector{Kind: kind, Words: make([]int64, 1)}, greatest: greatest}
	case greatest:
		return &wordExtreme{mask: math.MinInt64}
	}
	return &wordExtreme{mask: math.MaxInt64}
}

// retractableExtreme is min or max over rows that may be taken back.
type retractableExtreme[K key] struct {
	multisets[K]
	greatest bool
}

func (e *retractableExtreme[K]) Result(groups []int32, out *vector.Vector) error {
	out.Reset()
	row := []*vector.Vector{out}
	for i, group := range groups {
		for k, count := range e.of[group].walk(e.greatest) {
			if count > 0 {
				e.codec.appendRow(row, k)
				break
			}
		}
		if out.Len() == i {
			out.AppendNull()
		}
	}
	return nil
}

// wordExtreme is min or max of words that are never taken back.
type wordExtreme struct {
	perGroup[bestWord]
	codec wordKeys
	mask  int64 // turns a key into a rank: one loop serves min and max, and no rank is below an empty group's
}

type bestWord struct {
	rank uint64
	seen int64 // 0 or 1
}

func (*wordExtreme) stateKinds() []vector.Kind { return wordKinds[:2:2] }

func (e *wordExtreme) Add(groups []int32, args []*vector.Vector, weights []int64) {
	states, mask, keys := e.of, e.mask, e.codec.keys(args, len(groups))[:len(groups)]
	if len(weights) == 0 {
		for i, group := range groups {
			s := &states[group]
			s.rank, s.seen = max(s.rank, uint64(keys[i]^mask)), 1
		}
		return
	}
	for i, weight := range weights[:len(groups)] {
		s, counts := &states[groups[i]], vector.BoolWord(weight != 0)
		s.rank, s.seen = max(s.rank, uint64((keys[i]^mask)&-counts)), s.seen|counts
	}
}

func (e *wordExtreme) Export(groups []int32, state []*vector.Vector) {
	ranks, seen := state[0].Resize(len(groups)), state[1].Resize(len(groups))
	for i, group := range groups {
		s := e.of[group]
		ranks[i], seen[i] = int64(s.rank), s.seen
	}
}

func (e *wordExtreme) Combine(groups []int32, state []*vector.Vector) {
	states, ranks, seen := e.of, state[0].Words[:len(groups)], state[1].Words[:len(groups)]
	for i, group := range groups {
		s := &states[group]
		s.rank, s.seen = max(s.rank, uint64(ranks[i])), s.seen|seen[i]
	}
}

func (e *wordExtreme) Result(groups []int32, out *vector.Vector) error {
	words := out.Resize(len(groups))
	for first := 0; first < len(groups); first += 64 {
		var unseen uint64 // gathered with no branch, so that cache misses overlap
		for i, group := range groups[first:min(first+64, len(groups))] {
			s := e.of[group]
			words[first+i], unseen = (int64(s.rank)^e.mask)&-s.seen, unseen|uint64(s.seen^1)<<(i&63)
		}
		for ; unseen != 0; unseen &= unseen - 1 {
			out.Nulls.Add(first + bits.TrailingZeros64(unseen))
		}
	}
	if out.Kind.IsFloat() {
		for i, word := range words {
			words[i] = flipNegative(word)
		}
	}
	return nil
}
