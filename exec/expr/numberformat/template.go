// Package numberformat lays out and reads numbers by the templates of to_char and to_number, such as 'FM9,999.00', in the locale "C".
package numberformat

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// An item is one keyword of a template, in upper case but for "th", or else literal text.
type item struct {
	keyword, literal string
}

// keywords has each before any that is its prefix.
var keywords = strings.Fields("9 0 . , D EEEE FM G L MI PL PR RN SG SP S TH V B C")

// A Template is a compiled template.
type Template struct {
	items []item
	// Whole and Fraction are how many digits it has before and after the point.
	Whole, Fraction int
	// Shift is the power of ten by which V multiplies the number.
	Shift int

	firstZero, lastZero int // the places of the first 0 before the point and the last anywhere, from 1
	has                 map[string]bool
	signAfter           bool // S follows the digits
}

// Compile reads a template.
func Compile(text string) (*Template, error) {
	t := &Template{has: map[string]bool{}}
	for text != "" {
		var next item
		next, text = cutItem(text)
		if err := t.add(next); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func cutItem(text string) (next item, rest string) {
	for _, keyword := range keywords {
		if strings.HasPrefix(text, keyword) || strings.HasPrefix(text, strings.ToLower(keyword)) {
			switch rest = text[len(keyword):]; {
			case strings.HasPrefix(text, "th"):
				keyword = "th"
			case keyword == "D":
				keyword = "."
			case keyword == "G":
				keyword = ","
			}
			return item{keyword: keyword}, rest
		}
	}
	if text[0] == '"' {
		return cutQuoted(text[1:])
	}
	if strings.HasPrefix(text, `\"`) {
		text = text[1:]
	}
	_, size := utf8.DecodeRuneInString(text)
	return item{literal: text[:size]}, text[size:]
}

func cutQuoted(text string) (next item, rest string) {
	var literal []byte
	for ; text != "" && text[0] != '"'; text = text[1:] {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		literal = append(literal, text[0])
	}
	return item{literal: string(literal)}, strings.TrimPrefix(text, `"`)
}

// conflicts lists keywords that may not come after others.
var conflicts = []struct{ later, earlier, message string }{
	{"9", "PR", `"9" must be ahead of "PR"`},
	{"0", "PR", `"0" must be ahead of "PR"`},
	{".", ".", "multiple decimal points"},
	{".", "V", `cannot use "V" and decimal point together`},
	{"V", ".", `cannot use "V" and decimal point together`},
	{"S", "S", `cannot use "S" twice`},
	{"S", "PL MI SG PR", `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`},
	{"MI", "S", `cannot use "S" and "MI" together`},
	{"PL", "S", `cannot use "S" and "PL" together`},
	{"SG", "S", `cannot use "S" and "SG" together`},
	{"PR", "S PL MI SG", `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`},
}

func (t *Template) add(next item) error {
	for _, conflict := range conflicts {
		if conflict.later == next.keyword && slices.ContainsFunc(strings.Fields(conflict.earlier), func(k string) bool { return t.has[k] }) {
			return sqlerr.New(pgerrcode.SyntaxError, "%s", conflict.message)
		}
	}
	switch next.keyword {
	case "EEEE", "RN":
		return sqlerr.Unsupported("the pattern %s of to_char", next.keyword)
	case "9", "0":
		t.addDigit(next.keyword == "0")
	case "S":
		t.signAfter = t.Shift == 0
	}
	t.items, t.has[next.keyword] = append(t.items, next), true
	return nil
}

func (t *Template) addDigit(zero bool) {
	switch {
	case t.has["."]:
		t.Fraction++
	case t.has["V"] && !zero:
		t.Shift++
		fallthrough
	default:
		t.Whole++
		t.signAfter = false
	}
	if zero {
		t.lastZero = t.Whole + t.Fraction
	}
	if zero && t.firstZero == 0 && !t.has["."] {
		t.firstZero = t.Whole
	}
}
