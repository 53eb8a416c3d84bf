package aggregate

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// A valueSet is distinct values, each with a byte of marks. Nothing leaves it.
type valueSet struct {
	// entries is also the exported form: for each value, length (uvarint) | value | marks.
	entries []byte
	// slots, once there are more than a few, has the top half of each hash | the offset of its entry + 1.
	slots []uint64
	size  int
	// unchecked is how many bytes at the end of entries may repeat others, and are not yet in size or slots.
	unchecked int
}

const (
	fewValues = 6
	tagMask   = 0xffffffff_00000000
)

func appendEntry(dst, value []byte, marks byte) []byte {
	return append(append(binary.AppendUvarint(dst, uint64(len(value))), value...), marks)
}

// entryEnd returns the offset of an entry's marks, which are its last byte.
func entryEnd(entries []byte, at int) int {
	if length := entries[at]; length < 0x80 {
		return at + 1 + int(length)
	}
	length, size := binary.Uvarint(entries[at:])
	return at + size + int(length)
}

// hashEntry takes an entry without its marks, as the methods below do.
func hashEntry(entry []byte) uint64 { return xxh3.Hash(entry) & tagMask }

// marksOf returns where a value's marks are. It adds the value, with none, if it is new.
func (s *valueSet) marksOf(entry []byte, hash uint64) *byte {
	if s.size < fewValues {
		for at := 0; at < len(s.entries); at = entryEnd(s.entries, at) + 1 {
			if s.has(entry, at) {
				return &s.entries[at+len(entry)]
			}
		}
		return s.add(entry)
	}
	if 4*s.size >= 3*len(s.slots) {
		s.grow()
	}
	slot := s.home(hash)
	for ; s.slots[slot] != 0; slot = (slot + 1) & (len(s.slots) - 1) {
		if at := int(uint32(s.slots[slot])) - 1; s.slots[slot]&tagMask == hash && s.has(entry, at) {
			return &s.entries[at+len(entry)]
		}
	}
	s.slots[slot] = hash | uint64(len(s.entries)+1)
	return s.add(entry)
}

func (s *valueSet) has(entry []byte, at int) bool {
	end := at + len(entry)
	return end < len(s.entries) && string(s.entries[at:end]) == string(entry)
}

func (s *valueSet) home(hash uint64) int { return int(hash >> 32 * uint64(len(s.slots)) >> 32) }

func (s *valueSet) add(entry []byte) *byte {
	s.reserve(len(entry) + 1)
	s.entries, s.size = append(append(s.entries, entry...), 0), s.size+1
	return &s.entries[len(s.entries)-1]
}

// addUnchecked takes an entry with its marks.
func (s *valueSet) addUnchecked(entry []byte) {
	s.reserve(len(entry))
	s.entries, s.unchecked = append(s.entries, entry...), s.unchecked+len(entry)
}

// takeUnchecked removes those entries, and returns them. They last until the next is added.
func (s *valueSet) takeUnchecked() (entries []byte) {
	checked := len(s.entries) - s.unchecked
	s.entries, entries, s.unchecked = s.entries[:checked], s.entries[checked:], 0
	return entries
}

func (s *valueSet) reserve(bytes int) {
	const leastRoom = 32
	if size := len(s.entries) + bytes; size > cap(s.entries) {
		checkStateSize(size)
		s.entries = append(make([]byte, 0, max(2*size, leastRoom)), s.entries...)
	}
}

func (s *valueSet) grow() {
	const leastSlots = 32
	old := s.slots
	s.slots = make([]uint64, max(2*len(old), leastSlots))
	for _, slot := range old {
		if slot != 0 {
			s.place(slot)
		}
	}
	for at := 0; old == nil && at < len(s.entries); at = entryEnd(s.entries, at) + 1 {
		s.place(hashEntry(s.entries[at:entryEnd(s.entries, at)]) | uint64(at+1))
	}
}

func (s *valueSet) place(slot uint64) {
	at := s.home(slot)
	for s.slots[at] != 0 {
		at = (at + 1) & (len(s.slots) - 1)
	}
	s.slots[at] = slot
}
