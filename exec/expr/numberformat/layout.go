package numberformat

import (
	"bytes"
	"strings"
)

// A layout is one number on its way through a template.
type layout struct {
	*Template
	out             []byte
	negative        bool
	whole, fraction []byte
	fill            bool // FM: no padding

	place           int // how many of the template's digits are behind
	started, signed bool
	pastPoint       bool
}

// Append lays out a number that is given as text, already shifted and rounded to at most t.Fraction digits.
func (t *Template) Append(dst, number []byte) []byte {
	l := layout{Template: t, out: dst, fill: t.has["FM"]}
	number, l.negative = bytes.CutPrefix(number, []byte("-"))
	var hasPoint bool
	l.whole, l.fraction, hasPoint = bytes.Cut(number, []byte("."))
	if len(l.whole) > t.Whole {
		places := len(l.fraction)
		if number[0] > '9' { // NaN or Infinity
			places = t.Fraction
		}
		l.whole, l.fraction, hasPoint = bytes.Repeat([]byte("#"), t.Whole), bytes.Repeat([]byte("#"), places), true
	}
	if l.fill {
		kept := max(len(bytes.TrimRight(l.fraction, "0")), min(t.lastZero-t.Whole, len(l.fraction)))
		l.fraction = l.fraction[:kept]
	}
	l.signed = t.has["MI"] || t.has["SG"] || t.signAfter
	for _, next := range t.items {
		if next.keyword == "." && !hasPoint {
			break // as PostgreSQL does, even if more of the template follows
		}
		l.add(next)
	}
	return l.out
}

func (l *layout) add(next item) {
	switch next.keyword {
	case "9", "0":
		l.addDigit()
	case ".":
		l.addSign()
		l.out, l.pastPoint, l.started = append(l.out, '.'), true, false
		l.addClosingSign()
	case ",":
		l.addIf(l.started, ',')
	case "L":
		l.out = append(l.out, ' ')
	case "MI":
		l.addIf(l.negative, '-')
	case "PL":
		l.addIf(!l.negative, '+')
	case "SG":
		l.addEitherSign()
	case "TH":
		l.out = append(l.out, strings.ToUpper(l.ordinalSuffix())...)
	case "th":
		l.out = append(l.out, l.ordinalSuffix()...)
	default:
		l.out = append(l.out, next.literal...)
	}
}

// addIf adds b or else pads.
func (l *layout) addIf(condition bool, b byte) {
	if condition {
		l.out = append(l.out, b)
	} else if !l.fill {
		l.out = append(l.out, ' ')
	}
}

func (l *layout) addDigit() {
	l.place++
	digit, shown := l.digit()
	if shown {
		l.addSign()
	}
	if shown || !l.pastPoint {
		l.addIf(shown, digit)
	}
	l.started = shown
	l.addClosingSign()
}

// digit returns what the current place shows, if anything.
func (l *layout) digit() (digit byte, shown bool) {
	if i := l.place - l.Whole - 1; i >= len(l.fraction) {
		return 0, false
	} else if i >= 0 {
		return l.fraction[i], true
	}
	i := l.place - 1 - (l.Whole - len(l.whole))
	if i < 0 {
		return '0', l.firstZero > 0 && l.place >= l.firstZero
	}
	// A lone zero before the point is left out, unless it would leave nothing but the point.
	isLoneZero := string(l.whole) == "0" && l.firstZero == 0 && l.Fraction > 0 && len(l.fraction) > 0
	return l.whole[i], !isLoneZero
}

// addSign adds the sign that goes just before the first digit shown.
func (l *layout) addSign() {
	switch {
	case l.signed:
	case l.has["S"]:
		l.addEitherSign()
	case l.has["PR"]:
		l.addIf(l.negative, '<')
	default:
		l.addIf(l.negative, '-')
	}
	l.signed = true
}

// addClosingSign adds what goes just after the last digit, if that is where the layout is.
func (l *layout) addClosingSign() {
	switch {
	case l.place != l.Whole+len(l.fraction) || l.has["."] && !l.pastPoint:
	case l.signAfter:
		l.addEitherSign()
	case l.has["PR"]:
		l.addIf(l.negative, '>')
	}
}

func (l *layout) addEitherSign() {
	if l.negative {
		l.out = append(l.out, '-')
	} else {
		l.out = append(l.out, '+')
	}
}

func (l *layout) ordinalSuffix() string {
	n := len(l.whole)
	switch {
	case l.negative || l.has["."] || n == 0 || l.whole[0] > '9' || l.whole[0] < '0':
		return ""
	case n > 1 && l.whole[n-2] == '1' || l.whole[n-1] == '0' || l.whole[n-1] > '3':
		return "th"
	}
	return [...]string{"st", "nd", "rd"}[l.whole[n-1]-'1']
}
