package aggregate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"github.com/streamsql/streamsql/vector"
)

// maxFew is how many keys a multiset keeps in a slice before it moves them to a tree.
const maxFew = 32

type counted[K key] struct {
	key   K
	count int64
}

// A multiset is keys in order, each with a count that is not zero. A change costs O(log n).
type multiset[K key] struct {
	few  []counted[K]
	many *btree.Map[K, int64]
}

// add changes the count of a key that is borrowed from the codec.
func (m *multiset[K]) add(k K, weight int64, codec keyCodec[K]) {
	if m.many != nil {
		m.addToTree(codec.keep(k), weight)
		return
	}
	i, found := slices.BinarySearchFunc(m.few, k, func(c counted[K], k K) int { return cmp.Compare(c.key, k) })
	switch {
	case !found:
		m.few = slices.Insert(m.few, i, counted[K]{codec.keep(k), weight})
	case m.few[i].count == -weight:
		m.few = slices.Delete(m.few, i, i+1)
	default:
		m.few[i].count += weight
	}
	if len(m.few) > maxFew {
		m.many = new(btree.Map[K, int64])
		for _, c := range m.few {
			m.many.Load(c.key, c.count)
		}
		m.few = nil
	}
}

func (m *multiset[K]) addToTree(k K, weight int64) {
	switch count, found := m.many.Set(k, weight); {
	case count == -weight:
		m.many.Delete(k)
	case found:
		m.many.Set(k, count+weight)
	}
}

// walk yields the keys and their counts, from the least or from the greatest.
func (m *multiset[K]) walk(descending bool) iter.Seq2[K, int64] {
	return func(yield func(K, int64) bool) {
		switch {
		case m.many != nil && descending:
			m.many.Reverse(yield)
		case m.many != nil:
			m.many.Scan(yield)
		}
		for i := range m.few {
			if descending {
				i = len(m.few) - 1 - i
			}
			if !yield(m.few[i].key, m.few[i].count) {
				return
			}
		}
	}
}

// multisets keeps each group's arguments in order. With a Result, it is an accumulator.
// An exported state is pairs of key and count.
type multisets[K key] struct {
	perGroup[multiset[K]]
	codec keyCodec[K]
}

func (*multisets[K]) stateKinds() []vector.Kind { return oneEncoded }

func (m *multisets[K]) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, k := range m.codec.keys(args, len(groups)) {
		if weight := weightAt(weights, i); weight != 0 {
			m.of[groups[i]].add(k, weight, m.codec)
		}
	}
}

func (m *multisets[K]) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte {
		for k, count := range m.of[group].walk(false) {
			dst = appendInt(m.codec.encode(dst, k), count)
		}
		return dst
	})
}

func (m *multisets[K]) Combine(groups []int32, state []*vector.Vector) {
	decodeCounts(groups, state[0], m.codec, func(group int32, k K, count int64) { m.of[group].add(k, count, m.codec) })
}

func decodeCounts[K key](groups []int32, column *vector.Vector, codec keyCodec[K], add func(group int32, k K, count int64)) {
	var r reader
	for i, group := range groups {
		for r = column.Bytes(i); len(r) > 0; {
			add(group, codec.decode(&r), r.int())
		}
	}
}
