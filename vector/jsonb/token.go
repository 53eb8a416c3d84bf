package jsonb

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

var errSyntax = sqlerr.New(pgerrcode.InvalidTextRepresentation, "invalid input syntax for type json")

// A token is named by its first byte, or by one of these.
const (
	endToken    = 0
	numberToken = '0'
)

// A scanner cuts text into tokens, and words its errors as PostgreSQL does.
type scanner struct {
	text       []byte
	start, end int // of the current token
	kind       byte
}

func (s *scanner) token() []byte { return s.text[s.start:s.end] }

// next moves to the following token.
func (s *scanner) next() error {
	if s.start = skipSpace(s.text, s.end); s.start == len(s.text) {
		s.kind, s.end = endToken, s.start
		return nil
	}
	switch s.kind, s.end = s.text[s.start], s.start+1; s.kind {
	case '{', '}', '[', ']', ',', ':':
		return nil
	case '"':
		return s.scanString()
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return s.scanNumber()
	}
	if isWordByte(s.kind) {
		s.skipWord()
	}
	switch string(s.token()) {
	case "true", "false", "null":
		return nil
	}
	return s.errToken()
}

func (s *scanner) scanString() error {
	for {
		s.end = SkipPlain(s.text, s.end)
		switch rest := s.text[s.end:]; {
		case len(rest) == 0 || string(rest) == `\`:
			s.end = len(s.text)
			return s.errToken()
		case rest[0] == '"':
			s.end++
			return nil
		case rest[0] != '\\':
			return errSyntax.WithDetail("Character with value 0x%02x must be escaped.", rest[0])
		case rest[1] == 'u':
			if _, ok := decodeUnit(rest); !ok {
				return errSyntax.WithDetail(`"\u" must be followed by four hexadecimal digits.`)
			}
		case strings.IndexByte(escapeLetters, rest[1]) < 0:
			r, _ := utf8.DecodeRune(rest[1:])
			return errSyntax.WithDetail(`Escape sequence "\%c" is invalid.`, r)
		}
		s.end += len(`\n`)
	}
}

func (s *scanner) scanNumber() error {
	s.kind, s.end = numberToken, s.start
	s.accept('-')
	valid := s.accept('0') || s.acceptDigits()
	if s.accept('.') {
		valid = s.acceptDigits() && valid
	}
	if s.accept('e') || s.accept('E') {
		if !s.accept('+') {
			s.accept('-')
		}
		valid = s.acceptDigits() && valid
	}
	end := s.end
	if s.skipWord(); !valid || s.end > end {
		return s.errToken()
	}
	return nil
}

func (s *scanner) accept(c byte) bool {
	found := s.end < len(s.text) && s.text[s.end] == c
	if found {
		s.end++
	}
	return found
}

func (s *scanner) acceptDigits() bool {
	start := s.end
	s.end = SkipDigits(s.text, start)
	return s.end > start
}

func (s *scanner) skipWord() {
	for s.end < len(s.text) && isWordByte(s.text[s.end]) {
		s.end++
	}
}

const lowerCase = 0x20

func isWordByte(c byte) bool {
	return c|lowerCase-'a' < 26 || c-'0' <= 9 || c == '_' || c >= utf8.RuneSelf
}

func (s *scanner) errToken() error {
	return errSyntax.WithDetail(`Token "%s" is invalid.`, s.token())
}

func (s *scanner) errExpected(what string) error {
	if s.kind == endToken {
		return errSyntax.WithDetail("The input string ended unexpectedly.")
	}
	return errSyntax.WithDetail(`Expected %s, but found "%s".`, what, s.token())
}
