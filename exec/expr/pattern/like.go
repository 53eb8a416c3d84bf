// Package pattern matches text against PostgreSQL's three kinds of pattern: LIKE, SIMILAR TO and
// regular expressions. The last two run on package regexp, after a bounded try at backtracking, so
// matching takes linear time, and what would need more (back references, lookaround) is refused.
package pattern

import (
	"bytes"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// anyCharacter stands for _ in a segment. Text holds no NUL.
const anyCharacter = 0

// A Like is a compiled LIKE pattern: the segments between its % signs.
type Like []segment

type segment struct {
	text    []byte
	literal int // the length of the text before the first anyCharacter
}

// CompileLike compiles a pattern whose escape character is the backslash. One that ends with a lone
// backslash is unfinished: PostgreSQL raises an error for just the texts that the result matches.
func CompileLike(pattern []byte) (l Like, unfinished bool) {
	var text []byte
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '%':
			l, text = append(l, newSegment(text)), nil
		case b == '_':
			text = append(text, anyCharacter)
		case b != '\\':
			text = append(text, b)
		case i+1 < len(pattern):
			i++
			text = append(text, pattern[i])
		default:
			return append(l, newSegment(append(text, anyCharacter)), segment{}), true
		}
	}
	return append(l, newSegment(text)), false
}

func newSegment(text []byte) segment {
	literal, _, _ := bytes.Cut(text, []byte{anyCharacter})
	return segment{text, len(literal)}
}

// Matches reports whether the pattern matches all of s. Each segment takes the first place that it
// fits, which leaves the most for the others.
func (l Like) Matches(s []byte) bool {
	s, ok := l[0].cutPrefix(s)
	if !ok || len(l) == 1 {
		return ok && len(s) == 0
	}
	for _, middle := range l[1 : len(l)-1] {
		if s, ok = middle.cutThrough(s); !ok {
			return false
		}
	}
	return l[len(l)-1].isSuffix(s)
}

func (g segment) cutPrefix(s []byte) (rest []byte, ok bool) {
	if s, ok = bytes.CutPrefix(s, g.text[:g.literal]); !ok {
		return nil, false
	}
	for _, b := range g.text[g.literal:] {
		size := 1
		if len(s) == 0 || b != anyCharacter && b != s[0] {
			return nil, false
		} else if b == anyCharacter {
			_, size = utf8.DecodeRune(s)
		}
		s = s[size:]
	}
	return s, true
}

// cutThrough returns what follows the first match in s.
func (g segment) cutThrough(s []byte) (rest []byte, ok bool) {
	for {
		i := bytes.Index(s, g.text[:g.literal])
		if i < 0 {
			return nil, false
		}
		if rest, ok = g.cutPrefix(s[i:]); ok || i == len(s) {
			return rest, ok
		}
		_, size := utf8.DecodeRune(s[i:])
		s = s[i+size:]
	}
}

func (g segment) isSuffix(s []byte) bool {
	if g.literal == len(g.text) {
		return bytes.HasSuffix(s, g.text)
	}
	start := len(s)
	for range utf8.RuneCount(g.text) {
		_, size := utf8.DecodeLastRune(s[:start])
		start -= size
	}
	_, ok := g.cutPrefix(s[start:])
	return ok
}

// noEscape is the escape character of a pattern that has none.
const noEscape = -1

func escapeCharacter(escape []byte) (rune, error) {
	r, size := utf8.DecodeRune(escape)
	switch {
	case size == 0:
		return noEscape, nil
	case size < len(escape):
		return 0, sqlerr.New(pgerrcode.InvalidEscapeSequence, "invalid escape string").
			WithHint("Escape string must be empty or one character.")
	}
	return r, nil
}

// AppendLikeEscaped appends a LIKE pattern with the backslash in place of its own escape character.
func AppendLikeEscaped(dst, pattern, escape []byte) ([]byte, error) {
	e, err := escapeCharacter(escape)
	escaped := false
	for _, r := range string(pattern) {
		switch {
		case r == e && !escaped:
			dst = append(dst, '\\')
		case r == '\\' && !escaped:
			dst = append(dst, `\\`...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		escaped = r == e && !escaped
	}
	return dst, err
}
