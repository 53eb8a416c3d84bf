package keytable

import "github.com/streamsql/streamsql/vector"

// The methods here bring what a batch will read into the cache. With no branch between them, the misses overlap.

// cachedSlots is the size of a table that is in the cache anyway.
const cachedSlots = 32 << 10

func (t *Table) fetchSlots() {
	if len(t.slots) <= cachedSlots {
		return
	}
	slots, shift, sum := t.slots, t.shift&63, uint64(0)
	for _, hash := range t.hashes {
		sum += slots[hash>>shift]
	}
	t.fetched = sum
}

func (t *Table) fetchBytes(v *vector.Vector) {
	if len(t.slots) <= cachedSlots || len(v.Data) == 0 {
		return
	}
	data, sum := v.Data, byte(0)
	for _, word := range v.Words {
		offset, length := vector.SpanOf(word)
		sum += data[min(offset, len(data)-1)] + data[max(offset+length-1, 0)]
	}
	t.fetched = uint64(sum)
}
