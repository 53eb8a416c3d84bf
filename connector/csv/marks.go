package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// blockSize is how many bytes a word has a bit for.
const blockSize = 64

// findSeparators lists the delimiters and line feeds that are outside quotes, with no branch on what it meets.
// It reports false unless quotes enclose whole fields, and are doubled inside them.
func (d *Decoder) findSeparators() bool {
	data, found := d.data, d.separators[:0]
	var inside, afterClosing uint64 // what the previous block leaves: all ones or none, and the lowest bit
	mayOpen := uint64(1)
	var last [blockSize]byte
	for at := 0; at <= len(data); at += blockSize {
		block := &last
		if at+blockSize <= len(data) {
			block = (*[blockSize]byte)(data[at:])
		} else if rest := copy(last[:], data[at:]); at+rest > 0 && data[at+rest-1] != '\n' {
			last[rest] = '\n'
		}
		separators, quotes := classify(block, repeated(d.Delimiter), repeated(d.Quote))
		inside = prefixParity(quotes) ^ uint64(int64(inside)>>63)
		separators &^= inside
		opening, closing := quotes&inside, quotes&^inside
		if opening&^((separators|closing)<<1|mayOpen) != 0 {
			return false
		}
		for stray := (closing<<1 | afterClosing) &^ (separators | opening); stray != 0; stray &= stray - 1 {
			if block[bits.TrailingZeros64(stray)] != '\r' {
				return false
			}
		}
		mayOpen, afterClosing = (separators|closing)>>63, closing>>63
		found = appendPlaces(found, int32(at), separators)
	}
	d.separators = found
	return inside>>63 == 0
}

// classify returns a bit for each byte that is a delimiter or a line feed, and for each quote. All three are ASCII.
func classify(block *[blockSize]byte, delimiters, quoteMarks uint64) (separators, quotes uint64) {
	const lows, tops = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	var notSeparators, notQuotes uint64
	for at := 0; at < blockSize; at += 8 {
		// Adding lows sets the top bit of each byte that is not zero.
		word := binary.LittleEndian.Uint64(block[at:])
		low := word & lows
		notSeparators = notSeparators>>1 | ((low^delimiters+lows)&(low^repeated('\n')+lows)|word)&tops
		notQuotes = notQuotes>>1 | (low^quoteMarks+lows|word)&tops
	}
	return transposed(^notSeparators), transposed(^notQuotes)
}

// transposed moves bit i of byte j to bit j of byte i.
func transposed(x uint64) uint64 {
	t := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= t ^ t<<7
	t = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= t ^ t<<14
	t = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ t ^ t<<28
}

// prefixParity sets each bit that has an odd number of set bits at or below it.
func prefixParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// appendPlaces appends base plus the place of each set bit. It writes eight at a time, as a loop that
// ends after a varying few is mispredicted.
func appendPlaces(places []int32, base int32, set uint64) []int32 {
	end := len(places) + bits.OnesCount64(set)
	room := slices.Grow(places, blockSize)
	for at := len(places); at < end; at += 8 {
		eight := (*[8]int32)(room[at : at+8])
		for i := range eight {
			eight[i] = base + int32(bits.TrailingZeros64(set))
			set &= set - 1
		}
	}
	return room[:end]
}
