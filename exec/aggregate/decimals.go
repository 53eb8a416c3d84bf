package aggregate

import (
	"math/big"
	"slices"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// decimals sums numerics. It keeps each scale apart, so that a sum's scale follows the rows that remain.
// A group has one scale in place; other scales and wide values spill.
type decimals struct {
	heads  perGroup[scaledTally]
	spills spills[buckets]
}

type scaledTally struct {
	tally
	scale int
}

// Scales that no number has, under which NaN and the infinities are counted.
const (
	scaleNaN = -1 - iota
	scaleInfinity
	scaleNegativeInfinity
)

var decimalsKinds = []vector.Kind{vector.Int8, vector.Int8, vector.Int8, vector.Int8, encodedKind}

func (*decimals) stateKinds() []vector.Kind { return decimalsKinds }

func (d *decimals) Resize(groups int) {
	d.heads.Resize(groups)
	d.spills.resize(groups)
}

func (d *decimals) Clear(groups []int32) {
	d.heads.Clear(groups)
	d.spills.clear(groups)
}

// takes reports, with no branch on what may have missed the cache, whether the head can sum rows of a scale.
func (t *scaledTally) takes(scale int) bool {
	return int64(scale^t.scale)*vector.BoolWord(t.count|t.sum.hi|t.sum.lo != 0) == 0
}

func (d *decimals) add(groups []int32, values *vector.Vector, weights []int64) {
	heads, words := d.heads.of, values.Words[:len(groups)]
	if len(weights) > 0 {
		for i, weight := range weights[:len(groups)] {
			head := &heads[groups[i]]
			if coefficient, scale := numeric.Unpack(words[i]); int64(scale^head.scale)*vector.BoolWord(weight != 0) == 0 {
				head.add(weight, product(coefficient, weight))
			} else {
				d.addValue(groups[i], values.Numeric(i), weight)
			}
		}
		return
	}
	for i, word := range words {
		head := &heads[groups[i]]
		if coefficient, scale := numeric.Unpack(word); scale == head.scale || head.takes(scale) && !numeric.IsWide(word) {
			head.scale = scale
			head.add(1, widen(coefficient))
		} else {
			d.addValue(groups[i], values.Numeric(i), 1)
		}
	}
}

func (d *decimals) addValue(group int32, v numeric.Value, weight int64) {
	switch {
	case !numeric.IsWide(v.Word):
		coefficient, scale := numeric.Unpack(v.Word)
		d.tallyAt(group, scale).add(weight, product(coefficient, weight))
	case v.IsFinite():
		coefficient, scale := v.Big()
		d.addBig(group, coefficient, scale, weight)
	case v.IsNaN():
		d.spills.ensure(group).at(scaleNaN).count += weight
	case v.Sign() > 0:
		d.spills.ensure(group).at(scaleInfinity).count += weight
	default:
		d.spills.ensure(group).at(scaleNegativeInfinity).count += weight
	}
}

// addBig overwrites the coefficient.
func (d *decimals) addBig(group int32, coefficient *big.Int, scale int, weight int64) {
	d.spills.ensure(group).at(scale).addBig(weight, coefficient.Mul(coefficient, big.NewInt(weight)))
}

func (d *decimals) tallyAt(group int32, scale int) *tally {
	head := &d.heads.of[group]
	if !head.takes(scale) {
		return &d.spills.ensure(group).at(scale).tally
	}
	head.scale = scale
	return &head.tally
}

func (d *decimals) Export(groups []int32, state []*vector.Vector) {
	n := len(groups)
	counts, hi, lo, scales := state[0].Resize(n), state[1].Resize(n), state[2].Resize(n), state[3].Resize(n)
	for i, group := range groups {
		head := &d.heads.of[group]
		counts[i], hi[i], lo[i], scales[i] = head.count, head.sum.hi, head.sum.lo, int64(head.scale)
	}
	d.spills.export(groups, state[4], (*buckets).encode)
}

func (d *decimals) Combine(groups []int32, state []*vector.Vector) {
	counts, hi, lo, scales := state[0].Words, state[1].Words, state[2].Words, state[3].Words
	for i, group := range groups {
		if head, scale := &d.heads.of[group], int(scales[i]); head.takes(scale) {
			head.scale = scale
			head.add(counts[i], int128{hi[i], lo[i]})
		} else if counts[i]|hi[i]|lo[i] != 0 {
			d.tallyAt(group, scale).add(counts[i], int128{hi[i], lo[i]})
		}
	}
	d.spills.combine(groups, state[4], (*buckets).merge)
}

// totalWords gives the groups' sums, if each has rows and is a word. In so short a loop the cache misses overlap.
func (d *decimals) totalWords(groups []int32, words []int64) bool {
	for i, group := range groups {
		head := &d.heads.of[group]
		word, fits := numeric.Pack(head.sum.lo, head.scale)
		if !fits || !head.sum.isWord() || head.count == 0 || d.spills.find(group) != nil {
			return false
		}
		words[i] = word
	}
	return true
}

// total returns a group's sum and its number of rows.
func (d *decimals) total(group int32) (sum numeric.Value, count int64, err error) {
	head, spill := &d.heads.of[group], d.spills.find(group)
	if spill == nil {
		return head.numeric(head.scale), head.count, nil
	}
	// Rows of one scale may have come in the head and gone in the spill.
	spill.at(head.scale).add(head.count, head.sum)
	head.tally = tally{}
	*spill = slices.DeleteFunc(*spill, func(b *bucket) bool { return b.count == 0 && b.coefficient().Sign() == 0 })
	for _, b := range *spill {
		v, err := b.value()
		if err == nil {
			sum, err = numeric.Add(sum, v)
		}
		if err != nil {
			return sum, 0, err
		}
		count += b.count
	}
	return sum, count, nil
}

// A bucket sums the rows of one scale: those that are words in its tally, and the others in wide.
type bucket struct {
	scaledTally
	wide big.Int
}

func (b *bucket) addBig(count int64, sum *big.Int) {
	b.count += count
	b.wide.Add(&b.wide, sum)
}

func (b *bucket) coefficient() *big.Int {
	sum := b.sum.big()
	return sum.Add(sum, &b.wide)
}

func (b *bucket) value() (numeric.Value, error) {
	switch b.scale {
	case scaleNaN:
		return numeric.NaN(), nil
	case scaleInfinity:
		return numeric.Inf(1), nil
	case scaleNegativeInfinity:
		return numeric.Inf(-1), nil
	}
	return numeric.FromBig(b.coefficient(), b.scale)
}

type buckets []*bucket

func (bs *buckets) at(scale int) *bucket {
	for _, b := range *bs {
		if b.scale == scale {
			return b
		}
	}
	b := &bucket{scaledTally: scaledTally{scale: scale}}
	*bs = append(*bs, b)
	return b
}

// encode appends, for each bucket: scale | count | coefficient.
func (bs *buckets) encode(dst []byte) []byte {
	for _, b := range *bs {
		dst = appendBig(appendInt(appendInt(dst, int64(b.scale)), b.count), b.coefficient())
	}
	return dst
}

func (bs *buckets) merge(r reader) {
	for len(r) > 0 {
		bs.at(int(r.int())).addBig(r.int(), r.big())
	}
}
