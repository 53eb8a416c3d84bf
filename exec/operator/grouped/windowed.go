package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// earliest is the aggregate that gives the first time in a group of a window operator.
const earliest = 0

// windowed is what the window operators share: groups that wait on an agenda for the watermark to free them.
//
// A save records no ends. The watermark says which of the loaded groups had closed.
type windowed struct {
	groups    *groups
	keys      int // not counting those that the window adds
	agenda    window.Agenda
	watermark int64

	closed      vector.Bitmap
	closedCount int
	durable     bool
	unsaved     kit.IDSet

	finisher finisher
	result   *vector.Batch
}

func newWindowed(env *kit.Env, op plan.Groups, keys, output []vector.Kind, hidden int) windowed {
	return windowed{
		groups: newGroups(keys, op.Aggregates), keys: op.Keys, watermark: window.Start, durable: env.Durable,
		finisher: finisher{env: env, first: hidden}, result: vector.NewBatch(output),
	}
}

// absorb combines partial groups, and puts those that are new on the agenda at their first added key.
func (w *windowed) absorb(b *vector.Batch) {
	known := w.groups.len()
	ids := w.groups.find(b.Columns, b.Len)
	w.groups.combine(ids, b)
	w.changed(ids)
	for id, time := range w.groups.key(w.keys).Words[known:] {
		w.agenda.Add(time, int32(known+id))
	}
}

func (w *windowed) changed(ids []int32) {
	if w.durable {
		w.unsaved.Add(ids...)
	}
}

func (w *windowed) close(id int32) {
	w.closed.Add(int(id))
	w.closedCount++
}

// open returns those of ids that have not closed.
func (w *windowed) open(ids []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return w.closed.Has(int(id)) })
}

func (w *windowed) allOpen() []int32 { return w.open(vector.Identity(w.groups.len())) }

// compact drops the closed groups, and puts the others on a new agenda at the time that due gives them.
func (w *windowed) compact(due func(id int32) int64) {
	kept := w.allOpen()
	w.groups.retain(kept)
	w.unsaved = kit.Renumbered(w.unsaved.Members, kept)
	w.closed, w.closedCount, w.agenda = nil, 0, window.Agenda{}
	for id := range int32(len(kept)) {
		w.agenda.Add(due(id), id)
	}
}

// appendResults adds a row to the result for each of g's given groups. bounds gives the window of the i-th.
func (w *windowed) appendResults(g *groups, ids []int32, weight int64, bounds func(i int) (start, end int64)) error {
	ids, err := w.finisher.finish(g, ids, weight)
	if err != nil {
		return err
	}
	for i := range w.keys {
		w.result.Columns[i].Append(g.key(i), ids)
	}
	for _, i := range w.finisher.kept {
		start, end := bounds(int(i))
		kit.AppendWindow(w.result.Columns[w.keys:], start, end)
	}
	for i, column := range w.finisher.columns {
		w.result.Columns[w.keys+3+i].Append(column, vector.Identity(len(ids)))
	}
	w.result.Len += len(ids)
	return nil
}

// times returns the values of an aggregate that gives a time, reusing the memory of into.
func (w *windowed) times(aggregate int, ids []int32, into *vector.Vector) ([]int64, error) {
	err := w.groups.result(aggregate, ids, into)
	return into.Words, err
}

// openBefore returns the open groups that hold a row from no later than horizon.
func (w *windowed) openBefore(horizon int64) ([]int32, error) {
	ids := w.allOpen()
	firsts, err := w.times(earliest, ids, new(vector.Vector))
	var chosen []int32
	for i, first := range firsts {
		if first <= horizon {
			chosen = append(chosen, ids[i])
		}
	}
	return chosen, err
}

func (w *windowed) StateRows() int { return w.groups.len() - w.closedCount }

func (w *windowed) Save(whole bool, write func(int, *vector.Batch) error) error {
	ids := w.unsaved.List
	if whole {
		ids = vector.Identity(w.groups.len())
	}
	ids = w.open(ids)
	w.unsaved.Clear()
	return w.groups.exportAll(ids, func(b *vector.Batch) error { return write(0, b) })
}

func (w *windowed) Load(_ int, b *vector.Batch) error {
	w.groups.replace(b)
	return nil
}
