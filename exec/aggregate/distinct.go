package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// distinct counts each group's rows, and passes on to an inner aggregate only their coming and going.
// Its exported state is the counts alone, in the form that multisets has.
type distinct[K key] struct {
	pairCounts
	codec       keyCodec[K]
	retractable bool
	incoming    *vector.Batch // weighted pairs that have yet to be counted

	classOf func(K) K // nil if the arguments have no twins
	// twins has, for each group, the keys of each class that are present, in order. The first stands for all.
	twins perGroup[map[K][]K]

	inner         accumulator
	pending       *vector.Batch // changes that inner has yet to see
	pendingGroups []int32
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
	d.pairCounts = newPairCounts(codec.storedKind())
	d.incoming = vector.NewBatch(d.pairs.Keys.Kinds())
	s.Distinct, s.Retractable = false, s.Retractable || classOf != nil // a twin may displace another
	d.inner = s.build()
	return d
}

func (*distinct[K]) stateKinds() []vector.Kind { return oneEncoded }

func (d *distinct[K]) Resize(groups int) {
	d.resize(groups)
	d.inner.Resize(groups)
	if d.classOf != nil {
		d.twins.Resize(groups)
	}
}

func (d *distinct[K]) Clear(groups []int32) {
	for _, group := range groups {
		d.each(group, func(pair int32) { d.set(pair, 0) })
	}
	d.compact()
	d.inner.Clear(groups)
	if d.classOf != nil {
		d.twins.Clear(groups)
	}
}

func (d *distinct[K]) Add(groups []int32, args []*vector.Vector, weights []int64) {
	for i, k := range d.codec.keys(args, len(groups)) {
		if weight := weightAt(weights, i); weight != 0 {
			d.take(groups[i], k, weight)
		}
	}
	d.count()
}

func (d *distinct[K]) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte {
		d.each(group, func(pair int32) {
			dst = appendInt(d.codec.encode(dst, d.codec.load(d.keys(), int(pair))), d.counts[pair])
		})
		return dst
	})
}

func (d *distinct[K]) Combine(groups []int32, state []*vector.Vector) {
	decodeCounts(groups, state[0], d.codec, d.take)
	d.count()
}

func (d *distinct[K]) Result(groups []int32, out *vector.Vector) error {
	return d.inner.Result(groups, out)
}

func (d *distinct[K]) take(group int32, k K, weight int64) {
	b := d.incoming
	b.Columns[0].AppendWord(int64(group))
	d.codec.store(b.Columns[1], k)
	if b.Weights, b.Len = append(b.Weights, weight), b.Len+1; b.Len == vector.BatchRows {
		d.count()
	}
}

// count takes in the incoming pairs.
func (d *distinct[K]) count() {
	b := d.incoming
	for row, pair := range d.find(b) {
		before := d.counts[pair]
		if before > 0 && !d.retractable {
			continue
		}
		d.set(pair, before+b.Weights[row])
		group, k := int32(b.Columns[0].Words[row]), d.codec.load(b.Columns[1], row)
		switch change := vector.BoolWord(d.counts[pair] > 0) - vector.BoolWord(before > 0); {
		case change == 0:
		case d.classOf == nil:
			d.pass(group, k, change)
		default:
			d.toggleTwin(group, d.codec.keep(k), change)
		}
	}
	b.Reset()
	d.compact()
	d.flush()
}

// toggleTwin notes that a key came (+1) or went (-1), which matters only if it is the first of its class.
func (d *distinct[K]) toggleTwin(group int32, k K, change int64) {
	if d.twins.of[group] == nil {
		d.twins.of[group] = make(map[K][]K)
	}
	classes, class := d.twins.of[group], d.classOf(k)
	twins := classes[class]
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
	if classes[class] = twins; len(twins) == 0 {
		delete(classes, class)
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
