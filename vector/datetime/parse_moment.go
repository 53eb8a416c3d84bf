package datetime

import (
	"math"
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

// parts is a set of the things that a text can say. It may say each only once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	dayOfYearPart
	clockPart
	zonePart
	daylightPart
	meridiemPart
	eraPart
	weekdayPart

	dateParts = yearPart | monthPart | dayPart
)

func (p parts) has(all parts) bool { return p&all == all }

// A momentReader takes the tokens of a date or time in turn. What a number means depends on what came before.
type momentReader struct {
	moment
	timeOnly bool
	session  *Zone

	seen                        parts
	label                       int64
	year, month, day, dayOfYear int64
	hour, withinHour, fraction  int64
	meridiem                    int64
	bc, julian, shortYear       bool
	namedMonth, namedZone       bool
}

// readMoment reads any form of a date, time or timestamp that PostgreSQL does.
func readMoment(text []byte, t Type, session *Zone) (moment, error) {
	var buffer [maxTokens]token
	tokens, err := tokenize(buffer[:0], text)
	if err != nil {
		return moment{}, err
	}
	r := momentReader{timeOnly: t == TimeType, session: session}
	for i, token := range tokens {
		// Before a time of day, a date may only come first.
		mayBeDate := !r.timeOnly || i == 0 && len(tokens) > 1 &&
			(tokens[len(tokens)-1].kind == dateToken || token.kind == dateToken && tokens[1].kind == clockToken)
		if err := r.read(token, mayBeDate); err != nil {
			return moment{}, err
		}
	}
	err = r.finish()
	return r.moment, err
}

// mark records what a token said.
func (r *momentReader) mark(said parts) error {
	if r.seen&said != 0 {
		return errSyntax
	}
	r.seen |= said
	return nil
}

func (r *momentReader) read(t token, mayBeDate bool) error {
	switch t.kind {
	case wordToken:
		return r.readWord(t.text)
	case signedToken:
		return r.readOffset(t.text)
	}
	label := r.label
	r.label = noLabel
	switch {
	case label == julianLabel && t.kind != clockToken:
		return r.readJulian(t)
	case label != noLabel && label != clockLabel, label == clockLabel && r.timeOnly && t.kind == dateToken:
		return errSyntax
	case t.kind == clockToken:
		return r.readClock(t.text)
	case t.kind == numberToken && label == clockLabel:
		return r.readCompact(t.text, false)
	case t.kind == numberToken:
		return r.readLoneNumber(t.text, mayBeDate)
	case mayBeDate && label == noLabel && !r.seen.has(monthPart|dayPart):
		return r.readDate(t.text)
	case label == clockLabel || isDigit(t.text[0]):
		return r.readCompactWithOffset(t.text)
	}
	return r.readZoneName(t.text, errUnknownZone(t.text))
}

func (r *momentReader) readClock(text string) (err error) {
	if r.hour, r.withinHour, err = parseClock(text, false); err != nil {
		return err
	}
	r.fraction = 0
	if r.hour > 24 || r.hour == 24 && r.withinHour > 0 || r.hour == 23 && r.withinHour > MicrosPerHour {
		return errFieldRange
	}
	return r.mark(clockPart)
}

func (r *momentReader) readOffset(text string) error {
	offset, err := parseOffset(text)
	if err != nil {
		return err
	}
	r.offset = offset
	return r.mark(zonePart)
}

func (r *momentReader) readZoneName(name string, ifUnknown error) error {
	if r.zone = findZone(name); r.zone == nil {
		return ifUnknown
	}
	r.namedZone = true
	return r.mark(zonePart)
}

func (r *momentReader) readWord(word string) error {
	if z := findAbbreviation(word, r.session); z != nil {
		r.zone = z
		if z.index == nil && z.periods[0].daylight {
			return r.mark(zonePart | daylightPart)
		}
		return r.mark(zonePart)
	}
	k, known := keywords[word]
	switch {
	case !known:
		return r.readZoneName(word, errSyntax)
	case r.timeOnly && (k.kind == monthKeyword || k.kind == weekdayKeyword || k.kind == specialKeyword || k.kind == clockKeyword && word != "now"):
		return errSyntax
	case k.kind == clockKeyword:
		return sqlerr.Unsupported("'%s' as a date or time", word).WithHint("Use now() or current_date.")
	}
	return r.readKeyword(k)
}

func (r *momentReader) readKeyword(k keyword) error {
	switch k.kind {
	case monthKeyword:
		said := monthPart
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth && r.month >= 1 && r.month <= 31 {
			r.day, said = r.month, dayPart // the number before it was the day after all
		}
		r.month, r.namedMonth = k.value, true
		return r.mark(said)
	case weekdayKeyword:
		return r.mark(weekdayPart)
	case meridiemKeyword:
		r.meridiem = k.value
		return r.mark(meridiemPart)
	case eraKeyword:
		r.bc = k.value < 0
		return r.mark(eraPart)
	case specialKeyword:
		r.special = k.value
		return r.mark(dateParts | clockPart | zonePart)
	case midnightKeyword:
		return r.mark(clockPart | zonePart)
	case daylightKeyword:
		r.offset += MicrosPerHour
		return r.mark(daylightPart)
	case labelKeyword:
		if r.label != noLabel || k.value == clockLabel && !r.timeOnly && !r.seen.has(dateParts) {
			return errSyntax
		}
		r.label = k.value
	}
	return nil
}

// readJulian reads a Julian day, with a fraction or an offset.
func (r *momentReader) readJulian(t token) error {
	day, rest, err := cutInt(t.text, 32)
	if err != nil {
		return err
	}
	r.year, r.month, r.day = civil(day + MinDate)
	r.julian = true
	said := dateParts
	if t.kind == dateToken {
		said, err = dateParts|clockPart, r.readOffset(rest)
	} else if rest != "" {
		var fraction float64
		fraction, err = parseFraction(rest)
		said, r.withinHour = dateParts|clockPart, int64(fraction*MicrosPerDay)
	}
	if err != nil {
		return err
	}
	return r.mark(said)
}

// readCompactWithOffset reads hhmmss-zz.
func (r *momentReader) readCompactWithOffset(text string) error {
	minus := strings.IndexByte(text, '-')
	if minus < 0 || r.seen.has(clockPart) {
		return errSyntax
	}
	if err := r.readOffset(text[minus:]); err != nil {
		return err
	}
	return r.readCompact(text[:minus], !r.timeOnly)
}

func (r *momentReader) finish() error {
	if r.label != noLabel {
		return errSyntax
	}
	if r.special != 0 {
		return nil
	}
	if err := r.finishDate(); err != nil {
		return err
	}
	if r.seen.has(meridiemPart) {
		if r.hour > 12 {
			return errFieldRange
		}
		r.hour = r.hour%12 + r.meridiem
	}
	r.clock, r.hasZone = r.hour*MicrosPerHour+r.withinHour+r.fraction, r.seen.has(zonePart)
	changingZone := r.zone != nil && r.zone.index != nil
	switch {
	case r.timeOnly && r.clock > MicrosPerDay:
		return errFieldRange
	case r.seen.has(daylightPart) && (!r.hasZone || r.namedZone || changingZone),
		r.timeOnly && !r.seen.has(clockPart),
		!r.seen.has(dateParts) && (!r.timeOnly || r.namedZone && changingZone):
		return errSyntax
	}
	return nil
}

func (r *momentReader) finishDate() error {
	if r.seen.has(yearPart) && !r.julian {
		switch {
		case r.shortYear && !r.bc:
			r.year = nearestYear(r.year)
		case r.year <= 0 || r.year > math.MaxInt32:
			return errFieldRange
		case r.bc:
			r.year = 1 - r.year
		}
	}
	if r.seen.has(dayOfYearPart) {
		r.year, r.month, r.day = civil(dateOf(r.year, 1, r.dayOfYear))
	}
	switch {
	case r.seen.has(monthPart) && (r.month < 1 || r.month > 12), r.seen.has(dayPart) && (r.day < 1 || r.day > 31):
		return errMonthDayRange
	case r.seen.has(dateParts) && r.day > daysInMonth(r.year, r.month):
		return errFieldRange
	}
	r.date = dateOf(r.year, r.month, r.day)
	return nil
}

// nearestYear completes a year of up to three digits to the one nearest 2020.
func nearestYear(year int64) int64 {
	switch {
	case year < 70:
		return year + 2000
	case year < 100:
		return year + 1900
	case year < 520:
		return year + 2000
	case year < 1000:
		return year + 1000
	}
	return year
}
