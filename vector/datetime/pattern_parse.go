package datetime

import (
	"cmp"
	"math"
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

// ParseTimestamp is to_timestamp(text, pattern), which returns an instant.
func (p *Pattern) ParseTimestamp(text []byte, z *Zone) (int64, error) {
	v, m, err := p.parse(text, z)
	if err != nil {
		return 0, err
	}
	if m.hasZone {
		z = m.zone
	}
	t, ok := z.instantOf(m.date, m.clock-m.offset)
	if !ok {
		return 0, errTimestampRange
	}
	return RoundMicros(t, cmp.Or(v.precision, fractionDigits)), nil
}

// ParseDate is to_date.
func (p *Pattern) ParseDate(text []byte) (int64, error) {
	_, m, err := p.parse(text, nil)
	if err == nil && !DateInRange(m.date) {
		return 0, outOfRange(`date out of range: "%s"`, string(text))
	}
	return m.date, err
}

func (p *Pattern) parse(text []byte, session *Zone) (patternValues, moment, error) {
	v, err := p.scan(text, session)
	if err != nil {
		return v, moment{}, err
	}
	m, err := v.moment()
	return v, m, inputError(err, "timestamp", text)
}

// patternValues is what the input gave for the elements of a pattern. As in PostgreSQL, zero is as good as absent.
type patternValues struct {
	values         [isoYearCode + 1]int64 // elements that mean the same share a slot
	yearDigits     int
	precision      int
	gregorian, iso bool
	twelveHour     bool
	zone           *Zone
	hasOffset      bool
	west           bool
}

func errInvalidValue(value string, it *item, detail string) *sqlerr.Error {
	return badFormat(`invalid value "%s" for "%s"`, strings.ToValidUTF8(value, ""), it.text).WithDetail("%s", detail)
}

func (v *patternValues) useCalendar(c code) error {
	v.iso = v.iso || c >= isoWeekdayCode
	v.gregorian = v.gregorian || c >= weekdayCode && c < isoWeekdayCode || c == monthNameCode || c == romanMonthCode
	if v.iso && v.gregorian {
		return badFormat("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	return nil
}

func (v *patternValues) set(slot code, n int64, it *item) error {
	if v.values[slot] != 0 && v.values[slot] != n {
		return badFormat(`conflicting values for "%s" field in formatting string`, it.text).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	v.values[slot] = n
	return nil
}

func (v *patternValues) setName(it *item, index int64) error {
	switch it.code {
	case weekdayNameCode:
		return v.set(weekdayCode, index+1, it)
	case monthNameCode, romanMonthCode:
		return v.set(monthCode, index+1, it)
	case meridiemCode:
		v.twelveHour = true
	}
	return v.set(it.code, index, it)
}

// setNumber records a number that was written with so many characters.
func (v *patternValues) setNumber(it *item, n int64, length int) error {
	slot := it.code
	switch it.code {
	case quarterCode:
		return nil
	case millisecondCode:
		n *= powersOfTen[fractionDigits-min(length, it.digits)]
	case fractionCode:
		if n *= powersOfTen[fractionDigits-min(length, fractionDigits)]; it.text[0]|0x20 == 'f' {
			v.precision = it.digits
		}
	case hour12Code:
		slot, v.twelveHour = hour24Code, true
	case isoWeekdayCode:
		if slot, n = weekdayCode, n+1; n > 7 {
			n = 1
		}
	case isoDayOfYearCode:
		slot = dayOfYearCode
	case isoWeekCode:
		slot = weekCode
	case yearCode, isoYearCode, commaYearCode:
		slot, v.yearDigits = yearCode, it.digits
		if len(it.text) < len("YYYY") && length < len("YYYY") {
			n = nearestYear(n)
		}
	}
	return v.set(slot, n, it)
}

func (v *patternValues) moment() (m moment, err error) {
	hour, err := v.hour()
	if err != nil {
		return m, err
	}
	if m.date, err = v.date(); err != nil {
		return m, err
	}
	seconds, micros := v.values[secondOfDayCode], v.values[millisecondCode]+v.values[fractionCode]
	minute, second := cmp.Or(v.values[minuteCode], seconds/60%60), cmp.Or(v.values[secondCode], seconds%60)
	if min(hour, minute, second, micros) < 0 || hour > 23 || max(minute, second) > 59 || micros >= MicrosPerSecond {
		return m, errFieldRange
	}
	m.clock = clockOf(hour, minute, second, micros)
	if !v.hasOffset {
		m.zone, m.hasZone = v.zone, v.zone != nil
		return m, nil
	}
	hour, minute = v.values[offsetHourCode], v.values[offsetMinuteCode]
	if min(hour, minute) < 0 || hour > maxOffsetHours || minute > 59 {
		return m, errOffsetRange
	}
	if m.offset, m.hasZone = clockOf(hour, minute, 0, 0), true; v.west {
		m.offset = -m.offset
	}
	return m, nil
}

func (v *patternValues) hour() (int64, error) {
	hour := cmp.Or(v.values[hour24Code], v.values[secondOfDayCode]/3600)
	if !v.twelveHour {
		return hour, nil
	}
	if hour < 1 || hour > 12 {
		return 0, badFormat(`hour "%d" is invalid for the 12-hour clock`, hour).
			WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
	}
	return hour%12 + 12*v.values[meridiemCode], nil
}

// year combines the year, century and era.
func (v *patternValues) year() int64 {
	year, century := v.values[yearCode], v.values[centuryCode]
	if v.values[eraCode] != 0 {
		year, century = -year, -century
	}
	if century != 0 && (year == 0 || v.yearDigits <= 2) {
		within := cmp.Or(v.values[yearCode]%100, 100)
		switch {
		case century > 0 && year == 0:
			year = (century-1)*100 + 1
		case century > 0:
			year = (century-1)*100 + within
		default:
			year = (century+1)*100 - within
		}
	}
	if year < 0 {
		return year + 1
	}
	return year
}

func (v *patternValues) date() (int64, error) {
	year, month, day := v.year(), int64(1), int64(1)
	if year < math.MinInt32 || year > math.MaxInt32 {
		return 0, errFieldRange
	}
	if julian := v.values[julianCode]; julian != 0 {
		year, month, day = civil(julian + MinDate)
	}
	ofYear := v.values[dayOfYearCode]
	if week := v.values[weekCode]; week != 0 && v.iso {
		sinceMonday := int64(0)
		if fromSunday := v.values[weekdayCode]; fromSunday != 0 {
			sinceMonday = floorMod(fromSunday-2, 7)
		}
		year, month, day = civil(isoYearStart(year) + (week-1)*7 + sinceMonday)
	} else if week != 0 {
		ofYear = (week-1)*7 + 1
	}
	month, day = cmp.Or(v.values[monthCode], month), cmp.Or(v.values[dayCode], day)
	if week := v.values[weekOfMonthCode]; week != 0 {
		day = (week-1)*7 + 1
	}
	if ofYear != 0 && min(month, day) <= 1 {
		return v.dateInYear(year, month, day, ofYear)
	}
	return checkedDate(year, month, day)
}

// dateInYear lets a day of the year fill in the month and the day, where they are not given.
func (v *patternValues) dateInYear(year, month, day, ofYear int64) (int64, error) {
	if year == 0 && v.values[eraCode] == 0 {
		return 0, badFormat("cannot calculate day of year without year information")
	}
	if v.iso {
		return isoYearStart(year) + ofYear - 1, nil
	}
	impliedYear, impliedMonth, impliedDay := civil(dateOf(year, 1, ofYear))
	if impliedYear != year {
		return 0, errFieldRange
	}
	if month <= 1 {
		month = impliedMonth
	}
	if day <= 1 {
		day = impliedDay
	}
	return checkedDate(year, month, day)
}

func checkedDate(year, month, day int64) (int64, error) {
	if !isCalendarDay(year, month, day) {
		return 0, errFieldRange
	}
	return dateOf(year, month, day), nil
}
