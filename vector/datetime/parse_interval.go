package datetime

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
)

// ParseInterval reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's form.
// The qualifier's fields are in lower case, or empty; it gives a bare number its unit, and restricts the result.
func ParseInterval(text []byte, firstField, lastField string) (Interval, error) {
	r := intervalReader{
		unit:         cmp.Or(unitNames[lastField], secondField),
		minutesFirst: firstField == "minute" && lastField == "second",
	}
	err := r.read(text)
	if errors.Is(err, errSyntax) {
		r = intervalReader{}
		err = r.readISO(string(text))
	}
	if err != nil {
		return Interval{}, inputError(err, IntervalType.String(), text)
	}
	if r.infinity != 0 {
		return infinityOf(r.infinity), nil
	}
	i := Interval{Months: r.narrow(r.years*12 + r.months), Days: int32(r.days), Micros: r.micros}
	if r.overflowed {
		return Interval{}, errIntervalRange
	}
	return i.Restrict(firstField, lastField), nil
}

// An intervalSum adds up the amounts of an interval's text.
type intervalSum struct {
	checked
	years, months, days, micros int64
}

// addAmount adds whole + fraction of a unit. The fraction goes to the smaller units, but that of a year only to months.
func (s *intervalSum) addAmount(whole int64, fraction float64, unit field) error {
	switch {
	case unit >= microsecondField && unit < dayField:
		s.micros = s.add(s.micros, s.mul(whole, unitMicros[unit]))
		s.addMicros(fraction * float64(unitMicros[unit]))
	case unit == dayField:
		s.addTo(&s.days, whole)
		s.addMicros(fraction * MicrosPerDay)
	case unit == weekField:
		s.addTo(&s.days, s.mul(whole, 7))
		s.addDays(fraction * 7)
	case unit == monthField:
		s.addTo(&s.months, whole)
		s.addDays(fraction * daysPerMonth)
	case unit >= yearField && unit <= millenniumField:
		years := unitMonths[unit] / 12
		s.addTo(&s.years, s.mul(whole, years))
		s.addTo(&s.months, int64(math.RoundToEven(fraction*float64(years)*12)))
	default:
		return errSyntax
	}
	if s.overflowed {
		return errFieldRange
	}
	return nil
}

// addTo adds to a total that, like the amount, must fit 32 bits.
func (s *intervalSum) addTo(total *int64, n int64) {
	*total = int64(s.narrow(*total + int64(s.narrow(n))))
}

func (s *intervalSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.addTo(&s.days, int64(whole))
	s.addMicros(fraction * MicrosPerDay)
}

// addMicros rounds a half toward zero.
func (s *intervalSum) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	s.micros = s.add(s.micros, int64(whole+math.RoundToEven(fraction)))
}

// An intervalReader takes tokens from the last to the first, so that it meets a unit before its number.
type intervalReader struct {
	intervalSum
	minutesFirst bool // whether 1:30 is minutes and seconds
	unit         field
	awaitsNumber bool
	seen         uint32 // a bit for each unit, as none may come twice
	infinity     int64
}

const (
	secondUnits = 1<<microsecondField | 1<<millisecondField | 1<<secondField
	clockUnits  = secondUnits | 1<<minuteField | 1<<hourField
)

func (r *intervalReader) read(text []byte) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil || len(tokens) == 0 {
		return errSyntax
	}
	last := tokens[len(tokens)-1].text
	if k := keywords[last]; len(tokens) == 1 && IsInfinite(k.value) {
		r.infinity = k.value
		return nil
	}
	if last == "ago" {
		tokens, r.unit = tokens[:len(tokens)-1], noField
	}
	for _, t := range slices.Backward(tokens) {
		if err := r.readToken(t); err != nil {
			return err
		}
	}
	if r.seen == 0 || r.awaitsNumber {
		return errSyntax
	}
	if last == "ago" {
		r.years, r.months, r.days = int64(r.narrow(-r.years)), int64(r.narrow(-r.months)), int64(r.narrow(-r.days))
		if r.micros = r.sub(0, r.micros); r.overflowed {
			return errFieldRange
		}
	}
	return nil
}

func (r *intervalReader) readToken(t token) error {
	if t.kind == wordToken {
		if r.unit = unitNames[significant(t.text)]; r.unit == noField || r.awaitsNumber {
			return errSyntax
		}
		r.awaitsNumber = true
		return nil
	}
	r.awaitsNumber = false
	switch {
	case t.kind == clockToken:
		return r.readClock(t.text, 1)
	case t.kind != signedToken || !strings.Contains(t.text, ":"):
		return r.readAmount(t.text)
	}
	sign := int64(1)
	if t.text[0] == '-' {
		sign = -1
	}
	if r.readClock(t.text[1:], sign) != nil {
		return errSyntax
	}
	return nil
}

func (r *intervalReader) mark(units uint32) error {
	if r.seen&units != 0 {
		return errSyntax
	}
	r.seen |= units
	return nil
}

func (r *intervalReader) readClock(text string, sign int64) error {
	hours, micros, err := parseClock(text, r.minutesFirst)
	if err != nil {
		return err
	}
	// As in PostgreSQL, this replaces any fraction of a day that follows it in the text.
	if r.micros = sign * r.add(r.mul(hours, MicrosPerHour), micros); r.overflowed {
		return errFieldRange
	}
	r.unit = dayField
	return r.mark(clockUnits)
}

// readAmount reads a number, or the standard's years-months.
func (r *intervalReader) readAmount(text string) error {
	whole, rest, err := cutInt(text, 64)
	if err != nil {
		return err
	}
	if strings.HasPrefix(rest, "-") {
		return r.readYearsMonths(whole, rest[1:], text[0] == '-')
	}
	fraction, err := parseFraction(rest)
	if err != nil {
		return err
	}
	if text[0] == '-' {
		fraction = -fraction
	}
	if err := r.addAmount(whole, fraction, r.unit); err != nil {
		return err
	}
	units := uint32(1) << r.unit
	if r.unit == secondField && fraction != 0 {
		units = secondUnits
	}
	if r.unit == hourField {
		r.unit = dayField
	}
	return r.mark(units)
}

func (r *intervalReader) readYearsMonths(years int64, text string, negative bool) error {
	months, rest, err := cutInt(text, 32)
	switch {
	case err != nil || months < 0 || months > 11:
		return errFieldRange
	case rest != "":
		return errSyntax
	case negative:
		months = -months
	}
	r.unit = monthField
	if err := r.addAmount(r.add(r.mul(years, 12), months), 0, monthField); err != nil {
		return err
	}
	return r.mark(1 << monthField)
}
