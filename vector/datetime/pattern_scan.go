package datetime

import (
	"math"
	"strings"
	"unicode/utf8"
)

// A patternScanner matches input to a pattern, collecting the value of each element.
type patternScanner struct {
	text    string
	at      int
	session *Zone
	exact   bool // after FX
	skipped int  // spaces skipped since the last element, less the literals that they stood for

	patternValues
}

func (p *Pattern) scan(text []byte, session *Zone) (patternValues, error) {
	s := patternScanner{text: string(text), session: session}
	for i := 0; i < len(p.items) && s.at < len(s.text); i++ {
		it := &p.items[i]
		if it.code > exactCode || i == 0 && it.code != exactCode {
			s.skipSpaces()
		}
		if it.code < exactCode {
			s.skipLiteral(it)
			continue
		}
		if err := s.scanElement(it, it.bare || it.ordinal != "" || !p.digitAt(i+1)); err != nil {
			return patternValues{}, err
		}
		s.skipped = 0
		s.skipSpaces()
	}
	return s.patternValues, nil
}

// digitAt reports whether an item may begin with a digit, in which case the number before it has a fixed width.
func (p *Pattern) digitAt(i int) bool {
	return i < len(p.items) && (p.items[i].code >= offsetMinuteCode || isDigit(p.items[i].text[0]))
}

func (s *patternScanner) skipSpaces() {
	if !s.exact {
		end := skip(s.text, s.at, spaces)
		s.at, s.skipped = end, s.skipped+end-s.at
	}
}

func (s *patternScanner) skipCharacter() {
	_, size := utf8.DecodeRuneInString(s.text[s.at:])
	s.at += size
}

func (s *patternScanner) skipLiteral(it *item) {
	switch {
	case s.exact:
		s.skipCharacter()
	case it.code == separatorCode && isSeparator(byteAt(s.text, s.at)):
		s.at++
	case it.code == separatorCode || s.skipped > 0:
		s.skipped--
	default:
		s.skipCharacter()
	}
}

// scanElement reads one element. If it is delimited, a number takes all the digits that there are.
func (s *patternScanner) scanElement(it *item, delimited bool) error {
	if err := s.useCalendar(it.code); err != nil {
		return err
	}
	switch {
	case it.code == exactCode:
		s.exact = true
		return nil
	case it.names != nil:
		return s.scanName(it)
	case it.showsZone():
		return s.scanZone(it, delimited)
	}
	start := s.at
	n, err := s.scanNumber(it, delimited)
	if err != nil {
		return err
	}
	if err := s.setNumber(it, n, s.at-start); err != nil {
		return err
	}
	if it.ordinal != "" {
		s.skipCharacter()
		s.skipCharacter()
	}
	return nil
}

func (s *patternScanner) scanName(it *item) error {
	rest, found, length := s.text[s.at:], 0, 0
	for i, name := range it.names {
		name = strings.TrimRight(name, " ")
		if len(name) > length && len(name) <= len(rest) && strings.EqualFold(name, rest[:len(name)]) {
			found, length = i, len(name)
		}
	}
	if length == 0 {
		if end := strings.IndexAny(rest, spaces); end >= 0 {
			rest = rest[:end]
		}
		return errInvalidValue(rest, it, "The given value did not match any of the allowed values for this field.")
	}
	s.at += length
	return s.setName(it, int64(found))
}

func (s *patternScanner) scanNumber(it *item, delimited bool) (int64, error) {
	if it.code == commaYearCode {
		return s.scanCommaYear()
	}
	start, width := skip(s.text, s.at, spaces), it.digits
	field := s.text[start:min(start+width, len(s.text))]
	source := s.text[start:]
	if !delimited {
		if source = field; len(field) < width {
			return 0, badFormat(`source string too short for "%s" formatting field`, it.text).
				WithDetail("Field requires %d characters, but only %d remain.", width, len(field)).WithHint(fixedWidthHint)
		}
	}
	n, rest, err := cutInt(source, 32)
	used := len(source) - len(rest)
	switch {
	case err != nil:
		return 0, outOfRange(`value for "%s" in source string is out of range`, it.text).
			WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32)
	case used == 0:
		return 0, errInvalidValue(field, it, "Value must be an integer.")
	case !delimited && used < width:
		return 0, errInvalidValue(field, it, "").
			WithDetail("Field requires %d characters, but only %d could be parsed.", width, used).WithHint(fixedWidthHint)
	}
	s.at = start + used
	return n, nil
}

const fixedWidthHint = `If your source string is not fixed-width, try using the "FM" modifier.`

func (s *patternScanner) scanCommaYear() (int64, error) {
	thousands, rest, err := cutInt(s.text[s.at:], 32)
	end := min(skip(rest, 1, digits), len(",000"))
	if err != nil || rest == s.text[s.at:] || byteAt(rest, 0) != ',' || end == 1 {
		return 0, badFormat(`invalid value "%s" for "Y,YYY"`, s.text[s.at:])
	}
	s.at = len(s.text) - len(rest) + end
	units, _, err := cutInt(rest[1:end], 32)
	return thousands*1000 + units, err
}

func (s *patternScanner) scanZone(it *item, delimited bool) error {
	if it.code == zoneNameCode && isLetter(byteAt(s.text, s.at)) {
		return s.scanAbbreviation(it)
	}
	s.hasOffset = true
	if it.code != offsetMinuteCode {
		sign := byteAt(s.text, s.at)
		if sign == '+' || sign == '-' || sign == ' ' {
			s.west = sign == '-'
			s.at++
		} else { // a separator of the pattern may have taken the sign
			s.west = s.skipped > 0 && s.text[s.at-1] == '-'
		}
		err := s.scanInto(offsetHourCode, it, delimited)
		if err != nil || it.code == offsetHourCode || byteAt(s.text, s.at) != ':' {
			return err
		}
		s.at++
	}
	return s.scanInto(offsetMinuteCode, it, delimited)
}

func (s *patternScanner) scanInto(slot code, it *item, delimited bool) error {
	n, err := s.scanNumber(it, delimited)
	if err != nil {
		return err
	}
	return s.set(slot, n, it)
}

// scanAbbreviation takes the longest abbreviation that the input begins with.
func (s *patternScanner) scanAbbreviation(it *item) error {
	rest := s.text[s.at:]
	for length := min(len(rest), significantLetters); length > 0; length-- {
		if s.zone = findAbbreviation(rest[:length], s.session); s.zone != nil {
			s.at, s.hasOffset = s.at+length, false
			return nil
		}
	}
	return errInvalidValue(rest, it, "Time zone abbreviation is not recognized.")
}
