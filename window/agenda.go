package window

import "github.com/tidwall/btree"

// An Agenda holds numbered items until the watermark reaches their time. The zero Agenda is empty.
type Agenda struct {
	byTime btree.Map[int64, *[]int32]
	// Items mostly come in runs with one time.
	recentTime int64
	recent     *[]int32
}

// Add holds items until time.
func (a *Agenda) Add(time int64, items ...int32) {
	if a.recent == nil || a.recentTime != time {
		list, found := a.byTime.Get(time)
		if !found {
			list = new([]int32)
			a.byTime.Set(time, list)
		}
		a.recentTime, a.recent = time, list
	}
	*a.recent = append(*a.recent, items...)
}

// Earliest returns the first time at which an item is due, or End.
func (a *Agenda) Earliest() int64 {
	if time, _, found := a.byTime.Min(); found {
		return time
	}
	return End
}

// TakeDue removes and returns the items of the earliest time, if the watermark has reached it.
func (a *Agenda) TakeDue(watermark int64) (time int64, items []int32) {
	time, list, found := a.byTime.Min()
	if !found || time > watermark {
		return 0, nil
	}
	a.byTime.Delete(time)
	a.recent = nil
	return time, *list
}
