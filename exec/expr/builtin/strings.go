package builtin

import (
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"slices"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

var space = []byte(" ")

func defineStrings(s *kernel.Set) {
	for _, operands := range []string{"text, text", "text, anynonarray", "anynonarray, text"} {
		s.Define("||("+operands+") text", "Concatenation.", 0, kernel.Texts(concatenate))
	}
	s.Define("length char_length character_length(text) int4", "The number of characters.", kernel.Safe, lengths)
	textOrBytes := kinds{vector.Text, vector.Bytea}
	s.DefineFor(textOrBytes, "octet_length(T) int4", "The number of bytes.", kernel.Trivial, kernel.Words(countBytes))
	s.DefineFor(textOrBytes, "bit_length(T) int4", "The number of bits.", 0,
		inRange(kernel.Words(func(c *kernel.Call) (int64, error) { return 8 * int64(len(c.Text(0))), nil })))
	s.Define("lower casefold(text) text", "ASCII letters in lower case.", kernel.Safe, mapTexts(appendLower))
	s.Define("upper(text) text", "ASCII letters in upper case.", kernel.Safe, mapTexts(appendUpper))
	s.Define("initcap(text) text", "Each word's first letter in upper case, and the rest in lower.", kernel.Safe, mapTexts(appendCapitalized))
	s.Define("reverse(text) text", "The characters in reverse order.", kernel.Safe, mapTexts(appendReversed))
	s.DefineFor(textOrBytes, "md5(T) text", "The MD5 hash, in hexadecimal.", kernel.Safe, mapTexts(func(dst, s []byte) []byte {
		sum := md5.Sum(s)
		return hex.AppendEncode(dst, sum[:])
	}))
	s.Define("^@ starts_with(text, text) bool", "Whether the text begins with the prefix.", kernel.Trivial,
		kernel.Bools(func(c *kernel.Call) bool { return bytes.HasPrefix(c.Text(0), c.Text(1)) }))
	s.Define("strpos position(text, text) int4", "Where the second argument first occurs in the first, from 1, or 0.", kernel.Safe, kernel.Words(position))
	s.Define("ascii(text) int4", "The code point of the first character.", kernel.Safe, kernel.Words(codePoint))
	s.Define("chr(int4) text", "The character with a code point.", 0, kernel.Texts(character))
	s.Define("repeat(text, int4) text", "The text so many times over.", 0, kernel.Texts(repeat))
	s.Define("replace(text, text, text) text", "Replaces every occurrence of the second argument with the third.", 0, kernel.Texts(replace))
	s.Define("translate(text, text, text) text", "Replaces each character of the second argument with its counterpart in the third, or drops it.", 0,
		kernel.Prepared(prepareTranslate, 1, 2))
	s.Define("lpad(text, int4, text?) text", "Cuts the text to a length, or fills it on the left.", 0, pad(true))
	s.Define("rpad(text, int4, text?) text", "Cuts the text to a length, or fills it on the right.", 0, pad(false))
}

func mapTexts(rule func(dst, s []byte) []byte) kernel.Kernel {
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return rule(dst, c.Text(0)), nil })
}

func concatenate(dst []byte, c *kernel.Call) ([]byte, error) {
	if vector.IsTooLong(len(c.Text(0)) + len(c.Text(1))) {
		return nil, kernel.ErrTooLong
	}
	return append(append(dst, c.Text(0)...), c.Text(1)...), nil
}

func lengths(c *kernel.Call) error {
	var total int
	for row, word := range c.Args[0].Words[:c.Out.Len()] {
		_, size := vector.SpanOf(word)
		c.Out.Words[row], total = int64(size), total+size
	}
	// One pass over a buffer that is mostly these texts is quicker than a short pass for each.
	if data := c.Args[0].Data; len(data) <= 3*total && isASCII(data) {
		return nil
	}
	for row := range c.Out.Words {
		c.Out.Words[row] = int64(countCharacters(c.Args[0].Bytes(row)))
	}
	return nil
}

func appendCapitalized(dst, s []byte) []byte {
	inWord := false
	for _, b := range s {
		if inWord {
			dst = append(dst, toLower(b))
		} else {
			dst = append(dst, toUpper(b))
		}
		inWord = isAlphanumeric(b)
	}
	return dst
}

func appendReversed(dst, s []byte) []byte {
	for len(s) > 0 {
		_, size := utf8.DecodeLastRune(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst
}

func position(c *kernel.Call) (int64, error) {
	offset := bytes.Index(c.Text(0), c.Text(1))
	if offset < 0 {
		return 0, nil
	}
	return int64(countCharacters(c.Text(0)[:offset])) + 1, nil
}

func codePoint(c *kernel.Call) (int64, error) {
	r, size := utf8.DecodeRune(c.Text(0))
	if size == 0 {
		return 0, nil
	}
	return int64(r), nil
}

func character(dst []byte, c *kernel.Call) ([]byte, error) {
	switch r := rune(c.Int(0)); {
	case r < 0:
		return nil, errParameter("character number must be positive")
	case r == 0:
		return nil, sqlerr.New(pgerrcode.ProgramLimitExceeded, "null character not permitted")
	case r > utf8.MaxRune:
		return nil, sqlerr.New(pgerrcode.ProgramLimitExceeded, "requested character too large for encoding: %d", r)
	case !utf8.ValidRune(r):
		return nil, sqlerr.New(pgerrcode.ProgramLimitExceeded, "requested character not valid for encoding: %d", r)
	default:
		return utf8.AppendRune(dst, r), nil
	}
}

func repeat(dst []byte, c *kernel.Call) ([]byte, error) {
	size := int64(len(c.Text(0))) * max(c.Int(1), 0)
	if vector.IsTooLong(int(size)) {
		return nil, kernel.ErrTooLong
	}
	return appendCycled(dst, c.Text(0), int(size)), nil
}

// appendCycled appends the first size bytes of s repeated for ever.
func appendCycled(dst, s []byte, size int) []byte {
	dst = slices.Grow(dst, size)[:len(dst)+size]
	added := dst[len(dst)-size:]
	for n := copy(added, s); n < size; n *= 2 {
		copy(added[n:], added[:n])
	}
	return dst
}

func replace(dst []byte, c *kernel.Call) ([]byte, error) {
	s, from, to := c.Text(0), c.Text(1), c.Text(2)
	if len(from) == 0 {
		return append(dst, s...), nil
	}
	if len(from) == 1 && len(to) == 0 && len(s) >= 8 {
		return appendWithout(dst, s, from[0]), nil
	}
	if growth := len(to) - len(from); len(s)+len(s)*growth > min(vector.MaxValueSize, ceiling.Bytes()) &&
		vector.IsTooLong(len(s)+bytes.Count(s, from)*growth) {
		return nil, kernel.ErrTooLong
	}
	for {
		i := bytes.Index(s, from)
		if i < 0 {
			return append(dst, s...), nil
		}
		dst, s = append(append(dst, s[:i]...), to...), s[i+len(from):]
	}
}

func prepareTranslate(c *kernel.Call) (kernel.Kernel, error) {
	const dropped = -1
	from, to := bytes.Runes(c.Text(1)), bytes.Runes(c.Text(2))
	counterparts := make(map[rune]rune, len(from))
	for i, r := range slices.Backward(from) { // so that the first of a repeated character wins
		if counterparts[r] = dropped; i < len(to) {
			counterparts[r] = to[i]
		}
	}
	var mayChange [256]bool // by a character's lowest byte
	for _, r := range from {
		mayChange[byte(r)] = true
	}
	return mapTexts(func(dst, s []byte) []byte {
		for _, r := range string(s) {
			if mayChange[byte(r)] {
				if counterpart, ok := counterparts[r]; ok {
					r = counterpart
				}
			}
			if r != dropped {
				dst = utf8.AppendRune(dst, r)
			}
		}
		return dst
	}), nil
}

func pad(left bool) kernel.Kernel {
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		s, length, filler := c.Text(0), max(c.Int(1), 0), c.TextOr(2, space)
		s = s[:skipCharacters(s, length)]
		if len(filler) == 0 {
			return append(dst, s...), nil
		}
		if length*utf8.UTFMax > vector.MaxValueSize || vector.IsTooLong(int(length)) { // PostgreSQL too assumes the widest characters
			return nil, kernel.ErrTooLong
		}
		missing, cycle := int(length)-countCharacters(s), countCharacters(filler)
		size := missing/cycle*len(filler) + skipCharacters(filler, int64(missing%cycle))
		if left {
			return append(appendCycled(dst, filler, size), s...), nil
		}
		return appendCycled(append(dst, s...), filler, size), nil
	})
}
