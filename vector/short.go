package vector

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// Most keys are short texts of uneven length, on which a branch is often mispredicted. So the loops here read
// shortBytes from the start of each, and mask what lies past its end.
const shortBytes = 32

type short [shortBytes]byte

func (s *short) word(i int) uint64 { return binary.LittleEndian.Uint64(s[8*i:]) }

// shortMasks has, for each length, that many bytes of ones.
var shortMasks = func() (masks [shortBytes + 1]short) {
	for length := range masks {
		for i := range length {
			masks[length][i] = 0xff
		}
	}
	return masks
}()

// A padding is room for a small buffer, such as a constant's or a dictionary's, with shortBytes after it.
type padding [16 * shortBytes]byte

func (p *padding) after(data []byte) []byte {
	if len(data) > len(p)-shortBytes {
		return data
	}
	copy(p[:], data)
	return p[:]
}

// EqualBytes sets out[i] to 1 if row i of a and of b have the same bytes, and otherwise to 0. A NULL has none.
func EqualBytes(out []int64, a, b *Vector) {
	var paddings [2]padding
	aData, bData, bWords := paddings[0].after(a.Data), paddings[1].after(b.Data), b.Words[:len(out)]
	for i, word := range a.Words[:len(out)] {
		aAt, length := SpanOf(word)
		bAt, bLength := SpanOf(bWords[i])
		if length > shortBytes || aAt+shortBytes > len(aData) || bAt+shortBytes > len(bData) {
			out[i] = BoolWord(string(aData[aAt:aAt+length]) == string(bData[bAt:bAt+bLength]))
			continue
		}
		x, y, mask := (*short)(aData[aAt:aAt+shortBytes]), (*short)(bData[bAt:bAt+shortBytes]), &shortMasks[length]
		out[i] = BoolWord(uint64(length^bLength)|(x.word(0)^y.word(0))&mask.word(0)|(x.word(1)^y.word(1))&mask.word(1)|
			(x.word(2)^y.word(2))&mask.word(2)|(x.word(3)^y.word(3))&mask.word(3) == 0)
	}
}

// QuickHash is Hash for tables in memory. It is quicker on text, and may change from one version to the next.
func QuickHash(columns []*Vector, n int, hashes []uint64) []uint64 {
	hashes = Hash(nil, n, hashes)
	for _, column := range columns {
		if column.Kind.OrderedByBytes() {
			column.mixShorts(hashes)
		} else {
			column.mixInto(hashes)
		}
	}
	return hashes
}

func (v *Vector) mixShorts(hashes []uint64) {
	var room padding
	data := room.after(v.Data)
	for i, word := range v.Words[:len(hashes)] {
		var text *short
		at, length := SpanOf(word)
		switch {
		case length > shortBytes:
			hashes[i] = mix(hashes[i], xxh3.Hash(data[at:at+length]))
			continue
		case at+shortBytes > len(data): // so data is not in room
			text = (*short)(room[:])
			copy(text[:], data[at:])
		default:
			text = (*short)(data[at : at+shortBytes])
		}
		// Each constant has a byte that UTF-8 never does, so no text makes a factor zero.
		mask := &shortMasks[length]
		hashes[i] = mix(hashes[i]+uint64(length),
			fold(text.word(0)&mask.word(0)^0xa0761d6478bd64ff, text.word(1)&mask.word(1)^0xe7037ed1a0b428fb)^
				fold(text.word(2)&mask.word(2)^0x8ebc6af09c88c6fd, text.word(3)&mask.word(3)^0x589965cc75374cf9))
	}
}

// fold mixes two words by multiplying them.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// adoptSpans copies what words refer to in data, and points them at the copies.
func (v *Vector) adoptSpans(words []int64, data []byte) {
	size := 0
	for _, word := range words {
		size += int(word & lengthMask)
	}
	end := len(v.Data)
	v.Data = extend(v.Data, size)
	copies := slices.Clip(v.Data)
	for i, word := range words {
		at, length := SpanOf(word)
		if length <= shortBytes && at+shortBytes <= len(data) && end+shortBytes <= len(copies) {
			whole := short(data[at : at+shortBytes]) // later copies overwrite the excess
			*(*short)(copies[end : end+shortBytes]) = whole
		} else if length > 0 {
			copy(copies[end:], data[at:at+length])
		}
		words[i] = Span(end, length) & -BoolWord(length > 0)
		end += length
	}
}
