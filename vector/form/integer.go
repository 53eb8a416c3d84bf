package form

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func integerCodec(k vector.Kind) forms {
	size := int(k.Size())
	kind := integerKind{k, math.MaxInt64 >> (64 - 8*size)}
	return &codec[int64]{
		load: loadWord, store: storeWord,
		parse:       func(text []byte, _ *datetime.Zone) (int64, error) { return kind.parseSpan(text, 0, len(text)) },
		text:        func(dst []byte, v *vector.Vector, row int) []byte { return appendInteger(dst, v.Words[row]) },
		binarySize:  size,
		parseBinary: func(b []byte) (int64, error) { return readSigned(b), nil },
		binary:      func(dst []byte, v *vector.Vector, row int) []byte { return appendSigned(dst, v.Words[row], size) },
		column:      func(vector.Type, Parser) ColumnParser { return kind.parseColumn },
	}
}

// readSigned reads a big-endian integer of up to 8 bytes.
func readSigned(b []byte) int64 {
	switch len(b) {
	case 8:
		return int64(binary.BigEndian.Uint64(b))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(b)))
	}
	var word [8]byte
	copy(word[:], b)
	return int64(binary.BigEndian.Uint64(word[:])) >> (64 - 8*len(b))
}

func appendSigned(dst []byte, n int64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)<<(64-8*size))[:len(dst)+size]
}

type integerKind struct {
	kind vector.Kind
	max  uint64
}

func (k integerKind) parseColumn(v *vector.Vector, data []byte) (int, error) {
	words := v.Words
	for row, span := range words {
		offset, length := vector.SpanOf(span)
		if uint(length-1) < 8 && offset+8 <= len(data) {
			n, ok := leadingDigits(binary.LittleEndian.Uint64(data[offset:]), length)
			if ok && n <= k.max {
				words[row] = int64(n)
				continue
			}
		}
		if v.IsNull(row) {
			continue
		}
		n, err := k.parseSpan(data, offset, offset+length)
		if err != nil {
			return row, err
		}
		words[row] = n
	}
	return 0, nil
}

// leadingDigits converts the first count bytes of word, from 1 to 8, if they are all digits.
func leadingDigits(word uint64, count int) (n uint64, ok bool) {
	const ones = 0x0101010101010101
	word = (word ^ '0'*ones) << (-8 * count & 63)
	ok = (word|(word+0x76*ones))&(0x80*ones) == 0
	// Each step joins neighbours: into numbers of two digits, then four, then eight.
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, ok
}

// parseSpan reads data[start:end]. It takes plain decimals eight digits at a time, and may look past end.
func (k integerKind) parseSpan(data []byte, start, end int) (int64, error) {
	const maxDigits = 19 // any more may overflow a uint64
	at, sign := start, int64(1)
	if at < end && data[at] == '-' {
		at, sign = at+1, -1
	}
	n, ok := uint64(0), at < end && end-at <= maxDigits
	for count := (end-at-1)&7 + 1; ok && at < end; at, count = at+count, 8 {
		var digits uint64
		digits, ok = leadingDigits(wordAt(data, at), count)
		n = n*1e8 + digits
	}
	if !ok || n > k.max {
		return k.parseAnySpelling(data[start:end])
	}
	return sign * int64(n), nil
}

func wordAt(data []byte, at int) (word uint64) {
	if at+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	for i, c := range data[at:] {
		word |= uint64(c) << (8 * i & 63)
	}
	return word
}

// parseAnySpelling allows spaces around, a sign, a base prefix, and single underscores before digits.
func (k integerKind) parseAnySpelling(text []byte) (int64, error) {
	digits, negative := cutSign(bytes.Trim(text, whitespace))
	digits, base := cutBase(digits)
	if len(digits) == 0 || base == 10 && digits[0] == '_' {
		return 0, errSyntax(k.kind, text)
	}
	var n uint64
	for i, c := range digits {
		if c == '_' && i+1 < len(digits) && digitValue(digits[i+1]) < base {
			continue
		}
		if digitValue(c) >= base {
			return 0, errSyntax(k.kind, text)
		}
		if n > (k.max+1)/base {
			return 0, k.errRange(text)
		}
		n = n*base + digitValue(c)
	}
	switch {
	case negative && n <= k.max+1:
		return -int64(n), nil
	case n <= k.max:
		return int64(n), nil
	}
	return 0, k.errRange(text)
}

func (k integerKind) errRange(text []byte) error {
	return sqlerr.New(pgerrcode.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, k.kind)
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func cutBase(text []byte) (rest []byte, base uint64) {
	if len(text) >= 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return text[2:], 16
		case 'o', 'O':
			return text[2:], 8
		case 'b', 'B':
			return text[2:], 2
		}
	}
	return text, 10
}

// digitValue returns 16 for what is no digit in any base.
func digitValue(c byte) uint64 {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return uint64(c - '0')
	case 'a' <= lower && lower <= 'f':
		return uint64(lower-'a') + 10
	}
	return 16
}
