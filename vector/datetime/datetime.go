// Package datetime is PostgreSQL's dates, times, timestamps and intervals: their text forms and arithmetic.
//
// A timestamp is microseconds, and a date is days, since 2000-01-01 in the proleptic Gregorian
// calendar. One with a time zone counts from that midnight in UTC, and is called an instant here;
// one without is a local time. A time of day is microseconds since midnight, up to 24:00 itself.
//
// A function over timestamps takes the session's Zone for one with a time zone, and nil for one without.
// Text forms are those of DateStyle 'ISO, MDY' and IntervalStyle 'postgres'.
// Nothing here reads the clock, and everything is safe for concurrent use.
package datetime

import (
	"math"
	"time"
)

// Lengths of time.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour

	microsPerMilli = 1000
	secondsPerDay  = MicrosPerDay / MicrosPerSecond
	daysPerMonth   = 30 // wherever a month of an interval must become days
	fractionDigits = 6
)

// Timestamps and dates with a meaning of their own.
const (
	UnixEpoch = -946_684_800 * MicrosPerSecond

	MinTimestamp = -211_813_488_000_000_000  // 4714-11-24 BC
	EndTimestamp = 9_223_371_331_200_000_000 // 294277-01-01, the first that is too large

	Infinity         = math.MaxInt64
	NegativeInfinity = math.MinInt64

	MinDate = MinTimestamp / MicrosPerDay // Julian day 0
	EndDate = 2_145_031_949               // 5874898-01-01, the first that is too large

	DateInfinity         = math.MaxInt32
	DateNegativeInfinity = math.MinInt32
)

// A Type is one of the SQL types of this package.
type Type uint8

// The types.
const (
	DateType Type = iota
	TimeType
	TimestampType
	TimestampTZType
	IntervalType
)

func (t Type) String() string {
	return [...]string{"date", "time without time zone", "timestamp without time zone", "timestamp with time zone", "interval"}[t]
}

// FromTime returns the instant t as a timestamp with time zone.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch }

// ToTime is the inverse of FromTime.
func ToTime(t int64) time.Time { return time.UnixMicro(t - UnixEpoch) }

// IsInfinite reports whether a timestamp is either infinity.
func IsInfinite(t int64) bool { return t == Infinity || t == NegativeInfinity }

// IsDateInfinite reports whether a date is either infinity.
func IsDateInfinite(d int64) bool { return d == DateInfinity || d == DateNegativeInfinity }

// InRange reports whether t is a finite timestamp that the type can hold.
func InRange(t int64) bool { return t >= MinTimestamp && t < EndTimestamp }

// DateInRange reports whether d is a finite date that the type can hold.
func DateInRange(d int64) bool { return d >= MinDate && d < EndDate }

// RoundMicros applies the (p) modifier to a timestamp or a time of day. Halves round away from zero.
func RoundMicros(t int64, digits int) int64 {
	if digits >= fractionDigits || IsInfinite(t) {
		return t
	}
	step := powersOfTen[fractionDigits-digits]
	if t < 0 {
		return (t - step/2) / step * step
	}
	return (t + step/2) / step * step
}
