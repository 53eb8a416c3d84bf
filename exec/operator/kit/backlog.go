package kit

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// A Backlog holds copies of rows for later, in batches of a useful size.
type Backlog []*vector.Batch

// Add copies b.
func (l *Backlog) Add(b *vector.Batch) {
	last := len(*l) - 1
	if last < 0 || !(*l)[last].HasRoomFor(b.Len) {
		*l, last = append(*l, vector.NewBatch(b.Kinds())), last+1
	}
	(*l)[last].AppendAll(b)
}

// Empty reports whether it has no rows.
func (l Backlog) Empty() bool { return len(l) == 0 || l[0].Len == 0 }

// Reset keeps the memory of the first batch.
func (l *Backlog) Reset() {
	if len(*l) > 0 {
		*l = slices.Delete(*l, 1, len(*l))
		(*l)[0].Reset()
	}
}
