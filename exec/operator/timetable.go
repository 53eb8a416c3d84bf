package operator

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/window"
)

// A timedRow is a stored row and its time.
type timedRow struct {
	time int64
	id   int32
}

// A timetable gives rows back in the order of their times. It is made for many distinct times that come nearly in
// order: what was added is sorted at once, and merged in from the end.
type timetable struct {
	sorted, added []timedRow
}

func (t *timetable) add(times []int64, ids []int32) {
	for row, id := range ids {
		t.added = append(t.added, timedRow{times[row], id})
	}
}

func (t *timetable) all() []timedRow {
	slices.SortFunc(t.added, func(a, b timedRow) int { return cmp.Compare(a.time, b.time) })
	old := len(t.sorted)
	t.sorted = append(t.sorted, t.added...)
	for added := len(t.added); added > 0 && old > 0; {
		if place := &t.sorted[old+added-1]; t.sorted[old-1].time > t.added[added-1].time {
			*place, old = t.sorted[old-1], old-1
		} else {
			*place, added = t.added[added-1], added-1
		}
		if old == 0 {
			copy(t.sorted, t.added[:added])
		}
	}
	t.added = t.added[:0]
	return t.sorted
}

// takePassed removes and returns the rows whose time plus delay the watermark has passed.
func (t *timetable) takePassed(watermark, delay int64) []timedRow {
	if watermark == window.Start {
		return nil
	}
	rows, n := t.all(), 0
	for n < len(rows) && (watermark == window.End || shifted(rows[n].time, delay) < watermark) {
		n++
	}
	t.sorted = rows[n:]
	return rows[:n]
}

// deadline returns the watermark that would pass, as for takePassed, every open row from no later than horizon.
func (t *timetable) deadline(horizon, delay int64, open func(id int32) bool) int64 {
	for _, row := range slices.Backward(t.all()) {
		if row.time <= horizon && open(row.id) {
			return shifted(row.time, delay+1)
		}
	}
	return window.Start
}

// shifted adds to a time, and stops at the ends of time.
func shifted(time, by int64) int64 {
	switch sum := time + by; {
	case by > 0 && sum < time:
		return window.End
	case by < 0 && sum > time:
		return window.Start
	default:
		return sum
	}
}
