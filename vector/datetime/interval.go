package datetime

import (
	"cmp"
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// An Interval is a length of time in PostgreSQL's three independent units.
type Interval struct {
	Micros int64
	Days   int32
	Months int32
}

// The infinite intervals, which compare beyond all others.
var (
	InfiniteInterval         = Interval{Micros: math.MaxInt64, Days: math.MaxInt32, Months: math.MaxInt32}
	NegativeInfiniteInterval = Interval{Micros: math.MinInt64, Days: math.MinInt32, Months: math.MinInt32}
)

// Span returns the length by which intervals compare, with a month as 30 days.
// The microseconds are less than a day and not negative.
func (i Interval) Span() (days, micros int64) {
	days, micros = splitDay(i.Micros)
	return int64(i.Months)*daysPerMonth + int64(i.Days) + days, micros
}

// Compare orders intervals by their Span.
func (i Interval) Compare(other Interval) int {
	days, micros := i.Span()
	otherDays, otherMicros := other.Span()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}

// IsInfinite reports whether i is either infinity.
func (i Interval) IsInfinite() bool { return i == InfiniteInterval || i == NegativeInfiniteInterval }

// infinityOf returns the infinite interval with the sign of n.
func infinityOf[T int64 | float64](n T) Interval {
	if n < 0 {
		return NegativeInfiniteInterval
	}
	return InfiniteInterval
}

// interval builds the result of finite arithmetic, which must not happen to be an infinity.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	i := Interval{Months: c.narrow(months), Days: c.narrow(days), Micros: micros}
	if c.overflowed || i.IsInfinite() {
		return Interval{}, errIntervalRange
	}
	return i, nil
}

// Neg returns -i.
func (i Interval) Neg() (Interval, error) { return Interval{}.Sub(i) }

// Add returns i + other.
func (i Interval) Add(other Interval) (Interval, error) {
	switch {
	case i.IsInfinite() && other.IsInfinite() && i != other:
		return Interval{}, errIntervalRange
	case i.IsInfinite():
		return i, nil
	case other.IsInfinite():
		return other, nil
	}
	var c checked
	return c.interval(int64(i.Months)+int64(other.Months), int64(i.Days)+int64(other.Days), c.add(i.Micros, other.Micros))
}

// Sub returns i - other.
func (i Interval) Sub(other Interval) (Interval, error) {
	switch {
	case other.IsInfinite():
		return i.Add(infinityOf(^other.Micros))
	case i.IsInfinite():
		return i, nil
	}
	var c checked
	return c.interval(int64(i.Months)-int64(other.Months), int64(i.Days)-int64(other.Days), c.sub(i.Micros, other.Micros))
}

// Mul returns i * factor.
func (i Interval) Mul(factor float64) (Interval, error) {
	if !i.IsInfinite() && !math.IsInf(factor, 0) {
		return i.scale(func(part float64) float64 { return part * factor })
	}
	sign := float64(i.Compare(Interval{})) * factor
	if sign == 0 || math.IsNaN(sign) {
		return Interval{}, errIntervalRange
	}
	return infinityOf(sign), nil
}

// Div returns i / divisor.
func (i Interval) Div(divisor float64) (Interval, error) {
	switch {
	case divisor == 0:
		return Interval{}, sqlerr.New(pgerrcode.DivisionByZero, "division by zero")
	case !i.IsInfinite():
		return i.scale(func(part float64) float64 { return part / divisor })
	case math.IsInf(divisor, 0):
		return Interval{}, errIntervalRange
	}
	return i.Mul(divisor)
}

// scale applies f to each part. A fraction of a month spills into the days, and one of a day into the time.
// The conversions to float64 stop the compiler from fusing operations, which would round differently.
func (i Interval) scale(f func(float64) float64) (Interval, error) {
	toMicro := func(x float64) float64 { return math.RoundToEven(x*MicrosPerSecond) / MicrosPerSecond }
	var c checked
	months, days := float64(f(float64(i.Months))), float64(f(float64(i.Days)))
	wholeMonths, wholeDays := c.truncate(months), int64(c.narrow(c.truncate(days)))
	spilledDays := toMicro((months - float64(wholeMonths)) * daysPerMonth)
	seconds := toMicro((days - float64(wholeDays) + spilledDays - math.Trunc(spilledDays)) * secondsPerDay)
	carriedDays := math.Trunc(seconds / secondsPerDay)
	seconds -= carriedDays * secondsPerDay
	micros := c.truncate(math.RoundToEven(float64(f(float64(i.Micros))) + float64(seconds*MicrosPerSecond)))
	return c.interval(wholeMonths, wholeDays+int64(carriedDays)+int64(spilledDays), micros)
}

// Restrict returns what a cast to an interval with a qualifier keeps. Only the last field has an effect.
func (i Interval) Restrict(_, lastField string) Interval {
	unit := unitNames[lastField]
	if unit == noField || unit == secondField || i.IsInfinite() {
		return i
	}
	return i.truncate(unit)
}

// Round applies the (p) modifier.
func (i Interval) Round(digits int) (Interval, error) {
	if digits >= fractionDigits || i.IsInfinite() {
		return i, nil
	}
	var c checked
	rest := i.Micros % MicrosPerSecond
	return c.interval(int64(i.Months), int64(i.Days), c.add(i.Micros-rest, RoundMicros(rest, digits)))
}

// JustifyHours is justify_hours: 24 hours become a day.
func (i Interval) JustifyHours() (Interval, error) {
	if i.IsInfinite() {
		return i, nil
	}
	var c checked
	days, micros := carry(int64(i.Days), i.Micros, MicrosPerDay)
	return c.interval(int64(i.Months), days, micros)
}

// JustifyDays is justify_days: 30 days become a month.
func (i Interval) JustifyDays() (Interval, error) {
	if i.IsInfinite() {
		return i, nil
	}
	var c checked
	months, days := carry(int64(i.Months), int64(i.Days), daysPerMonth)
	return c.interval(months, days, i.Micros)
}

// Justify is justify_interval: both of the above, leaving all parts with one sign.
func (i Interval) Justify() (Interval, error) {
	if i.IsInfinite() {
		return i, nil
	}
	var c checked
	days, micros := carry(int64(i.Months)*daysPerMonth+int64(i.Days), i.Micros, MicrosPerDay)
	return c.interval(days/daysPerMonth, days%daysPerMonth, micros)
}

// carry moves whole large units out of small, and gives what is left the sign of large.
func carry(large, small, smallPerLarge int64) (int64, int64) {
	large, small = large+small/smallPerLarge, small%smallPerLarge
	switch {
	case large > 0 && small < 0:
		return large - 1, small + smallPerLarge
	case large < 0 && small > 0:
		return large + 1, small - smallPerLarge
	}
	return large, small
}
