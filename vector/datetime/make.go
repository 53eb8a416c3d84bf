package datetime

import (
	"errors"
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// MakeDate is make_date. A negative year is BC. Here and below, each int64 holds an SQL integer.
func MakeDate(year, month, day int64) (int64, error) {
	astronomical := year
	if year < 0 {
		astronomical++
	}
	if year == 0 || year == math.MinInt32 || !isCalendarDay(astronomical, month, day) {
		return 0, outOfRange("date field value out of range: %d-%02d-%02d", year, month, day)
	}
	date := dateOf(astronomical, month, day)
	if !DateInRange(date) {
		return 0, outOfRange("date out of range: %d-%02d-%02d", year, month, day)
	}
	return date, nil
}

// MakeTime is make_time.
func MakeTime(hour, minute int64, seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * MicrosPerSecond)
	clock := clockOf(hour, minute, 0, int64(micros))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(micros >= 0 && micros <= MicrosPerMinute) || clock > MicrosPerDay {
		return 0, outOfRange("time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
	}
	return clock, nil
}

// MakeTimestamp is make_timestamp or, given a zone, make_timestamptz.
func MakeTimestamp(year, month, day, hour, minute int64, seconds float64, z *Zone) (int64, error) {
	date, err := MakeDate(year, month, day)
	if err != nil {
		return 0, err
	}
	clock, err := MakeTime(hour, minute, seconds)
	if err != nil {
		return 0, err
	}
	local, ok := joinDay(date, clock)
	if !ok || !InRange(local) {
		return 0, outOfRange("timestamp out of range: %d-%02d-%02d %d:%02d:%02.6g", year, month, day, hour, minute, seconds)
	}
	return z.Instant(local)
}

// ResolveMakeZone finds the zone for the last argument of make_timestamptz, where, unlike in
// ResolveZone, an offset such as +05:30 is east of UTC.
func ResolveMakeZone(name string, session *Zone) (*Zone, error) {
	if name != "" && isDigit(name[0]) {
		return nil, badParameter(`invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	offset, err := parseOffset(name)
	switch {
	case err == nil:
		return offsetZone(offset), nil
	case errors.Is(err, errOffsetRange):
		return nil, badParameter(`numeric time zone "%s" out of range`, name)
	}
	return ResolveZone(name, session)
}

// MakeInterval is make_interval.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	micros := math.RoundToEven(seconds * MicrosPerSecond)
	if math.IsInf(micros, 0) && !math.IsInf(seconds, 0) {
		return Interval{}, sqlerr.New(pgerrcode.NumericValueOutOfRange, "value out of range: overflow")
	}
	var c checked
	months += int64(c.narrow(years * 12))
	days += int64(c.narrow(weeks * 7))
	return c.interval(months, days, c.add(clockOf(hours, minutes, 0, 0), c.truncate(micros)))
}

// FromUnixSeconds is to_timestamp(double precision).
func FromUnixSeconds(seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, outOfRange("timestamp cannot be NaN")
	case math.IsInf(seconds, 0):
		return infinityOf(seconds).Micros, nil
	}
	var c checked
	t := c.truncate(math.RoundToEven((seconds + UnixEpoch/MicrosPerSecond) * MicrosPerSecond))
	if c.overflowed || !InRange(t) {
		return 0, outOfRange(`timestamp out of range: "%.6g"`, seconds)
	}
	return t, nil
}
