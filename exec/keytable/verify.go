package keytable

import (
	"encoding/binary"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// The functions here append the rows of key that are not plainly the stored keys which ids name.

func appendOtherWords(rows []int32, stored *vector.Vector, ids []int32, key *vector.Vector) []int32 {
	hasNulls := len(key.Nulls)+len(stored.Nulls) > 0
	hasWide := key.Kind == vector.Numeric && len(key.Data) > 0
	for row, word := range key.Words[:len(ids)] {
		id := int(ids[row])
		if id != Absent && (stored.Words[id] != word || hasWide && numeric.IsWide(word) ||
			hasNulls && stored.IsNull(id) != key.IsNull(row)) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func appendOtherBytes(rows []int32, stored *vector.Vector, ids []int32, key *vector.Vector) []int32 {
	const short = 16
	for row, word := range key.Words[:len(ids)] {
		id := int(ids[row])
		if id == Absent {
			continue
		}
		offset, length := vector.SpanOf(word)
		storedOffset, storedLength := vector.SpanOf(stored.Words[id])
		a, b := key.Data[offset:], stored.Data[storedOffset:]
		same := length == storedLength
		switch {
		case !same:
		case length == 0:
			same = stored.IsNull(id) == key.IsNull(row)
		case length <= short && len(a) >= short && len(b) >= short:
			low := (binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)) << (64 - 8*uint(min(length, 8)))
			high := (binary.LittleEndian.Uint64(a[8:]) ^ binary.LittleEndian.Uint64(b[8:])) << (128 - 8*uint(length))
			same = low|high == 0
		default:
			same = string(a[:length]) == string(b[:length])
		}
		if !same {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
