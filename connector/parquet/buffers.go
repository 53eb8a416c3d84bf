package parquet

import (
	"math/bits"
	"sync"
)

// A page decodes to megabytes, which soon are garbage. Using them again spares page faults and collections.
var (
	wordBuffers buffers[int64]
	pickBuffers buffers[int32]
	textBuffers buffers[byte]
)

// buffers has spare slices, by the greatest power of two that they have room for.
type buffers[T any] [bits.UintSize]sync.Pool

// Others are not worth keeping, or would waste too much by being rounded up.
const leastSpare, greatestSpare = 4 << 10, 16 << 20

// get returns n elements of any value, with room for some more.
func (b *buffers[T]) get(n, more int) []T {
	if n+more < leastSpare || n+more > greatestSpare {
		return make([]T, n, n+more)
	}
	power := bits.Len(uint(n + more - 1))
	if spare, ok := b[power].Get().(*[]T); ok {
		return (*spare)[:n]
	}
	return make([]T, n, 1<<power)
}

func (b *buffers[T]) put(spare []T) {
	if cap(spare) >= leastSpare && cap(spare) <= greatestSpare {
		b[bits.Len(uint(cap(spare)))-1].Put(&spare)
	}
}

// hold keeps a piece's buffers from being used again until a release, unless it is too late for that.
func (p *piece) hold() bool {
	for {
		if holders := p.holders.Load(); holders == 0 || p.holders.CompareAndSwap(holders, holders+1) {
			return holders > 0
		}
	}
}

func (p *piece) release() {
	if p.holders.Add(-1) == 0 {
		wordBuffers.put(p.ownWords)
		pickBuffers.put(p.picks)
		textBuffers.put(p.ownText)
	}
}
