package aggregate

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// MaxDistinctFilters is how many counts one DistinctCounts gives.
const MaxDistinctFilters = 8

// DistinctCounts returns an internal aggregate of a value and some Booleans, over rows that are never taken back.
// Its result is an array with, for each Boolean, count(DISTINCT value) FILTER (WHERE it). One set serves them all.
func DistinctCounts(value vector.Kind, filters int) Spec {
	return Spec{Name: countDistinct.Name, Args: append([]vector.Kind{value}, slices.Repeat(booleans, filters)...)}
}

var countDistinct = Function{Name: "distinct_counts", Result: vector.Int8.Array(), takesNulls: true, build: func(s Spec) accumulator {
	return &distinctCounts{filters: len(s.Args) - 1}
}}

// distinctCounts marks each value with the filters that it has passed.
type distinctCounts struct {
	filters int
	sets    perGroup[valueSet]
	counts  perGroup[int64] // for each group, one for each filter

	// Where nearly every value is new, Add leaves the search to whoever combines the state or reads its result.
	sampled, added int     // how many values have been searched for lately, and how many were new
	trusted        int     // how many more go unchecked
	unchecked      []int32 // the groups that may have such

	marks, value []byte
	entries      []byte
	waiting      []waitingEntry
	fetched      byte // only keeps the reads of fetch from being dropped
	result       vector.Vector
}

// A waitingEntry is at [start, end] of some entries.
type waitingEntry struct {
	hash, slot uint64
	start, end int
	group      int32
}

func (*distinctCounts) stateKinds() []vector.Kind { return oneEncoded }

func (d *distinctCounts) Resize(groups int) {
	if groups < len(d.sets.of) {
		d.unchecked = slices.DeleteFunc(d.unchecked, func(group int32) bool { return int(group) >= groups })
	}
	d.sets.Resize(groups)
	d.counts.Resize(groups * d.filters)
}

func (d *distinctCounts) countsOf(group int32) []int64 {
	return d.counts.of[int(group)*d.filters:][:d.filters]
}

func (d *distinctCounts) Clear(groups []int32) {
	d.sets.Clear(groups)
	for _, group := range groups {
		clear(d.countsOf(group))
	}
}

func (d *distinctCounts) Add(groups []int32, args []*vector.Vector, weights []int64) {
	if d.trusted <= 0 {
		d.check()
	}
	d.marks, d.entries = sized(d.marks, len(groups)), d.entries[:0]
	clear(d.marks)
	for bit, filter := range args[1:] {
		for row, passed := range filter.Words[:len(groups)] {
			d.marks[row] |= byte(passed << (bit & 7))
		}
	}
	values := args[0]
	byWord, byBytes := values.Kind.OrderedByWord(), values.Kind.OrderedByBytes()
	for row, marks := range d.marks {
		start := len(d.entries)
		switch {
		case marks == 0 || weightAt(weights, row) == 0 || values.IsNull(row):
			continue
		case byWord:
			d.entries = append(appendWordEntry(d.entries, uint64(values.Words[row])), marks)
		case byBytes:
			d.entries = appendEntry(d.entries, values.Bytes(row), marks)
		default:
			d.value = appendValueOrder(d.value[:0], values, row) // which twins share
			d.entries = appendEntry(d.entries, d.value, marks)
		}
		d.waiting = append(d.waiting, waitingEntry{start: start, end: len(d.entries) - 1, group: groups[row]})
	}
	if d.trusted > 0 {
		d.trust()
	} else {
		d.sample()
	}
}

// sample admits the waiting entries, and judges whether that is worth it.
func (d *distinctCounts) sample() {
	const sampleSize = 16 * vector.BatchRows
	d.sampled += len(d.waiting)
	if d.admit(d.entries); d.sampled < sampleSize {
		return
	}
	if 4*d.added > 3*d.sampled {
		d.trusted = 16 * sampleSize
	}
	d.sampled, d.added = 0, 0
}

// trust adds the waiting entries unchecked.
func (d *distinctCounts) trust() {
	for _, e := range d.waiting {
		set := &d.sets.of[e.group]
		if set.unchecked == 0 {
			d.unchecked = append(d.unchecked, e.group)
		}
		set.addUnchecked(d.entries[e.start : e.end+1])
	}
	d.trusted, d.waiting = d.trusted-len(d.waiting), d.waiting[:0]
}

// check admits all that was added unchecked.
func (d *distinctCounts) check() {
	if len(d.unchecked) == 0 {
		return
	}
	var state vector.Vector
	groups, added := d.unchecked, d.added
	for _, group := range groups {
		state.AppendBytes(d.sets.of[group].takeUnchecked())
	}
	d.unchecked = nil
	d.Combine(groups, []*vector.Vector{&state})
	d.added = added
}

// appendWordEntry leaves out the word's leading zeros.
func appendWordEntry(dst []byte, word uint64) []byte {
	length := (bits.Len64(word) + 7) / 8
	return binary.LittleEndian.AppendUint64(append(dst, byte(length)), word)[:len(dst)+1+length]
}

func (d *distinctCounts) Combine(groups []int32, state []*vector.Vector) {
	d.check()
	entries := state[0].Data
	for i, group := range groups {
		offset, length := vector.SpanOf(state[0].Words[i])
		for at := offset; at < offset+length; {
			end := entryEnd(entries, at)
			if d.waiting = append(d.waiting, waitingEntry{start: at, end: end, group: group}); len(d.waiting) == vector.BatchRows {
				d.admit(entries)
			}
			at = end + 1
		}
	}
	d.admit(entries)
}

// admit puts the waiting entries in their sets.
func (d *distinctCounts) admit(entries []byte) {
	const fetchedAtOnce = 128
	sets := d.sets.of
	for waiting := range slices.Chunk(d.waiting, fetchedAtOnce) {
		for i := range waiting {
			waiting[i].hash = hashEntry(entries[waiting[i].start:waiting[i].end])
		}
		d.fetch(waiting)
		for _, e := range waiting {
			marks := sets[e.group].marksOf(entries[e.start:e.end], e.hash)
			for added := entries[e.end] &^ *marks; added != 0; added &= added - 1 {
				d.countsOf(e.group)[bits.TrailingZeros8(added)]++
			}
			d.added += int(vector.BoolWord(*marks == 0))
			*marks |= entries[e.end]
		}
	}
	d.waiting = d.waiting[:0]
}

// fetch brings what the entries will meet into the cache. In loops of their own, the misses overlap.
func (d *distinctCounts) fetch(waiting []waitingEntry) {
	sets, sum := d.sets.of, byte(0)
	for i := range waiting {
		e := &waiting[i]
		if set := &sets[e.group]; len(set.slots) > 0 {
			e.slot = set.slots[set.home(e.hash)]
		}
	}
	for _, e := range waiting {
		entries := sets[e.group].entries
		at := len(entries)
		if e.slot&tagMask == e.hash {
			at = int(uint32(e.slot))
		}
		if at > 0 {
			sum += entries[at-1]
		}
	}
	d.fetched = sum
}

func (d *distinctCounts) Export(groups []int32, state []*vector.Vector) {
	exportBytes(groups, state[0], func(dst []byte, group int32) []byte { return append(dst, d.sets.of[group].entries...) })
}

func (d *distinctCounts) Result(groups []int32, out *vector.Vector) error {
	d.check()
	return fill(groups, out, func(group int32) (int64, bool, error) {
		d.result = vector.Vector{Kind: vector.Int8, Words: d.countsOf(group)}
		word, err := array.StoreAll(out, &d.result)
		return word, true, err
	})
}
