package datetime

import "cmp"

// An Interval is a length of time in PostgreSQL's three independent units.
type Interval struct {
	Micros int64
	Days   int32
	Months int32
}

// Span returns the length by which intervals compare, with a month as 30 days.
// The microseconds are less than a day and not negative.
func (i Interval) Span() (days, micros int64) {
	days, micros = int64(i.Months)*30+int64(i.Days)+i.Micros/MicrosPerDay, i.Micros%MicrosPerDay
	if micros < 0 {
		return days - 1, micros + MicrosPerDay
	}
	return days, micros
}

// Compare orders intervals by their Span.
func (i Interval) Compare(other Interval) int {
	days, micros := i.Span()
	otherDays, otherMicros := other.Span()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}
