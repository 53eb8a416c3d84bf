package datetime

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Truncator is date_trunc with its unit looked up.
type Truncator struct {
	unit field
	zone *Zone
}

// NewTruncator prepares date_trunc for TimestampType, TimestampTZType or IntervalType.
// The zone matters only to TimestampTZType.
func NewTruncator(unit string, t Type, z *Zone) (Truncator, error) {
	unit = strings.ToLower(unit)
	f := unitNames[significant(unit)]
	switch {
	case f == noField:
		return Truncator{}, errUnknownUnit(unit, t)
	case f > millenniumField:
		return Truncator{}, errUnsupportedUnit(unit, t)
	case f == weekField && t == IntervalType:
		return Truncator{}, errUnsupportedUnit(unit, t).WithDetail("Months usually have fractional weeks.")
	case t != TimestampTZType:
		z = nil
	}
	return Truncator{unit: f, zone: z}, nil
}

// Timestamp truncates a timestamp.
func (tr Truncator) Timestamp(t int64) (int64, error) {
	if IsInfinite(t) {
		return t, nil
	}
	local := tr.zone.ToLocal(t)
	if tr.unit < dayField { // the offset is kept, so a repeated hour stays two hours
		return checkRange(t - floorMod(local, unitMicros[tr.unit]))
	}
	date, _ := splitDay(local)
	return tr.zone.Instant(truncateDate(date, tr.unit) * MicrosPerDay)
}

func truncateDate(date int64, unit field) int64 {
	switch unit {
	case dayField:
		return date
	case weekField:
		return date - isoWeekday(date) + 1
	}
	year, month, day := civil(date)
	switch unit {
	case monthField:
		return date - day + 1
	case quarterField:
		return dateOf(year, month-(month-1)%3, 1)
	case decadeField:
		year -= floorMod(year, 10)
	case centuryField, millenniumField:
		year -= floorMod(year-1, unitMonths[unit]/12)
	}
	return dateOf(year, 1, 1)
}

// Interval truncates an interval.
func (tr Truncator) Interval(i Interval) Interval {
	if i.IsInfinite() {
		return i
	}
	return i.truncate(tr.unit)
}

func (i Interval) truncate(unit field) Interval {
	switch {
	case unit >= monthField:
		return Interval{Months: i.Months - i.Months%int32(unitMonths[unit])}
	case unit == dayField:
		i.Micros = 0
	default:
		i.Micros -= i.Micros % unitMicros[unit]
	}
	return i
}

// Bin is date_bin, for either kind of timestamp.
func Bin(stride Interval, t, origin int64) (int64, error) {
	switch {
	case IsInfinite(t):
		return t, nil
	case IsInfinite(origin):
		return 0, outOfRange("origin out of range")
	case stride.IsInfinite():
		return 0, outOfRange("timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, sqlerr.New(pgerrcode.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	}
	var c checked
	width := c.add(c.mul(int64(stride.Days), MicrosPerDay), stride.Micros)
	if width <= 0 && !c.overflowed {
		return 0, outOfRange("stride must be greater than zero")
	}
	distance := c.sub(t, origin)
	if c.overflowed {
		return 0, errIntervalRange
	}
	if t = c.sub(t, floorMod(distance, width)); c.overflowed || !InRange(t) {
		return 0, errTimestampRange
	}
	return t, nil
}
