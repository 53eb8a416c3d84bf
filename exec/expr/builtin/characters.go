package builtin

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/streamsql/streamsql/vector"
)

// The bottom and the top bit of each byte of a word. The top one is clear only in ASCII.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// countCharacters counts eight bytes at a time: all but those that continue a character, 10xxxxxx.
func countCharacters(s []byte) int {
	count := len(s)
	if isASCII(s) {
		return count
	}
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits)
	}
	for _, b := range s {
		if !utf8.RuneStart(b) {
			count--
		}
	}
	return count
}

func isASCII(s []byte) bool {
	var all uint64
	if len(s) < 8 {
		for _, b := range s {
			all |= uint64(b)
		}
		return all&highBits == 0
	}
	all = binary.LittleEndian.Uint64(s[len(s)-8:]) // overlaps the loop's last word, to save a loop over bytes
	for ; len(s) > 32; s = s[32:] {
		all |= binary.LittleEndian.Uint64(s) | binary.LittleEndian.Uint64(s[8:]) |
			binary.LittleEndian.Uint64(s[16:]) | binary.LittleEndian.Uint64(s[24:])
	}
	for ; len(s) > 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64(s)
	}
	return all&highBits == 0
}

// skipCharacters returns the offset at which the first n characters of s end, or all if there are fewer.
func skipCharacters(s []byte, n int64) int {
	n = min(max(n, 0), int64(len(s)))
	if isASCII(s[:n]) {
		return int(n)
	}
	for offset, b := range s {
		if utf8.RuneStart(b) {
			if n--; n < 0 {
				return offset
			}
		}
	}
	return len(s)
}

func isLower(b byte) bool { return b-'a' < 26 }
func isUpper(b byte) bool { return b-'A' < 26 }
func isDigit(b byte) bool { return b-'0' < 10 }

func isAlphanumeric(b byte) bool { return isLower(b) || isUpper(b) || isDigit(b) }

func toLower(b byte) byte {
	if isUpper(b) {
		b += 'a' - 'A'
	}
	return b
}

func toUpper(b byte) byte {
	if isLower(b) {
		b -= 'a' - 'A'
	}
	return b
}

func appendLower(dst, s []byte) []byte { return appendRecased(dst, s, 'A') }
func appendUpper(dst, s []byte) []byte { return appendRecased(dst, s, 'a') }

// appendRecased appends s with the other case for the 26 letters that begin with first.
func appendRecased(dst, s []byte, first uint64) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(s))[:start+len(s)]
	out := dst[start:]
	if len(s) < 8 {
		for i, c := range s {
			out[i] = c ^ byte(vector.BoolWord(uint64(c)-first < 26))<<5
		}
		return dst
	}
	for i := 0; i < len(s); i += 8 {
		at := min(i, len(s)-8)
		word := binary.LittleEndian.Uint64(s[at:])
		low := word &^ highBits
		letters := (low + (0x80-first)*lowBits) &^ (low + (0x80-26-first)*lowBits) &^ word & highBits
		binary.LittleEndian.PutUint64(out[at:], word^letters>>2)
	}
	return dst
}

// appendWithout appends s, which is at least a word long, less every occurrence of one byte. A word
// with one occurrence or none takes no branch that the processor could mispredict.
func appendWithout(dst, s []byte, dropped byte) []byte {
	end, pattern := len(dst), uint64(dropped)*lowBits
	dst = slices.Grow(dst, len(s)+8)[:end+len(s)+8]
	for i := 0; i < len(s); i += 8 {
		at := min(i, len(s)-8)
		word := binary.LittleEndian.Uint64(s[at:]) >> (8 * (i - at) & 63) // what is shifted in is NUL, which is never dropped
		found := ^((word^pattern)&^highBits + ^uint64(highBits) | (word ^ pattern)) & highBits
		size := 8 - (i - at) - int((found>>7)*lowBits>>56)
		for {
			before := (found&-found)>>7 - 1
			word = word&before | word>>8&^before
			if found = found & (found - 1) >> 8; found == 0 {
				break
			}
		}
		binary.LittleEndian.PutUint64(dst[end:], word)
		end += size
	}
	return dst[:end]
}
