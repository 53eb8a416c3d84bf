// Package window is the arithmetic of event time: which windows a row is in, and when they close.
//
// Times are microseconds, as in package datetime. A row that is in several hopping windows is still
// aggregated once, into a pane: the rows that share their first and last window. With size 10 and
// slide 5, a row at 7 is in the pane (10, 15), which feeds the windows that end at 10 and at 15.
// A late row's pane starts at the first window that its watermark had not closed.
//
// This package does no I/O, reads no clock and knows no SQL.
package window

import (
	"math"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Watermarks with a meaning of their own.
const (
	Start = math.MinInt64 // nothing has been seen
	End   = math.MaxInt64 // nothing more will come
)

// Before returns a watermark held back by a length of time. Start and End stay as they are.
func Before(watermark, length int64) int64 {
	if watermark == Start || watermark == End {
		return watermark
	}
	return watermark - length
}

// Shifted adds to a time, and stops at the ends of time.
func Shifted(time, by int64) int64 {
	switch sum := time + by; {
	case by > 0 && sum < time:
		return End
	case by < 0 && sum > time:
		return Start
	default:
		return sum
	}
}

// MaxLength bounds a size, slide, gap or delay, so that sums of a few of them cannot overflow. It is some 9,000 years.
const MaxLength = 1 << 58

// A Hop is windows of one Size that start every Slide. It tumbles if they are equal.
type Hop struct {
	Size, Slide int64
	// Phase is the end of any one of the windows, modulo Slide.
	Phase int64
	// Cumulate has a window start every Size, and grow by Slide. Phase is then modulo Size.
	Cumulate bool `json:",omitempty"`
}

// ErrBound refuses a row whose window would not start or end at a timestamp.
var ErrBound = sqlerr.New(pgerrcode.DatetimeFieldOverflow, "window bound is out of range for a timestamp")

// NewCumulate returns growing windows of which one starts offset after 1970-01-01.
func NewCumulate(size, step, offset int64) Hop {
	return Hop{Size: size, Slide: step, Phase: modulo(datetime.UnixEpoch+offset, size), Cumulate: true}
}

// StartOf returns the start of the window with the given end.
func (h Hop) StartOf(end int64) int64 {
	if h.Cumulate {
		return end - 1 - modulo(end-1-h.Phase, h.Size)
	}
	return end - h.Size
}

// NewHop returns windows of which one starts offset after 1970-01-01.
func NewHop(size, slide, offset int64) Hop {
	return Hop{Size: size, Slide: slide, Phase: modulo(datetime.UnixEpoch+offset+size, slide)}
}

// EndAfter returns the first window end that is later than t.
func (h Hop) EndAfter(t int64) int64 {
	if h.Cumulate {
		start := h.StartOf(t + 1)
		return start + min(((t-start)/h.Slide+1)*h.Slide, h.Size)
	}
	return t - modulo(t-h.Phase, h.Slide) + h.Slide
}

// Pane returns the ends of the first and last window that hold t. If none does, first > last.
// ok is false if a bound of theirs is not a timestamp.
func (h Hop) Pane(t int64) (first, last int64, ok bool) {
	if t < datetime.MinTimestamp || t >= datetime.EndTimestamp {
		return 0, 0, false
	}
	if h.Cumulate {
		start := h.StartOf(t + 1)
		return h.EndAfter(t), start + h.Size, start >= datetime.MinTimestamp && start < datetime.EndTimestamp-h.Size
	}
	// Starts come first, because near the end of time an end may not fit in a word.
	lastStart := t - modulo(modulo(t, h.Slide)+h.Size-h.Phase, h.Slide)
	if t-lastStart >= h.Size {
		return 1, 0, true
	}
	firstStart := lastStart - (h.Size-1-(t-lastStart))/h.Slide*h.Slide
	ok = firstStart >= datetime.MinTimestamp && lastStart < datetime.EndTimestamp-h.Size
	return firstStart + h.Size, lastStart + h.Size, ok
}

// PaneTimes returns the half-open range of the times that have the given pane.
func (h Hop) PaneTimes(first, last int64) (from, to int64) {
	if start := last - h.Size; h.Cumulate {
		return start + (first-1-start)/h.Slide*h.Slide, first
	}
	return max(first-h.Slide, last-h.Size), min(first, last-h.Size+h.Slide)
}

func modulo(n, divisor int64) int64 {
	remainder := n % divisor
	if remainder < 0 {
		return remainder + divisor
	}
	return remainder
}
