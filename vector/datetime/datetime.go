// Package datetime is PostgreSQL's dates, timestamps and intervals: their text forms and arithmetic.
//
// A timestamp is microseconds, and a date is days, since 2000-01-01 in the proleptic Gregorian
// calendar. One with a time zone counts from that midnight in UTC.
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
)

// Timestamps and dates with a meaning of their own.
const (
	UnixEpoch = -946_684_800 * MicrosPerSecond

	MinTimestamp = -211_813_488_000_000_000  // 4714-11-24 BC
	EndTimestamp = 9_223_371_331_200_000_000 // 294277-01-01, the first that is too large

	Infinity         = math.MaxInt64
	NegativeInfinity = math.MinInt64

	DateInfinity         = math.MaxInt32
	DateNegativeInfinity = math.MinInt32
)

// FromTime returns the instant t as a timestamp with time zone.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch }
