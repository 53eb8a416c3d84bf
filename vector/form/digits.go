package form

import (
	"encoding/binary"
	"math/bits"
)

const asciiZeros = 0x3030303030303030

// appendInteger is strconv.AppendInt in base 10, eight digits at a time and with no copy.
func appendInteger(dst []byte, n int64) []byte {
	if n < 0 {
		return appendUnsigned(append(dst, '-'), -uint64(n))
	}
	return appendUnsigned(dst, uint64(n))
}

func appendUnsigned(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return binary.LittleEndian.AppendUint64(appendUnsigned(dst, n/1e8), eightDigits(n%1e8)+asciiZeros)
	}
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, (digits+asciiZeros)>>(8*zeros&63))[:len(dst)+8-zeros]
}

// eightDigits is the inverse of leadingDigits. Each step splits numbers in two: of eight digits, then four, then two.
func eightDigits(n uint64) uint64 {
	word := n/1e4 | n%1e4<<32
	high := word * 10486 >> 20 & 0x0000007f0000007f
	word = high | (word-100*high)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f
	return high | (word-10*high)<<8
}
