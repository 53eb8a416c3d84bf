package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A timeline puts the rows of each partition in time order, for an operator that works through them as the
// watermark passes and lets go of the earliest. S is what that operator knows of a partition.
//
// A row that the watermark has passed is sealed: no other can come before it, or tie with it.
type timeline[S any] struct {
	plan.TimeOrder
	order ranked.Order
	notes laneNotes
	// head is how many of a partition's first rows are never let go. If lasting, a partition with no rows is kept too.
	head    int
	lasting bool

	rows     *vector.Batch // in the order of arrival
	gone     vector.Bitmap
	live     int     // rows in lanes
	arrivals []int32 // the lane of each of the last rows, which are not in it yet
	newest   int32   // the first row that the last advance put in a lane

	table    *keytable.Table
	lanes    []lane[S] // by number in the table
	occupied int

	passed int64 // rows before this time are sealed
	agenda window.Agenda
	due    kit.IDSet

	savedRows int // how many of the rows an earlier save has seen
	durable   bool
	unsaved   kit.IDSet

	numbers, ids []int32
}

// A lane is one partition.
type lane[S any] struct {
	ids      []int32 // its rows, in order
	ordered  int32   // how many of them there were before the arrivals
	saved    bool    // some save has it
	occupied bool
	alarm    int64 // when the agenda next makes it due
	state    S
}

const noAlarm = window.End

func newTimeline[S any](env *kit.Env, op plan.TimeOrder, input []vector.Kind, notes laneNotes) timeline[S] {
	return timeline[S]{
		TimeOrder: op, order: ranked.NewOrder(input, op.Partition, op.Keys), notes: notes, durable: env.Durable,
		rows: vector.NewBatch(input), table: keytable.New(input[:op.Partition]), passed: window.Start,
	}
}

func (t *timeline[S]) time(id int32) int64 { return t.rows.Columns[t.Keys[0].Column].Words[id] }

// isNew reports whether a row came with the last advance.
func (t *timeline[S]) isNew(id int32) bool { return id >= t.newest }

// before counts the rows of ids that are earlier than time.
func (t *timeline[S]) before(ids []int32, time int64) int {
	if time == window.End {
		return len(ids)
	}
	n, _ := slices.BinarySearchFunc(ids, time, func(id int32, time int64) int {
		return 1 - 2*int(vector.BoolWord(t.time(id) < time))
	})
	return n
}

// add keeps a copy of each row for each of its weight.
func (t *timeline[S]) add(b *vector.Batch) {
	t.ids = t.ids[:0]
	for row, number := range t.find(b) {
		for range b.Weight(row) {
			t.ids, t.arrivals = append(t.ids, int32(row)), append(t.arrivals, number)
		}
	}
	t.rows.Append(&vector.Batch{Columns: b.Columns, Len: b.Len}, t.ids)
}

// find returns the lane of each row, and opens those that are new.
func (t *timeline[S]) find(b *vector.Batch) []int32 {
	t.numbers = t.table.Insert(b.Columns[:t.Partition], b.Len, t.numbers)
	for len(t.lanes) < t.table.Len() {
		t.lanes = append(t.lanes, lane[S]{alarm: noAlarm})
	}
	return t.numbers
}

// advance returns the lanes that have new rows or whose alarm has come. Each must then be given to release.
func (t *timeline[S]) advance(watermark int64) []int32 {
	t.due.Clear()
	t.compact()
	t.place()
	if t.passed = watermark; watermark != window.Start && watermark != window.End {
		t.passed -= t.Delay
	}
	for time, numbers := t.agenda.TakeDue(t.passed); numbers != nil; time, numbers = t.agenda.TakeDue(t.passed) {
		for _, number := range numbers {
			if l := &t.lanes[number]; l.alarm == time {
				l.alarm = noAlarm
				t.due.Add(number)
			}
		}
	}
	for number := 0; watermark == window.End && number < len(t.lanes); number++ {
		if len(t.lanes[number].ids) > 0 {
			t.due.Add(int32(number))
		}
	}
	return t.due.List
}

func (t *timeline[S]) Due() int64 { return window.Shifted(t.agenda.Earliest(), t.Delay) }

// place puts the arrivals in their lanes, and makes those due.
func (t *timeline[S]) place() {
	t.newest, t.live = int32(t.rows.Len-len(t.arrivals)), t.live+len(t.arrivals)
	t.due.Add(t.arrivals...)
	for _, number := range t.due.List {
		t.lanes[number].ordered = int32(len(t.lanes[number].ids))
	}
	t.ids = t.ids[:0]
	for id := t.newest; int(id) < t.rows.Len; id++ {
		t.ids = append(t.ids, id)
	}
	t.order.Sort(t.rows.Columns, t.ids)
	for _, id := range t.ids {
		l := &t.lanes[t.arrivals[id-t.newest]]
		l.ids = append(l.ids, id)
	}
	t.arrivals = t.arrivals[:0]
	for _, number := range t.due.List {
		t.merge(t.lanes[number].ids, int(t.lanes[number].ordered))
	}
}

// merge orders ids, which are in order before middle and from there on. It reads only as far back as it must.
func (t *timeline[S]) merge(ids []int32, middle int) {
	added, columns := append(t.ids[:0], ids[middle:]...), t.rows.Columns
	for t.ids = added; len(added) > 0 && middle > 0; {
		last := len(added) - 1
		if t.order.Compare(columns, int(ids[middle-1]), columns, int(added[last])) > 0 {
			ids[middle+last], middle = ids[middle-1], middle-1
		} else {
			ids[middle+last], added = added[last], added[:last]
		}
	}
	copy(ids, added)
}

// release lets go of a lane's rows from the head to before end, and returns how many those were. The lane is due
// again when its next row is sealed, or when time has passed as far as wake.
func (t *timeline[S]) release(number int32, end int, wake int64) (freed int) {
	l := &t.lanes[number]
	if freed = max(end-t.head, 0); freed > 0 {
		for _, id := range l.ids[t.head:end] {
			t.gone.Add(int(id))
		}
		l.ids, t.live = slices.Delete(l.ids, t.head, end), t.live-freed
	}
	if occupied := t.lasting || len(l.ids) > 0; occupied != l.occupied {
		l.occupied, t.occupied = occupied, t.occupied+2*int(vector.BoolWord(occupied))-1
	}
	if t.durable {
		t.unsaved.Add(number)
	}
	if wake <= t.passed {
		wake = noAlarm
	}
	if sealed := t.before(l.ids, t.passed); sealed < len(l.ids) {
		wake = min(wake, t.time(l.ids[sealed])+1)
	}
	if wake < l.alarm {
		l.alarm = wake
		t.agenda.Add(wake, number)
	}
	return freed
}

// compact forgets rows and lanes that have gone, once there are enough to repay visiting the others.
func (t *timeline[S]) compact() {
	if kept := t.live + len(t.arrivals); t.rows.Len-kept <= kept+t.occupied+vector.BatchRows {
		return
	}
	places, savedRows := make([]int32, t.rows.Len), 0
	t.ids = t.ids[:0]
	for id := range places {
		if !t.gone.Has(id) {
			places[id], t.ids = int32(len(t.ids)), append(t.ids, int32(id))
			savedRows += int(vector.BoolWord(id < t.savedRows))
		}
	}
	rows := vector.NewBatch(t.rows.Kinds())
	rows.Append(t.rows, t.ids)
	t.rows, t.savedRows, t.gone = rows, savedRows, t.gone[:0]
	for number := range t.lanes {
		l := &t.lanes[number]
		if cap(l.ids) > 4*len(l.ids)+8 {
			l.ids = append([]int32(nil), l.ids...)
		}
		for i, id := range l.ids {
			l.ids[i] = places[id]
		}
	}
	if len(t.lanes) > 2*t.occupied && !t.lasting {
		t.dropEmptyLanes()
	}
}

func (t *timeline[S]) dropEmptyLanes() {
	var awaited kit.IDSet
	awaited.Add(t.arrivals...)
	var kept []int32
	var lanes []lane[S]
	places := make([]int32, len(t.lanes))
	t.agenda = window.Agenda{}
	for number, l := range t.lanes {
		// A lane that a save has must stay until the next has said that it is empty.
		if !l.occupied && !awaited.Members.Has(number) && (!l.saved || !t.unsaved.Members.Has(number)) {
			continue
		}
		places[number], kept, lanes = int32(len(kept)), append(kept, int32(number)), append(lanes, l)
		if l.alarm != noAlarm {
			t.agenda.Add(l.alarm, places[number])
		}
	}
	for i, number := range t.arrivals {
		t.arrivals[i] = places[number]
	}
	t.table.Retain(kept)
	t.lanes, t.unsaved = lanes, kit.Renumbered(t.unsaved.Members, kept)
}

// deadline returns the watermark that seals the greatest of the times that last gives for the rows of each lane
// from no later than horizon. last may give window.Start.
func (t *timeline[S]) deadline(horizon int64, last func(l *lane[S], rows int) int64) int64 {
	latest := int64(window.Start)
	for number := range t.lanes {
		l := &t.lanes[number]
		if rows := t.before(l.ids, min(horizon, window.End-1)+1); rows > 0 {
			latest = max(latest, last(l, rows))
		}
	}
	if latest == window.Start {
		return latest
	}
	return latest + 1 + t.Delay
}
