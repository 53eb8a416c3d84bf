package window

import (
	"math"

	"github.com/streamsql/streamsql/vector/datetime"
)

// A Calendar is windows whose lengths depend on the date: they count months, or days in a time zone.
// Each ends at its start plus Size, as PostgreSQL adds them. No part of Size or Slide is negative.
type Calendar struct {
	Size, Slide, Offset datetime.Interval
	// Cumulate has a window start every Size, and grow by Slide.
	Cumulate bool `json:",omitempty"`
}

// A Span is the times from Start up to, but not including, End.
type Span struct{ Start, End int64 }

// Length is an interval's microseconds, with a day of 24 hours and a month of average length.
func Length(i datetime.Interval) int64 {
	const microsPerMonth = 2_629_746 * datetime.MicrosPerSecond
	return int64(i.Months)*microsPerMonth + int64(i.Days)*datetime.MicrosPerDay + i.Micros
}

// Windows appends those that hold t, and also returns times around t that are in just the same ones.
// zone is nil for a timestamp without one.
func (c Calendar) Windows(t int64, zone *datetime.Zone, windows []Span) (_ []Span, same Span, err error) {
	if datetime.IsInfinite(t) {
		return nil, same, ErrBound
	}
	k, next, err := c.latestStart(t, zone)
	if err != nil {
		return nil, same, err
	}
	same = Span{math.MinInt64, next}
	note := func(w Span) {
		if w.End > t {
			windows, same = append(windows, w), Span{max(same.Start, w.Start), min(same.End, w.End)}
		} else {
			same.Start = max(same.Start, w.End)
		}
	}
	// A month or a day can be this much longer than usual, so an earlier window may end after a later one.
	slack := int64(2 * datetime.MicrosPerHour)
	if c.Size.Months > 0 {
		slack = 4 * datetime.MicrosPerDay
	}
	for ; ; k-- {
		w, err := c.window(k, zone)
		if err == nil && c.Cumulate && w.End > t {
			err = c.steps(w, zone, note)
		} else if err == nil {
			note(w)
		}
		if err != nil || w.End <= t-slack {
			return windows, same, err
		}
	}
}

func (c Calendar) period() datetime.Interval {
	if c.Cumulate {
		return c.Size
	}
	return c.Slide
}

// latestStart returns the number of the last window that starts no later than t, and the start of the next.
func (c Calendar) latestStart(t int64, zone *datetime.Zone) (k, next int64, err error) {
	k = int64((float64(t) - datetime.UnixEpoch - float64(Length(c.Offset))) / float64(Length(c.period())))
	for start := int64(math.MaxInt64); start > t && err == nil; k-- {
		start, err = c.start(k, zone)
	}
	for next = t; next <= t && err == nil; k++ {
		next, err = c.start(k+2, zone)
	}
	return k, next, err
}

// start returns that of the k-th window from 1970. Periods of days or months go by the clock on the wall.
func (c Calendar) start(k int64, zone *datetime.Zone) (int64, error) {
	period := c.period()
	start, err := datetime.AddInterval(datetime.UnixEpoch, times(period, k), nil)
	if err == nil {
		start, err = datetime.AddInterval(start, c.Offset, nil)
	}
	if err != nil || zone == nil || period.Months == 0 && period.Days == 0 {
		return start, err
	}
	return zone.Instant(start)
}

func (c Calendar) window(k int64, zone *datetime.Zone) (w Span, err error) {
	if w.Start, err = c.start(k, zone); err == nil {
		w.End, err = datetime.AddInterval(w.Start, c.Size, zone)
	}
	return w, err
}

// steps visits the windows that grow to the given one.
func (c Calendar) steps(whole Span, zone *datetime.Zone, visit func(Span)) (err error) {
	for step, end := int64(1), whole.Start; end < whole.End; step++ {
		if end, err = datetime.AddInterval(whole.Start, times(c.Slide, step), zone); err != nil {
			return err
		}
		visit(Span{whole.Start, min(end, whole.End)})
	}
	return nil
}

func times(i datetime.Interval, n int64) datetime.Interval {
	return datetime.Interval{Micros: i.Micros * n, Days: i.Days * int32(n), Months: i.Months * int32(n)}
}

// MonthsEndAfter returns the first time after t that is a multiple of so many months from 1970.
func MonthsEndAfter(t int64, months int32) int64 {
	_, next, err := Calendar{Slide: datetime.Interval{Months: months}}.latestStart(t, nil)
	if err != nil { // it is beyond the last timestamp
		return datetime.EndTimestamp
	}
	return next
}
