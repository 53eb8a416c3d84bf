package keytable

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// The functions here append the rows of key that are not plainly the stored keys which ids name.

func appendOtherWords(rows []int32, stored *vector.Vector, ids []int32, key *vector.Vector) []int32 {
	hasNulls := len(key.Nulls)+len(stored.Nulls) > 0
	hasWide := key.Kind == vector.Numeric && len(key.Data) > 0
	if !hasNulls && !hasWide && haveWords(stored.Words, ids, key.Words) {
		return rows
	}
	for row, word := range key.Words[:len(ids)] {
		id := int(ids[row])
		if id != Absent && (stored.Words[id] != word || hasWide && numeric.IsWide(word) ||
			hasNulls && stored.IsNull(id) != key.IsNull(row)) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// haveWords reports whether every id is of a stored word, which is that of its row.
func haveWords(stored []int64, ids []int32, words []int64) bool {
	for row, word := range words[:len(ids)] {
		if id := uint(ids[row]); id >= uint(len(stored)) || stored[id] != word {
			return false
		}
	}
	return true
}

func (t *Table) appendOtherBytes(rows []int32, stored *vector.Vector, ids []int32, key *vector.Vector) []int32 {
	if stored.Len() == 0 {
		return rows
	}
	words := t.candidates.Resize(len(ids))
	for row, id := range ids {
		words[row] = stored.Words[max(id, 0)]
	}
	t.candidates.Borrow(stored.Data)
	t.fetchBytes(&t.candidates)
	t.equal = slices.Grow(t.equal[:0], len(ids))[:len(ids)]
	vector.EqualBytes(t.equal, key, &t.candidates)
	t.candidates.Reset()
	hasNulls := len(key.Nulls)+len(stored.Nulls) > 0
	for row, equal := range t.equal {
		if id := ids[row]; (equal == 0 || hasNulls && stored.Nulls.Bit(int(max(id, 0))) != key.Nulls.Bit(row)) && id != Absent {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
