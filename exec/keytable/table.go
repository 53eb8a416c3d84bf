// Package keytable numbers distinct rows. It is the hash table under every keyed operator.
package keytable

import (
	"math/bits"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// Absent is the number of a key that is not in the table.
const Absent = -1

const (
	tagMask      = 0xffffffff_00000000
	initialSlots = 16
)

// A Table gives keys the numbers 0, 1, 2... and keeps them as columns. It holds no pointers to scan.
//
// A batch is probed by hash alone and then verified a column at a time, so the loops have no branch on type.
type Table struct {
	// Keys has the key numbered i in row i. Do not change it.
	Keys *vector.Batch

	slots []uint64 // the top half of a hash | the key's number + 1; open addressing from the hash's top bits
	shift uint
	same  func(a *vector.Vector, i int, b *vector.Vector, j int) bool

	hashes          []uint64
	added, suspects []int32
	candidates      vector.Vector // a stored column, by the rows that are being verified
	equal           []int64
	fetched         uint64 // only keeps the reads of fetch.go from being dropped
}

// New returns a table whose keys are told apart as GROUP BY does it.
func New(kinds []vector.Kind) *Table {
	return &Table{Keys: vector.NewBatch(kinds), same: vector.Equal}
}

// NewExact returns a table that also tells 1.0 from 1.00, as a set of stored rows must.
func NewExact(kinds []vector.Kind) *Table {
	return &Table{Keys: vector.NewBatch(kinds), same: vector.Identical}
}

// Len is the number of keys.
func (t *Table) Len() int { return t.Keys.Len }

// Reset forgets every key and keeps the memory.
func (t *Table) Reset() {
	if len(t.slots) > 8*max(t.Len(), vector.BatchRows) {
		t.slots = nil // cheaper than clearing a table that one burst made large
	}
	clear(t.slots)
	t.Keys.Reset()
}

// Insert returns the number of each of the n rows of keys, adding those that are new in the order in which they come.
// It reuses ids.
func (t *Table) Insert(keys []*vector.Vector, n int, ids []int32) []int32 {
	if len(keys) == 0 && t.Len() > 0 {
		return append(ids[:0], make([]int32, n)...)
	}
	ids = t.prepare(keys, n, ids)
	t.reserve(n)
	t.fetchSlots()
	t.added = t.added[:0]
	known := t.Len()
	slots, shift, next := t.slots, t.shift&63, uint64(known)
	for row, hash := range t.hashes {
		at := probe(slots, hash>>shift, hash)
		if slots[at] == 0 {
			next++
			slots[at] = hash&tagMask | next
			t.added = append(t.added, int32(row))
		}
		ids[row] = int32(slots[at]) - 1
	}
	source := vector.Batch{Columns: keys, Len: n}
	t.Keys.Append(&source, t.added)
	for _, row := range t.verify(keys, ids) {
		at := t.search(keys, int(row))
		if slots[at] == 0 {
			t.Keys.Append(&source, []int32{row})
			slots[at] = t.hashes[row]&tagMask | uint64(t.Len())
		}
		ids[row] = int32(slots[at]) - 1
	}
	if t.Len() > int(next) {
		t.renumber(int32(known), ids)
	}
	return ids
}

// Find returns the number of each of the n rows of keys, or Absent. It reuses ids.
func (t *Table) Find(keys []*vector.Vector, n int, ids []int32) []int32 {
	ids = t.prepare(keys, n, ids)
	t.reserve(0)
	t.fetchSlots()
	slots, shift := t.slots, t.shift&63
	for row, hash := range t.hashes {
		ids[row] = int32(slots[probe(slots, hash>>shift, hash)]) - 1
	}
	for _, row := range t.verify(keys, ids) {
		ids[row] = int32(slots[t.search(keys, int(row))]) - 1
	}
	return ids
}

// Retain keeps only the given keys, and numbers them by their place in ids. The old Keys is left as it was.
func (t *Table) Retain(ids []int32) {
	kept := vector.NewBatch(t.Keys.Kinds())
	kept.Append(t.Keys, ids)
	t.Keys, t.slots = kept, nil
	t.reserve(0)
	for id, hash := range vector.QuickHash(kept.Columns, kept.Len, nil) {
		t.place(hash&tagMask | uint64(id+1))
	}
}

func (t *Table) prepare(keys []*vector.Vector, n int, ids []int32) []int32 {
	t.hashes = vector.QuickHash(keys, n, t.hashes)
	return slices.Grow(ids[:0], n)[:n]
}

// probe returns the first slot from at that is empty or has hash's tag.
func probe(slots []uint64, at, hash uint64) uint64 {
	for slots[at] != 0 && (slots[at]^hash)&tagMask != 0 {
		at = (at + 1) & uint64(len(slots)-1)
	}
	return at
}

// verify returns the rows whose tag led to another key. A row may be listed more than once.
func (t *Table) verify(keys []*vector.Vector, ids []int32) []int32 {
	suspects := t.suspects[:0]
	for i, key := range keys {
		stored, first := t.Keys.Columns[i], len(suspects)
		if key.Kind.UsesData() && key.Kind != vector.Numeric {
			suspects = t.appendOtherBytes(suspects, stored, ids, key)
		} else {
			suspects = appendOtherWords(suspects, stored, ids, key)
		}
		differing := slices.DeleteFunc(suspects[first:], func(row int32) bool { return t.same(stored, int(ids[row]), key, int(row)) })
		suspects = suspects[:first+len(differing)]
	}
	t.suspects = suspects
	return suspects
}

// search returns the slot that holds a row's key, or the empty one where it belongs.
func (t *Table) search(keys []*vector.Vector, row int) uint64 {
	hash := t.hashes[row]
	at := probe(t.slots, hash>>t.shift, hash)
	for t.slots[at] != 0 && !t.holds(int(int32(t.slots[at]))-1, keys, row) {
		at = probe(t.slots, (at+1)&uint64(len(t.slots)-1), hash)
	}
	return at
}

func (t *Table) holds(id int, keys []*vector.Vector, row int) bool {
	for i, key := range keys {
		if !t.same(t.Keys.Columns[i], id, key, row) {
			return false
		}
	}
	return true
}

// reserve keeps the table at most half full after n more keys.
func (t *Table) reserve(n int) {
	needed := max(2*(t.Len()+n), initialSlots)
	if needed <= len(t.slots) {
		return
	}
	old, width := t.slots, bits.Len(uint(needed-1))
	t.slots, t.shift = make([]uint64, 1<<width), uint(64-width)
	clear(t.slots) // a fresh page that is first read and then written faults twice
	for _, slot := range old {
		if slot != 0 {
			t.place(slot)
		}
	}
}

func (t *Table) place(slot uint64) {
	at := slot >> t.shift
	for t.slots[at] != 0 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	t.slots[at] = slot
}
