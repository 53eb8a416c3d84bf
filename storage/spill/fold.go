package spill

import (
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// A Rule says what two neighbouring changes of a key come to. It holds for any stretch of a shelf, so it is applied
// whenever one is written.
type Rule int

// The rules. The zero Rule keeps every row.
const (
	Cancel  Rule = iota + 1 // a row and its retraction come to nothing
	Replace                 // only the later counts
)

// A folder drops the rows that a rule makes needless.
type folder struct {
	rule Rule
	key  []int
	kept []int32
}

// fold returns those of some rows that still count, until the next call. They are in the order of their places.
func (f *folder) fold(b *vector.Batch, rows []int32) []int32 {
	if f.rule == 0 || f.rule == Cancel && len(b.Weights) == 0 {
		return rows
	}
	places, kept := storage.Places(b), f.kept[:0]
	for _, row := range rows {
		top := len(kept) - 1
		switch {
		case top < 0 || places[kept[top]] != places[row] || !f.applies(b, int(kept[top]), int(row)):
			kept = append(kept, row)
		case f.rule == Replace:
			kept[top] = row
		default:
			kept = kept[:top]
		}
	}
	f.kept = kept
	return kept
}

func (f *folder) applies(b *vector.Batch, earlier, later int) bool {
	if f.rule == Replace {
		return !slices.ContainsFunc(f.key, func(i int) bool { return !vector.Equal(b.Columns[i], earlier, b.Columns[i], later) })
	}
	return b.Weights[earlier] == -b.Weights[later] && vector.IdenticalRows(b.Columns, earlier, b.Columns, later)
}
