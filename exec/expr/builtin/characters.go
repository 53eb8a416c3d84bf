package builtin

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// highBits has the top bit of each byte, which is clear only in ASCII.
const highBits = 0x8080808080808080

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

func appendLower(dst, s []byte) []byte { return appendMapped(dst, s, toLower) }

func appendMapped(dst, s []byte, change func(byte) byte) []byte {
	dst = append(dst, s...)
	added := dst[len(dst)-len(s):]
	for i, b := range added {
		added[i] = change(b)
	}
	return dst
}
