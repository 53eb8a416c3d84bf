package join

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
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
	sorted []timedRow

	times       vector.Vector // of the rows that were added since
	ids, places []int32
}

var byTime = vector.NewOrder([]vector.SortKey{{}}, []vector.Kind{vector.Int8})

func (t *timetable) add(times []int64, ids []int32) {
	t.times.Kind, t.times.Words, t.ids = vector.Int8, append(t.times.Words, times...), append(t.ids, ids...)
}

func (t *timetable) all() []timedRow {
	t.places = append(t.places[:0], vector.Identity(len(t.ids))...)
	byTime.Sort([]*vector.Vector{&t.times}, t.places)
	old := len(t.sorted)
	t.sorted = slices.Grow(t.sorted, len(t.ids))[:old+len(t.ids)]
	for before, place := range slices.Backward(t.places) {
		row := timedRow{t.times.Words[place], t.ids[place]}
		for ; old > 0 && t.sorted[old-1].time > row.time; old-- {
			t.sorted[old+before] = t.sorted[old-1]
		}
		t.sorted[old+before] = row
	}
	t.times.Reset()
	t.ids = t.ids[:0]
	return t.sorted
}

// takePassed removes and returns the rows whose time plus delay the watermark has passed.
func (t *timetable) takePassed(watermark, delay int64) []timedRow {
	if watermark == window.Start {
		return nil
	}
	rows, n := t.all(), 0
	for n < len(rows) && (watermark == window.End || window.Shifted(rows[n].time, delay) < watermark) {
		n++
	}
	t.sorted = rows[n:]
	return rows[:n]
}

// deadline returns the watermark that would pass, as for takePassed, every open row from no later than horizon.
func (t *timetable) deadline(horizon, delay int64, open func(id int32) bool) int64 {
	for _, row := range slices.Backward(t.all()) {
		if row.time <= horizon && open(row.id) {
			return window.Shifted(row.time, delay+1)
		}
	}
	return window.Start
}

// due returns the watermark that would pass, as for takePassed, the first row.
func (t *timetable) due(delay int64) int64 {
	if rows := t.all(); len(rows) > 0 {
		return window.Shifted(rows[0].time, delay+1)
	}
	return window.End
}
