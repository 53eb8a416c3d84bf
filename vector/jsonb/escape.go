package jsonb

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
)

// A backslash and one of escapeLetters stands for the character below it.
const (
	escapeLetters = "\"\\/bfnrt"
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

const (
	unicodeEscapeSize = len(`\u0000`)
	ones              = 0x0101010101010101
)

var (
	errNUL = sqlerr.New(pgerrcode.UntranslatableCharacter, "unsupported Unicode escape sequence").
		WithDetail(`\u0000 cannot be converted to text.`)
	errLoneSurrogate  = errSyntax.WithDetail("Unicode low surrogate must follow a high surrogate.")
	errHighSurrogates = errSyntax.WithDetail("Unicode high surrogate must not follow a high surrogate.")
)

// SkipPlain returns the place of the next byte that a string may not hold as it is.
func SkipPlain(text []byte, at int) int {
	// Long steps and no branch within one, as the lengths of strings are hard to predict.
	for ; at+32 <= len(text); at += 32 {
		step := text[at : at+32]
		a, b, c, d := specials(step), specials(step[8:]), specials(step[16:]), specials(step[24:])
		if a|b|c|d != 0 {
			return at + bits.TrailingZeros64(packMarks(a)|packMarks(b)<<8|packMarks(c)<<16|packMarks(d)<<24)
		}
	}
	for ; at+8 <= len(text); at += 8 {
		if marks := specials(text[at:]); marks != 0 {
			return at + bits.TrailingZeros64(marks)>>3
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// specials sets the top bit of the first of eight bytes that is not plain, and perhaps of later ones.
func specials(text []byte) (marks uint64) {
	// Flipping one bit puts the quote just above the control characters, so one subtraction finds both.
	word := binary.LittleEndian.Uint64(text)
	return (((word ^ 2*ones) - '!'*ones) | ((word ^ '\\'*ones) - ones)) &^ word & (0x80 * ones)
}

// packMarks gives a bit for the top bit of each byte.
func packMarks(marks uint64) uint64 { return marks * 0x0002040810204081 >> 56 }

// AppendQuoted appends s as a JSON string.
func AppendQuoted(dst, s []byte) []byte {
	start := len(dst)
	dst = append(dst, '"')
	for {
		plain := SkipPlain(s, 0)
		if dst = append(dst, s[:plain]...); plain == len(s) {
			return append(dst, '"')
		}
		if i := strings.IndexByte(escapedBytes, s[plain]); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), s[plain:plain+1])
			ceiling.Enforce(len(dst) - start)
		}
		s = s[plain+1:]
	}
}

// AppendUnescaped appends s with its escapes, which are well formed, replaced by their characters.
func AppendUnescaped(dst, s []byte) ([]byte, error) {
	for {
		plain := bytes.IndexByte(s, '\\')
		if plain < 0 {
			return append(dst, s...), nil
		}
		dst, s = append(dst, s[:plain]...), s[plain:]
		if s[1] != 'u' {
			dst, s = append(dst, escapedBytes[strings.IndexByte(escapeLetters, s[1])]), s[2:]
			continue
		}
		r, size, err := decodeCharacter(s)
		if err != nil {
			return dst, err
		}
		dst, s = utf8.AppendRune(dst, r), s[size:]
	}
}

// decodeCharacter reads one \u escape, or the two of a surrogate pair.
func decodeCharacter(s []byte) (r rune, size int, err error) {
	const firstLowSurrogate = 0xdc00
	switch r, _ = decodeUnit(s); {
	case r == 0:
		return 0, 0, errNUL
	case !utf16.IsSurrogate(r):
		return r, unicodeEscapeSize, nil
	}
	next, _ := decodeUnit(s[unicodeEscapeSize:])
	switch {
	case r >= firstLowSurrogate || !utf16.IsSurrogate(next):
		return 0, 0, errLoneSurrogate
	case next < firstLowSurrogate:
		return 0, 0, errHighSurrogates
	}
	return utf16.DecodeRune(r, next), 2 * unicodeEscapeSize, nil
}

// decodeUnit reads the \u escape that s starts with, if it does.
func decodeUnit(s []byte) (unit rune, ok bool) {
	var b [2]byte
	if len(s) < unicodeEscapeSize || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	_, err := hex.Decode(b[:], s[2:unicodeEscapeSize])
	return rune(b[0])<<8 | rune(b[1]), err == nil
}
