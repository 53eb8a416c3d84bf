package datetime

import (
	"cmp"
	"math"
	"strings"

	"github.com/streamsql/streamsql/vector/numeric"
)

// An Extractor is EXTRACT and date_part with the field looked up. Where a method's ok is false the
// result is NULL: an infinity has no value for a field that goes round, such as the month.
type Extractor struct {
	field field
	from  Type
	zone  *Zone
}

// NewExtractor prepares to take a field from values of one type. The zone matters only to TimestampTZType.
// PostgreSQL's date_part, unlike EXTRACT, casts a date to a timestamp first.
func NewExtractor(name string, from Type, z *Zone) (*Extractor, error) {
	name = strings.ToLower(name)
	f := cmp.Or(unitNames[significant(name)], extractOnlyNames[name])
	if f == noField {
		return nil, errUnknownUnit(name, from)
	}
	if !from.has(f) {
		return nil, errUnsupportedUnit(name, from)
	}
	if from != TimestampTZType {
		z = nil
	}
	return &Extractor{field: f, from: from, zone: z}, nil
}

func (t Type) has(f field) bool {
	ofZone := f >= timezoneField && f <= timezoneMinuteField
	switch t {
	case DateType:
		return f >= dayField && !ofZone
	case TimeType:
		return f < dayField || f == epochField
	case TimestampType:
		return !ofZone
	case IntervalType:
		return f <= millenniumField || f == epochField
	}
	return true
}

// Steady returns a span of values that holds the given one, in all of which the field is the same. It may be empty.
func (e *Extractor) Steady(value int64) (from, to int64) {
	if e.from != TimestampType || e.field < minuteField || e.field == epochField || e.field == julianField || IsInfinite(value) {
		return 0, 0
	}
	from = value - floorMod(value, MicrosPerMinute)
	return from, from + MicrosPerMinute
}

// Scaled is the fast way to EXTRACT from a date, time or timestamp: the result is n / 10^scale.
// Here ok is false for the few values that need Numeric.
func (e *Extractor) Scaled(value int64) (n int64, scale int, ok bool) {
	if e.from == DateType {
		return dateField(value, e.field), 0, !IsDateInfinite(value)
	}
	if e.from == TimeType {
		n, scale = clockField(value, e.field)
		return n, scale, true
	}
	local := e.zone.ToLocal(value)
	date, clock := splitDay(local)
	switch f := e.field; {
	case IsInfinite(value) || f == julianField:
		return 0, 0, false
	case f < dayField:
		n, scale = clockField(clock, f)
	case f == epochField:
		return value - UnixEpoch, fractionDigits, value < math.MaxInt64+UnixEpoch
	case f == timezoneField:
		n = (local - value) / MicrosPerSecond
	case f == timezoneHourField:
		n = (local - value) / MicrosPerHour
	case f == timezoneMinuteField:
		n = (local - value) / MicrosPerMinute % 60
	default:
		n = dateField(date, f)
	}
	return n, scale, true
}

// Numeric is EXTRACT from a date, time or timestamp.
func (e *Extractor) Numeric(value int64) (v numeric.Value, ok bool) {
	if n, scale, ok := e.Scaled(value); ok {
		return numeric.FromScaled(n, scale), true
	}
	if e.from == DateType || IsInfinite(value) {
		f, ok := e.ofInfinity(value)
		return numeric.FromFloat(f, 64), ok
	}
	// These operands are far too small for numeric arithmetic to fail.
	if e.field == julianField {
		date, clock := splitDay(e.zone.ToLocal(value))
		fraction, _ := numeric.Div(numeric.FromInt(clock), numeric.FromInt(MicrosPerDay))
		v, _ = numeric.Add(numeric.FromInt(date-MinDate), fraction)
		return v, true
	}
	v, _ = numeric.Sub(numeric.FromInt(value), numeric.FromInt(UnixEpoch))
	v, _ = numeric.Div(v, numeric.FromInt(MicrosPerSecond))
	v, _ = numeric.Round(v, fractionDigits)
	return v, true
}

// Float is date_part of a date, time or timestamp.
func (e *Extractor) Float(value int64) (f float64, ok bool) {
	if n, scale, ok := e.Scaled(value); ok {
		return e.unscale(n, scale), true
	}
	if e.from == DateType || IsInfinite(value) {
		return e.ofInfinity(value)
	}
	if e.field == julianField {
		date, clock := splitDay(e.zone.ToLocal(value))
		return float64(date-MinDate) + e.unscale(clock, fractionDigits)/secondsPerDay, true
	}
	return (float64(value) - UnixEpoch) / MicrosPerSecond, true
}

// IntervalNumeric is EXTRACT from an interval.
func (e *Extractor) IntervalNumeric(i Interval) (v numeric.Value, ok bool) {
	if i.IsInfinite() {
		f, ok := e.ofInfinity(i.Micros)
		return numeric.FromFloat(f, 64), ok
	}
	if e.field != epochField {
		return numeric.FromScaled(intervalField(i, e.field)), true
	}
	years, months, days := i.calendarSeconds()
	if years|months|days == 0 {
		return numeric.FromScaled(i.Micros, fractionDigits), true
	}
	v, _ = numeric.Add(numeric.FromInt(years+months+days), numeric.FromScaled(i.Micros, fractionDigits)) // too small to fail
	return v, true
}

// IntervalFloat is date_part of an interval.
func (e *Extractor) IntervalFloat(i Interval) (f float64, ok bool) {
	if i.IsInfinite() {
		return e.ofInfinity(i.Micros)
	}
	if e.field != epochField {
		return e.unscale(intervalField(i, e.field)), true
	}
	years, months, days := i.calendarSeconds()
	return float64(i.Micros)/MicrosPerSecond + float64(years) + float64(months) + float64(days), true
}

// calendarSeconds measures the years, at 365.25 days, the other months and the days.
func (i Interval) calendarSeconds() (years, months, days int64) {
	return int64(i.Months/12) * (365.25 * secondsPerDay), int64(i.Months%12) * daysPerMonth * secondsPerDay, int64(i.Days) * secondsPerDay
}

// unscale rounds as PostgreSQL does, which, but for the epoch, adds whole seconds and their fraction.
func (e *Extractor) unscale(n int64, scale int) float64 {
	switch {
	case scale == 0:
		return float64(n)
	case e.field == epochField:
		return float64(n) / MicrosPerSecond
	}
	unit, fraction := float64(powersOfTen[scale]), n%MicrosPerSecond
	return float64(n-fraction)/unit + float64(fraction)/unit
}

func (e *Extractor) ofInfinity(sign int64) (float64, bool) {
	f := e.field
	grows := f >= yearField && f <= millenniumField || f >= epochField && f <= isoYearField ||
		e.from == IntervalType && (f == hourField || f == dayField)
	return math.Copysign(math.Inf(1), float64(sign)), grows
}

func clockField(clock int64, f field) (n int64, scale int) {
	switch f {
	case microsecondField:
		return clock % MicrosPerMinute, 0
	case millisecondField:
		return clock % MicrosPerMinute, 3
	case secondField:
		return clock % MicrosPerMinute, fractionDigits
	case minuteField:
		return clock / MicrosPerMinute % 60, 0
	case hourField:
		return clock / MicrosPerHour, 0
	}
	return clock, fractionDigits
}

func dateField(date int64, f field) int64 {
	switch f {
	case epochField:
		return date*secondsPerDay - UnixEpoch/MicrosPerSecond
	case julianField:
		return date - MinDate
	case dowField:
		return weekday(date)
	case isoDowField:
		return isoWeekday(date)
	case doyField:
		return dayOfYear(date)
	case weekField:
		_, week := isoWeek(date)
		return week
	case isoYearField:
		year, _ := isoWeek(date)
		return skipYearZero(year)
	}
	year, month, day := civil(date)
	switch f {
	case dayField:
		return day
	case monthField:
		return month
	case quarterField:
		return (month + 2) / 3
	case yearField:
		return skipYearZero(year)
	case decadeField:
		decade, _ := floorDivMod(year, 10)
		return decade
	}
	return ordinalSpan(year, unitMonths[f]/12)
}

func intervalField(i Interval, f field) (n int64, scale int) {
	months := int64(i.Months)
	switch {
	case f < dayField:
		return clockField(i.Micros, f)
	case f == dayField:
		return int64(i.Days), 0
	case f == weekField:
		return int64(i.Days / 7), 0
	case f == monthField:
		return months % 12, 0
	case f == quarterField && months < 0:
		return months%12/3 - 1, 0
	case f == quarterField:
		return months%12/3 + 1, 0
	}
	return months / unitMonths[f], 0
}
