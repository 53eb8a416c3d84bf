package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// distinct counts each group's rows, and passes on to an inner aggregate only their coming and going.
// Its exported state is the counts alone, in the form that multisets has.
type distinct[K key] struct {
	groups      perGroup[distinctGroup[K]]
	codec       keyCodec[K]
	classOf     func(K) K // nil if the arguments have no twins
	retractable bool

	inner         accumulator
	pending       *vector.Batch // changes that inner has yet to see
	pendingGroups []int32
}

type distinctGroup[K key] struct {
	counts map[K]int64
	twins  map[K][]K // the keys of each class that are present, in order; the first stands for all
}

func newDistinct(s Spec) accumulator {
	if len(s.Args) == 1 && !s.function().takesNulls {
		if s.Args[0].OrderedByWord() {
			return distinctBy(s, new(wordKeys), nil)
		}
		if s.Args[0].OrderedByBytes() {
			return distinctBy(s, new(textKeys), nil)
		}
	}
	if hasTwins(s.columns()) {
		return distinctBy(s, new(rowKeys), classOf)
	}
	return distinctBy(s, new(rowKeys), nil)
}

func distinctBy[K key](s Spec, codec keyCodec[K], classOf func(K) K) accumulator {
	d := &distinct[K]{codec: codec, classOf: classOf, retractable: s.Retractable, pending: vector.NewBatch(s.columns())}
	s.Distinct, s.Retractable = false, s.Retractable || classOf != nil // a twin may displace another
	d.inner = s.build()
	return d
}

func (*distinct[K]) stateKinds() []vector.Kind { return oneEncoded }

func (d *distinct[K]) Resize(groups int) {
	d.groups.Resize(groups)
	d.inner.Resize(groups)
}

func (d *distinct[K]) Clear(groups []int32) {
	d.groups.Clear(groups)
	d.inner.Clear(groups)
}

func (d *distinct[K]) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, k := range d.codec.keys(args, len(groups)) {
		if weight := weightAt(weights, i); weight != 0 {
			d.count(groups[i], k, weight)
		}
	}
	d.flush()
}

func (d *distinct[K]) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte {
		for k, count := range d.groups.of[group].counts {
			dst = appendInt(d.codec.encode(dst, k), count)
		}
		return dst
	})
}

func (d *distinct[K]) Combine(groups []int32, state []*vector.Vector) {
	decodeCounts(groups, state[0], d.codec, d.count)
	d.flush()
}

func (d *distinct[K]) Result(groups []int32, out *vector.Vector) error {
	return d.inner.Result(groups, out)
}

func (d *distinct[K]) count(group int32, k K, weight int64) {
	g := &d.groups.of[group]
	before := g.counts[k]
	if before > 0 && !d.retractable {
		return
	}
	if g.counts == nil {
		g.counts = make(map[K]int64)
	}
	k = d.codec.keep(k)
	after := before + weight
	if after == 0 {
		delete(g.counts, k)
	} else {
		g.counts[k] = after
	}
	switch change := vector.BoolWord(after > 0) - vector.BoolWord(before > 0); {
	case change == 0:
	case d.classOf == nil:
		d.pass(group, k, change)
	default:
		d.toggleTwin(group, k, change)
	}
}

// toggleTwin notes that a key came (+1) or went (-1), which matters only if it is the first of its class.
func (d *distinct[K]) toggleTwin(group int32, k K, change int64) {
	g, class := &d.groups.of[group], d.classOf(k)
	if g.twins == nil {
		g.twins = make(map[K][]K)
	}
	twins := g.twins[class]
	i, present := slices.BinarySearch(twins, k)
	if present {
		twins = slices.Delete(twins, i, i+1)
	}
	if i == 0 {
		d.pass(group, k, change)
		if len(twins) > 0 {
			d.pass(group, twins[0], -change)
		}
	}
	if !present {
		twins = slices.Insert(twins, i, k)
	}
	if g.twins[class] = twins; len(twins) == 0 {
		delete(g.twins, class)
	}
}

func (d *distinct[K]) pass(group int32, k K, weight int64) {
	d.codec.appendRow(d.pending.Columns, k)
	d.pending.Weights = append(d.pending.Weights, weight)
	if d.pendingGroups = append(d.pendingGroups, group); len(d.pendingGroups) == vector.BatchRows {
		d.flush()
	}
}

func (d *distinct[K]) flush() {
	d.inner.Add(d.pendingGroups, d.pending.Columns, d.pending.Weights)
	d.pending.Reset()
	d.pendingGroups = d.pendingGroups[:0]
}
