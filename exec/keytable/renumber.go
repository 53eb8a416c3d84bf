package keytable

import "github.com/streamsql/streamsql/vector"

// renumber puts the keys from first on in the order of their first rows, and corrects ids.
// Insert adds a key after all the others if its tag is another's, as that of a NULL is a zero's.
func (t *Table) renumber(first int32, ids []int32) {
	var order []int32
	var slots []uint64
	places := make([]int32, t.Len()-int(first)) // in order, plus one
	for row, id := range ids {
		if id < first {
			continue
		}
		if places[id-first] == 0 {
			order, slots = append(order, id), append(slots, t.slotOf(id, t.hashes[row]))
			places[id-first] = int32(len(order))
		}
		ids[row] = first + places[id-first] - 1
	}
	for i, at := range slots {
		t.slots[at] = t.slots[at]&tagMask | uint64(int(first)+i+1)
	}
	var moved vector.Vector
	for _, column := range t.Keys.Columns {
		moved.Gather(column, order)
		copy(column.Words[first:], moved.Words)
		for i := range order {
			if column.Nulls.Remove(int(first) + i); moved.IsNull(i) {
				column.Nulls.Add(int(first) + i)
			}
		}
	}
}

func (t *Table) slotOf(id int32, hash uint64) uint64 {
	at := hash >> t.shift
	for int32(t.slots[at]) != id+1 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	return at
}
