package aggregate

import (
	"math/bits"

	"github.com/streamsql/streamsql/vector"
)

// A bitRule says whether a bit of the result is set, given how many of the rows have it set.
type bitRule func(set, rows int64) bool

func inEveryRow(set, rows int64) bool { return set == rows }
func inAnyRow(set, _ int64) bool      { return set > 0 }
func inOddRows(set, _ int64) bool     { return set&1 != 0 }

// bitwise counts the rows that have each bit set, which retraction can undo. A boolean is one bit.
type bitwise struct {
	parts
	rows counter
	set  []counter
	rule bitRule
}

func newBitwise(rule bitRule) builder {
	return func(s Spec) accumulator {
		width := 1
		if s.Args[0].IsInteger() {
			width = 8 * int(s.Args[0].Size())
		}
		b := &bitwise{set: make([]counter, width), rule: rule}
		b.parts = append(make(parts, 0, 1+width), &b.rows)
		for bit := range b.set {
			b.parts = append(b.parts, &b.set[bit])
		}
		return b
	}
}

func (b *bitwise) Add(groups []int32, args []*vector.Vector, weights []int64) {
	b.rows.Add(groups, nil, weights)
	words := args[0].Words[:len(groups)]
	var used uint64
	for _, word := range words {
		used |= uint64(word)
	}
	for used &= 1<<len(b.set) - 1; used != 0; used &= used - 1 {
		bit := bits.TrailingZeros64(used)
		counts := b.set[bit].of
		for i, group := range groups {
			counts[group] += words[i] >> bit & 1 * weightAt(weights, i)
		}
	}
}

func (b *bitwise) Result(groups []int32, out *vector.Vector) error {
	return fill(groups, out, func(group int32) (word int64, ok bool, err error) {
		rows := b.rows.of[group]
		for bit := range b.set {
			word |= vector.BoolWord(b.rule(b.set[bit].of[group], rows)) << bit
		}
		if spare := 64 - len(b.set); out.Kind.IsInteger() {
			word = word << spare >> spare // extends the sign
		}
		return word, rows != 0, nil
	})
}
