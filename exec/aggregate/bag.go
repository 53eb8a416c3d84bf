package aggregate

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// A bag keeps each group's rows for an aggregate that reads them all. Its exported state is as that of multisets.
type bag interface {
	part
	Add(groups []int32, args []*vector.Vector, weights []int64)
	// list makes dst the group's distinct rows, in order, with their counts as weights.
	list(group int32, dst *vector.Batch)
}

// bagOf returns a bag for single values that are never NULL.
func bagOf(kind vector.Kind) bag {
	switch {
	case !kind.UsesData():
		return &piles[int64]{codec: new(wordKeys)}
	case kind.OrderedByBytes():
		return &piles[string]{codec: new(textKeys)}
	}
	return &piles[string]{codec: new(rowKeys)}
}

// A pile is counted keys that are put in order only when they are read, or have doubled.
type pile[K key] struct {
	items   []counted[K]
	settled int // so many of the first are in order, and distinct
}

type piles[K key] struct {
	perGroup[pile[K]]
	codec keyCodec[K]
	fresh []counted[K]
}

func (*piles[K]) stateKinds() []vector.Kind { return oneEncoded }

func (ps *piles[K]) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, k := range ps.codec.keys(args, len(groups)) {
		if weight := weightAt(weights, i); weight != 0 {
			ps.add(groups[i], k, weight)
		}
	}
}

func (ps *piles[K]) add(group int32, k K, weight int64) {
	const slack = 64
	p := &ps.of[group]
	if len(p.items) == 1 && p.items[0].key == k { // as a percentile's fraction is
		p.items[0].count += weight
		return
	}
	if p.items = append(p.items, counted[K]{ps.codec.keep(k), weight}); len(p.items) > 2*p.settled+slack {
		ps.settle(p)
	}
}

// settle sorts the new items, merges them in from the back, and sums those with one key.
func (ps *piles[K]) settle(p *pile[K]) {
	if p.settled == len(p.items) {
		return
	}
	items, fresh := p.items, append(ps.fresh[:0], p.items[p.settled:]...)
	slices.SortFunc(fresh, func(a, b counted[K]) int { return cmp.Compare(a.key, b.key) })
	for old, next := p.settled, len(fresh); next > 0; {
		if old > 0 && items[old-1].key > fresh[next-1].key {
			old--
			items[old+next] = items[old]
		} else {
			next--
			items[old+next] = fresh[next]
		}
	}
	kept := 0
	for _, item := range items {
		if kept > 0 && items[kept-1].key == item.key {
			kept--
			item.count += items[kept].count
		}
		items[kept] = item
		kept += int(vector.BoolWord(item.count != 0))
	}
	clear(items[kept:])
	p.items, p.settled, ps.fresh = items[:kept], kept, fresh
}

func (ps *piles[K]) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte {
		for _, item := range ps.of[group].items {
			dst = appendInt(ps.codec.encode(dst, item.key), item.count)
		}
		return dst
	})
}

func (ps *piles[K]) Combine(groups []int32, state []*vector.Vector) {
	decodeCounts(groups, state[0], ps.codec, ps.add)
}

func (ps *piles[K]) list(group int32, dst *vector.Batch) {
	dst.Reset()
	ps.settle(&ps.of[group])
	for _, item := range ps.of[group].items {
		if item.count > 0 {
			ps.codec.appendRow(dst.Columns, item.key)
			dst.Len, dst.Weights = dst.Len+1, append(dst.Weights, item.count)
		}
	}
}
