package datetime

import (
	"math"
	"strconv"
	"strings"
)

// A durationHalf describes the part of an ISO 8601 duration before its T, or the part after.
type durationHalf struct {
	designators string  // as in P1Y2M3D
	units       []field // one for each designator; the first three are also those of the other two forms
	separator   byte    // as in P0001-02-03
	compact     int     // the digits in P00010203
}

var (
	dateHalf  = durationHalf{"YMDW", []field{yearField, monthField, dayField, weekField}, '-', len("yyyymmdd")}
	clockHalf = durationHalf{"HMS", []field{hourField, minuteField, secondField}, ':', len("hhmmss")}
)

// readISO reads an ISO 8601 duration.
func (s *intervalSum) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	date, clock, _ := strings.Cut(text[1:], "T")
	if err := s.readHalf(date, &dateHalf); err != nil {
		return err
	}
	return s.readHalf(strings.TrimLeft(clock, "T"), &clockHalf)
}

func (s *intervalSum) readHalf(text string, half *durationHalf) error {
	for first := true; text != ""; first = false {
		whole, fraction, rest, err := cutDurationNumber(text)
		if err != nil {
			return err
		}
		designator := strings.IndexByte(half.designators, byteAt(rest, 0))
		switch {
		case designator < 0 && !first:
			return errSyntax
		case rest == "" && skip(strings.TrimPrefix(text, "-"), 0, digits) == half.compact:
			return s.addCompact(whole, fraction, half)
		case designator < 0:
			return s.readSeparated(text, half)
		}
		if err := s.addAmount(whole, fraction, half.units[designator]); err != nil {
			return err
		}
		text = strings.TrimLeft(rest[1:], "T")
	}
	return nil
}

func (s *intervalSum) addCompact(n int64, fraction float64, half *durationHalf) error {
	fractionUnit := dayField
	if half == &clockHalf {
		fractionUnit = microsecondField // as PostgreSQL has it
	}
	for i, amount := range [...]int64{n / 10_000, n / 100 % 100, n % 100} {
		if err := s.addAmount(amount, 0, half.units[i]); err != nil {
			return err
		}
	}
	return s.addAmount(0, fraction, fractionUnit)
}

func (s *intervalSum) readSeparated(text string, half *durationHalf) error {
	for _, unit := range half.units[:3] {
		whole, fraction, rest, err := cutDurationNumber(text)
		if err != nil {
			return err
		}
		if err := s.addAmount(whole, fraction, unit); err != nil || rest == "" {
			return err
		}
		if rest[0] != half.separator {
			break
		}
		text = rest[1:]
	}
	return errSyntax
}

// cutDurationNumber reads a decimal number, perhaps with an exponent, from the start of text.
func cutDurationNumber(text string) (whole int64, fraction float64, rest string, err error) {
	end := skip(text, min(skip(text, 0, "-"), 1), digits+".")
	if byteAt(text, end)|0x20 == 'e' {
		end = skip(text, skip(text, end+1, "+-"), digits)
	}
	number, err := strconv.ParseFloat(text[:end], 64)
	switch {
	case err != nil:
		return 0, 0, "", errSyntax
	case math.Abs(number) > 1e15: // beyond it, a float64 loses units
		return 0, 0, "", errFieldRange
	}
	integer, fraction := math.Modf(number)
	return int64(integer), fraction, text[end:], nil
}
