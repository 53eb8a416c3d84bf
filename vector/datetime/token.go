package datetime

import (
	"math"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	numberToken tokenKind = iota // 20240101, 1.5
	wordToken                    // jan, -infinity
	dateToken                    // 2024-01-01, 1/jan/24, and so also america/new_york
	clockToken                   // 10:30:00.5
	signedToken                  // +05:30, -1.5
)

// A token is one piece of a date, time or interval, in lower case.
type token struct {
	kind tokenKind
	text string
}

// Limits on input text, which are about PostgreSQL's.
const (
	maxTokens     = 25
	maxTokenBytes = 256
)

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// isSeparator reports whether c is ASCII space or punctuation.
func isSeparator(c byte) bool {
	return c-'\t' < 5 || c >= ' ' && c <= '~' && !isDigit(c) && !isLetter(c)
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
	spaces  = " \t\n\v\f\r"
)

// skip returns the first place from at on whose byte is not in set.
func skip(text string, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

// byteAt returns zero past the end.
func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

// tokenize appends the tokens of input to dst. Spaces and other punctuation only separate them.
func tokenize(dst []token, input []byte) ([]token, error) {
	text, size := strings.Map(lowerASCII, string(input)), 0
	for text != "" {
		var t token
		switch c := text[0]; {
		case isDigit(c):
			t, text = cutNumeric(text)
		case c == '.':
			t, text = cutToken(numberToken, text, skip(text, 1, digits))
		case isLetter(c):
			t, text = cutAlphabetic(text)
		case c == '+' || c == '-':
			t, text = cutSigned(text)
		case isSeparator(c):
			text = text[1:]
			continue
		}
		if size += len(t.text) + 1; t.text == "" || len(dst) == maxTokens || size > maxTokenBytes {
			return nil, errSyntax
		}
		dst = append(dst, t)
	}
	return dst, nil
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r | 0x20
	}
	return r
}

func cutToken(kind tokenKind, text string, end int) (token, string) {
	return token{kind, text[:end]}, text[end:]
}

func cutNumeric(text string) (token, string) {
	end := skip(text, 0, digits)
	separator := byteAt(text, end)
	switch {
	case separator == ':':
		return cutToken(clockToken, text, skip(text, end, digits+":."))
	case separator != '-' && separator != '/' && separator != '.':
		return cutToken(numberToken, text, end)
	case !isDigit(byteAt(text, end+1)):
		return cutToken(dateToken, text, skip(text, end, digits+letters+string(separator)))
	}
	end = skip(text, end+1, digits)
	switch {
	case byteAt(text, end) == separator:
		end = skip(text, end, digits+string(separator))
	case separator == '.':
		return cutToken(numberToken, text, end)
	}
	return cutToken(dateToken, text, end)
}

func cutAlphabetic(text string) (token, string) {
	end := skip(text, 0, letters)
	next := byteAt(text, end)
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && keywords[text[:end]] == (keyword{}) {
		return cutToken(dateToken, text, skip(text, end, digits+letters+"+-/_.:"))
	}
	return cutToken(wordToken, text, end)
}

// cutSigned returns an empty token if the sign stands alone.
func cutSigned(text string) (token, string) {
	start := skip(text, 1, spaces)
	kind, end := wordToken, skip(text, start, letters)
	if isDigit(byteAt(text, start)) {
		kind, end = signedToken, skip(text, start, digits+":.-")
	}
	if end == start {
		return token{}, ""
	}
	return token{kind, text[:1] + text[start:end]}, text[end:]
}

// cutInt reads any integer, with or without a sign, from the start of text. If there is none, it returns zero.
func cutInt(text string, bits int) (n int64, rest string, err error) {
	start := min(skip(text, 0, "+-"), 1)
	end := skip(text, start, digits)
	if end == start {
		return 0, text, nil
	}
	if n, err = strconv.ParseInt(text[:end], 10, bits); err != nil {
		return 0, "", errFieldRange
	}
	return n, text[end:], nil
}

// parseFraction reads a text that is empty, or a point and any digits.
func parseFraction(text string) (float64, error) {
	switch {
	case text == "" || text == ".":
		return 0, nil
	case text[0] != '.' || skip(text, 1, digits) < len(text):
		return 0, errSyntax
	}
	return strconv.ParseFloat(text, 64)
}

func roundToMicros(seconds float64) int64 { return int64(math.RoundToEven(seconds * MicrosPerSecond)) }

// parseClock reads h:m, h:m:s or m:s, with a fraction in the last two. It returns the hours, which are not
// limited, and the rest. Without a fraction, two parts are m:s only if minutesFirst is set.
func parseClock(text string, minutesFirst bool) (hours, micros int64, err error) {
	var parts [3]int64
	if parts[0], text, err = cutInt(text, 64); err != nil {
		return 0, 0, err
	}
	count := 1
	for ; count < len(parts) && strings.HasPrefix(text, ":"); count++ {
		if parts[count], text, err = cutInt(text[1:], 32); err != nil {
			return 0, 0, err
		}
	}
	fraction, err := parseFraction(text)
	if err != nil || count == 1 {
		return 0, 0, errSyntax
	}
	if count == 2 && (minutesFirst || text != "") {
		parts = [3]int64{0, parts[0], parts[1]}
	}
	if min(parts[0], parts[1], parts[2]) < 0 || parts[1] > 59 || parts[2] > 60 {
		return 0, 0, errFieldRange
	}
	return parts[0], clockOf(0, parts[1], parts[2], roundToMicros(fraction)), nil
}

const maxOffsetHours = 15

// parseOffset reads ±h, ±hhmm or ±h:m[:s] as microseconds east of UTC.
func parseOffset(text string) (int64, error) {
	if skip(text, 0, "+-") == 0 {
		return 0, errSyntax
	}
	var parts [3]int64
	rest, count := text, 0
	for ; count == 0 || count < len(parts) && strings.HasPrefix(rest, ":"); count++ {
		var err error
		if parts[count], rest, err = cutInt(rest[1:], 32); err != nil {
			return 0, errOffsetRange
		}
	}
	if count == 1 && rest == "" && len(text) > len("+00") {
		parts[0], parts[1] = parts[0]/100, parts[0]%100
	}
	switch {
	case min(parts[0], parts[1], parts[2]) < 0 || parts[0] > maxOffsetHours || max(parts[1], parts[2]) > 59:
		return 0, errOffsetRange
	case rest != "":
		return 0, errSyntax
	case text[0] == '-':
		return -clockOf(parts[0], parts[1], parts[2], 0), nil
	}
	return clockOf(parts[0], parts[1], parts[2], 0), nil
}
