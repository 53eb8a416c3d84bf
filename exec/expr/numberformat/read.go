package numberformat

import (
	"bytes"
	"unicode/utf8"
)

// A reader takes a number's characters from text, one item of a template at a time.
type reader struct {
	*Template
	text            []byte
	digits          []byte // with the point
	sign            byte
	whole, fraction int
	pastPoint       bool
}

// Read returns the number in text, as to_number finds it: its sign or a space, then its digits and point.
func (t *Template) Read(text []byte) []byte {
	r := reader{Template: t, text: text, sign: ' '}
	for _, next := range t.items {
		if len(r.text) > 0 {
			r.take(next)
		}
	}
	return append([]byte{r.sign}, bytes.TrimSuffix(r.digits, []byte("."))...)
}

func (r *reader) take(next item) {
	switch next.keyword {
	case "9", "0", ".":
		r.takeDigit(next.keyword != ".")
	case ",":
		r.text = bytes.TrimPrefix(r.text, []byte(","))
	case "MI", "PL", "SG":
		if !r.takeSign(map[string]string{"MI": "-", "PL": "+", "SG": "+-"}[next.keyword]) {
			r.skipText(1)
		}
	case "L":
		r.skipText(1)
	case "TH", "th":
		r.skipText(2)
	case "":
		for range next.literal {
			_, size := utf8.DecodeRune(r.text)
			r.text = r.text[size:]
		}
	}
}

// skipText skips up to n characters that can be no part of a number.
func (r *reader) skipText(n int) {
	for ; n > 0 && len(r.text) > 0 && !bytes.ContainsAny(r.text[:1], "0123456789.,+-"); n-- {
		_, size := utf8.DecodeRune(r.text)
		r.text = r.text[size:]
	}
}

func (r *reader) takeSign(signs string) bool {
	if len(r.text) == 0 || !bytes.ContainsAny(r.text[:1], signs) {
		return false
	}
	if r.sign = '-'; r.text[0] == '+' {
		r.sign = '+'
	}
	r.text = r.text[1:]
	return true
}

// takeDigit uses up one character whatever it is, after any space and leading sign.
func (r *reader) takeDigit(maySign bool) {
	r.text = bytes.TrimPrefix(r.text, []byte(" "))
	if maySign && r.sign == ' ' && r.whole+r.fraction == 0 && !r.takeSign("+-") && r.has["PR"] {
		r.takeSign("<")
	}
	if len(r.text) == 0 {
		return
	}
	c, taken := r.text[0], true
	switch isDigit := '0' <= c && c <= '9'; {
	case isDigit && !r.pastPoint:
		r.whole++
	case isDigit && r.fraction < r.Fraction:
		r.fraction++
	case c == '.' && r.has["."] && !r.pastPoint:
		r.pastPoint = true
	default:
		taken = false
	}
	signMayFollow := r.sign == ' ' && r.whole+r.fraction > 0
	if !taken && signMayFollow && (r.has["MI"] || r.has["PL"] || r.has["SG"]) && r.takeSign("+-") {
		return
	}
	if r.text = r.text[1:]; taken {
		r.digits = append(r.digits, c)
	}
	if taken && signMayFollow && r.has["S"] {
		r.takeSign("+-")
	}
}
