package claim

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/vector"
)

// Rows stands for some rows of a table, by the hashes of their unique keys or, with no primary key, of their values.
type Rows struct {
	all    bool
	hashes []uint64 // sorted
}

// All is the whole table.
var All = Rows{all: true}

// mostHashes is how many are kept before the whole table stands in for them.
const mostHashes = 1 << 14

// Changes are some weighted rows of a table's log.
type Changes interface {
	Read() (*vector.Batch, error)
}

// Touched returns the rows through which changes could conflict with others. indexes are the table's.
func Touched[C Changes](indexes []*catalog.Object, changes []C) (r Rows, err error) {
	for _, change := range changes {
		b, err := change.Read()
		if err != nil {
			return r, err
		}
		if r.add(indexes, b); len(r.hashes) > mostHashes {
			return All, nil
		}
	}
	slices.Sort(r.hashes)
	r.hashes = slices.Compact(r.hashes)
	return r, nil
}

func (r *Rows) add(indexes []*catalog.Object, b *vector.Batch) {
	identified := false
	for _, index := range indexes {
		// Rows that were written before a column was added do not have it.
		if !index.Index.Unique || slices.Max(index.Index.Columns) >= len(b.Columns) {
			continue
		}
		identified = identified || index.Index.Primary
		for row, hash := range vector.Hash(b.Pick(index.Index.Columns, nil), b.Len, nil) {
			if !relation.HasNull(b, index.Index.Columns, row) {
				r.hashes = append(r.hashes, hash+index.ID)
			}
		}
	}
	if identified || len(b.Weights) == 0 {
		return
	}
	for row, hash := range vector.Hash(b.Columns, b.Len, nil) {
		if b.Weights[row] < 0 {
			r.hashes = append(r.hashes, hash)
		}
	}
}

func (r Rows) isEmpty() bool { return !r.all && len(r.hashes) == 0 }

func (r Rows) has(hash uint64) bool {
	_, found := slices.BinarySearch(r.hashes, hash)
	return found
}

func (r Rows) covers(other Rows) bool {
	return r.all || !other.all && !slices.ContainsFunc(other.hashes, func(hash uint64) bool { return !r.has(hash) })
}

// Meets reports whether the two may share a row.
func (r Rows) Meets(other Rows) bool {
	if r.all || other.all {
		return !r.isEmpty() && !other.isEmpty()
	}
	if len(r.hashes) > len(other.hashes) {
		r, other = other, r
	}
	return slices.ContainsFunc(r.hashes, other.has)
}
