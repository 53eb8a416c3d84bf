package lexer

import (
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Scanner reads tokens one by one. A copy of it is a bookmark.
type Scanner struct {
	text   string
	origin sqlerr.Pos
	offset int

	mysql       bool
	conditional bool // inside MySQL's /*! ... */
}

// NewScanner reads text, whose first byte is at origin.
func NewScanner(text string, origin sqlerr.Pos) Scanner {
	return Scanner{text: text, origin: origin}
}

// Next returns the next token, and at the end of the text an EOF.
func (s *Scanner) Next() Token {
	start, kind, size := 0, EOF, 0
	if s.mysql {
		if start = s.skipMySQLBlanks(); start < len(s.text) {
			kind, size = scanMySQL(s.text[start:])
		}
	} else if start = skipBlanks(s.text, s.offset); start < len(s.text) {
		kind, size = scan(s.text[start:])
	}
	s.offset = start + size
	return Token{Text: s.text[start:s.offset], Pos: s.origin + sqlerr.Pos(start), Kind: kind}
}

// Offset is the number of bytes that have been read.
func (s *Scanner) Offset() int { return s.offset }

// SkipTo passes over what is not SQL, up to an offset.
func (s *Scanner) SkipTo(offset int) { s.offset = offset }

// Text returns what is written from the start of first to the end of last.
func (s *Scanner) Text(first, last Token) string {
	return s.text[first.Pos-s.origin : last.End()-s.origin]
}

// scan measures the token that starts text.
func scan(text string) (kind Kind, size int) {
	switch c := text[0]; {
	case c == '\'':
		return scanString(text, 1, false)
	case lower(c) == 'e' && byteAt(text, 1) == '\'':
		return scanString(text, 2, true)
	case is(c, letter):
		return Word, skip(text, 1, letter|digit|dollar)
	case is(c, digit), c == '.' && is(byteAt(text, 1), digit):
		return scanNumber(text)
	case c == ':' && byteAt(text, 1) == ':':
		return Punctuation, 2
	case is(c, punctuation):
		return Punctuation, 1
	case c == '"':
		return scanQuotedName(text)
	case c == '$':
		return scanDollar(text)
	case strings.HasPrefix(text, "/*"): // skipBlanks found no end to it
		return Other, len(text)
	case c == '+', c == '-' && byteAt(text, 1) != '>':
		return Operator, 1
	case c == '-', is(c, operator):
		size = 1
		for is(byteAt(text, size), operator) && !strings.HasPrefix(text[size:], "/*") {
			size++
		}
		return Operator, size
	}
	return Other, 1
}

func scanNumber(text string) (Kind, int) {
	i := skip(text, 0, digit)
	if byteAt(text, i) == '.' {
		i = skip(text, i+1, digit)
	}
	if lower(byteAt(text, i)) == 'e' {
		exponent := i + 1
		if sign := byteAt(text, exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if is(byteAt(text, exponent), digit) {
			i = skip(text, exponent, digit)
		}
	}
	return withSuffix(Number, text, i)
}

// withSuffix ends a number at i, unless letters follow it: 0x1F, 1_000 or junk.
func withSuffix(kind Kind, text string, i int) (Kind, int) {
	if is(byteAt(text, i), letter) {
		return Other, skip(text, i, letter|digit|dollar)
	}
	return kind, i
}

// A class is a set of bytes.
type class uint8

const (
	letter class = 1 << iota // with the underscore and all that is not ASCII
	digit
	dollar
	space
	operator // without the signs
	punctuation
)

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		letter: "_", digit: "0123456789", dollar: "$", space: " \t\n\r\f\v",
		operator: "*/<>=~!@#%^&|`?", punctuation: "()[],;.:",
	} {
		for _, member := range []byte(members) {
			table[member] = c
		}
	}
	for i := range table {
		if c := lower(byte(i)); 'a' <= c && c <= 'z' || c >= 0x80 {
			table[i] = letter
		}
	}
	return table
}()

func is(c byte, set class) bool { return classes[c]&set != 0 }

func skip(text string, i int, set class) int {
	for i < len(text) && is(text[i], set) {
		i++
	}
	return i
}

// byteAt returns text[i], or 0 past the end.
func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}
