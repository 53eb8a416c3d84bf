package match

import "encoding/binary"

// A Recall is something that a condition reads of the match so far, beyond the row that it tests.
type Recall struct {
	Variable int
	// It reads the variable's First rows, its Last rows, and whether it has that many; or how many it has; or All of them.
	First, Last int
	Count, All  bool
}

// deadEnds are the branches from which no match can be reached, each at some row.
//
// If no condition recalls anything, that is all there is to know, and they are bits that serve later starts too.
// Otherwise each comes with all that could be recalled there.
type deadEnds struct {
	recalls []Recall
	slots   int

	first int      // the position of the first bits
	bits  []uint64 // whole words for each row

	keys    map[string]struct{}
	longest int // the most rows that any of those had
	key     []byte
	// lists numbers each list of rows by its last and the number of the others. numbered has, for each recall, the
	// same for the list that it last had and for each start of it.
	lists    map[listEnd]int32
	numbered [][]listEnd
}

type listEnd struct{ number, offset int32 }

func (d *deadEnds) words() int { return (d.slots + 63) / 64 }

func (d *deadEnds) clear() { d.bits = d.bits[:0] }

func (d *deadEnds) moveTo(start int) {
	if skipped := (start - d.first) * d.words(); skipped >= 0 && skipped < len(d.bits) {
		d.bits = d.bits[skipped:]
	} else {
		d.clear()
	}
	d.first, d.keys, d.longest, d.lists, d.numbered = start, nil, 0, nil, nil
}

func (d *deadEnds) has(m *Match, slot int32) bool {
	if len(d.recalls) == 0 {
		word := len(m.variables)*d.words() + int(slot/64)
		return word < len(d.bits) && d.bits[word]>>(slot%64)&1 != 0
	}
	if d.keys == nil {
		return false
	}
	_, found := d.keys[string(d.keyOf(m, slot))]
	return found
}

func (d *deadEnds) add(m *Match, slot int32) error {
	if len(d.recalls) == 0 {
		word := len(m.variables)*d.words() + int(slot/64)
		d.bits = append(d.bits, make([]uint64, max(word+1-len(d.bits), 0))...)
		d.bits[word] |= 1 << (slot % 64)
		return nil
	}
	if d.keys == nil {
		d.keys = map[string]struct{}{}
	}
	d.keys[string(d.keyOf(m, slot))], d.longest = struct{}{}, max(d.longest, len(m.variables))
	if len(d.keys) > MaxDeadEnds+d.longest*d.slots {
		return errTooAmbiguous
	}
	return nil
}

func (d *deadEnds) keyOf(m *Match, slot int32) []byte {
	d.key = d.key[:0]
	d.write(slot, int32(len(m.variables)))
	for i, r := range d.recalls {
		if r.Variable == Any || r.Variable >= len(m.offsets) { // the start and the length say it all
			continue
		}
		switch offsets := m.offsets[r.Variable]; {
		case r.All:
			d.write(d.number(i, offsets))
		case r.Count:
			d.write(int32(len(offsets)))
		default:
			d.write(int32(min(len(offsets), max(r.First, r.Last))))
			d.write(offsets[:min(r.First, len(offsets))]...)
			d.write(offsets[max(len(offsets)-r.Last, 0):]...)
		}
	}
	return d.key
}

func (d *deadEnds) write(numbers ...int32) {
	for _, n := range numbers {
		d.key = binary.AppendUvarint(d.key, uint64(n))
	}
}

// number returns one that only equal lists of rows have.
func (d *deadEnds) number(recall int, offsets []int32) (number int32) {
	if d.lists == nil {
		d.lists, d.numbered = map[listEnd]int32{}, make([][]listEnd, len(d.recalls))
	}
	known, same := d.numbered[recall], 0
	for ; same < min(len(known), len(offsets)) && known[same].offset == offsets[same]; same++ {
		number = known[same].number
	}
	known = known[:same]
	for _, offset := range offsets[same:] {
		end := listEnd{number, offset}
		if number = d.lists[end]; number == 0 {
			number = int32(len(d.lists) + 1)
			d.lists[end] = number
		}
		known = append(known, listEnd{number, offset})
	}
	d.numbered[recall] = known
	return number
}
