package operator

import (
	"errors"
	"slices"

	"github.com/tidwall/btree"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/join"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// runRows is how many rows of small windows share one run, so that setting it up costs little for each.
const runRows = 4 * vector.BatchRows

// An eachWindow keeps the rows of each window until it closes, and then runs a snapshot's operator over them.
//
// A save records no ends. The watermark says which of the loaded windows had closed.
type eachWindow struct {
	*plan.EachWindow
	env   *kit.Env
	node  *plan.Node
	open  btree.Map[int64, *openWindow] // by bound
	rows  int
	spare [2][]*vector.Batch // from closed windows

	touched []*openWindow
}

type openWindow struct {
	inputs   [2]windowRows
	selected []int32 // of the batch that is being taken in
}

type windowRows struct {
	batches     []*vector.Batch
	rows, saved int
}

func (e *eachWindow) Push(input int, b *vector.Batch, _ exec.Emitter) error { return e.Load(input, b) }

func (e *eachWindow) Load(input int, b *vector.Batch) error {
	var w *openWindow
	bounds := b.Columns[e.Bound].Words
	for row, bound := range bounds {
		if row == 0 || bound != bounds[row-1] {
			w = e.windowAt(bound)
		}
		w.selected = kit.AppendCopies(w.selected, b, row)
	}
	bare := &vector.Batch{Columns: b.Columns, Len: b.Len}
	for _, w := range e.touched {
		e.keep(input, &w.inputs[input], bare, w.selected)
		w.selected = w.selected[:0]
	}
	e.touched = slices.Delete(e.touched, 0, len(e.touched))
	return nil
}

func (e *eachWindow) windowAt(bound int64) *openWindow {
	w, found := e.open.Get(bound)
	if !found {
		w = new(openWindow)
		e.open.Set(bound, w)
	}
	if len(w.selected) == 0 {
		e.touched = append(e.touched, w)
	}
	return w
}

// keep fills every batch but a window's last, so that a row's place follows from its number.
func (e *eachWindow) keep(input int, kept *windowRows, b *vector.Batch, rows []int32) {
	for e.rows += len(rows); len(rows) > 0; {
		if kept.rows%vector.BatchRows == 0 {
			if last := len(e.spare[input]) - 1; last >= 0 {
				kept.batches, e.spare[input] = append(kept.batches, e.spare[input][last]), slices.Delete(e.spare[input], last, last+1)
			} else if kept.rows > 0 { // growing each by doubling would leave more garbage than rows
				kept.batches = append(kept.batches, vector.NewBatchLike(kept.batches[len(kept.batches)-1]))
			} else {
				kept.batches = append(kept.batches, vector.NewBatch(b.Kinds()))
			}
		}
		n := min(len(rows), vector.BatchRows-kept.rows%vector.BatchRows)
		kept.batches[len(kept.batches)-1].Append(b, rows[:n])
		kept.rows, rows = kept.rows+n, rows[n:]
	}
}

// takeClosed removes some of the windows that have closed, and returns their rows together.
func (e *eachWindow) takeClosed(watermark int64) (closed [2]windowRows, found bool) {
	for closed[0].rows+closed[1].rows < runRows {
		bound, w, exists := e.open.Min()
		if !exists || bound+e.ToEnd > watermark {
			break
		}
		e.open.Delete(bound)
		for input, kept := range w.inputs {
			closed[input].batches = append(closed[input].batches, kept.batches...)
			closed[input].rows += kept.rows
			e.rows -= kept.rows
		}
		found = true
	}
	return closed, found
}

func (e *eachWindow) Advance(p exec.Progress, out exec.Emitter) error {
	for {
		closed, found := e.takeClosed(p.Watermark)
		if !found {
			return nil
		}
		if err := e.run(closed, out); err != nil && !errors.Is(err, exec.ErrSatisfied) {
			return err
		}
		e.recycle(closed)
	}
}

func (e *eachWindow) recycle(closed [2]windowRows) {
	const mostSpare = 128
	for input, kept := range closed {
		for _, b := range kept.batches {
			if len(e.spare[input]) < mostSpare {
				b.Reset()
				e.spare[input] = append(e.spare[input], b)
			}
		}
	}
}

// run ends the last input first, because that is the one that a join stores. So it had better be the smaller.
func (e *eachWindow) run(inputs [2]windowRows, out exec.Emitter) error {
	n := plan.Node{Op: e.Run.Op, From: e.node.From, Kinds: e.node.Kinds}
	if op, ok := n.Op.(*plan.Join); ok && inputs[leftInput].rows < inputs[rightInput].rows && join.CanMirror(op) {
		n.Op, n.From = join.Mirror(e.env, e.node, op), []plan.Edge{n.From[rightInput], n.From[leftInput]}
		slices.Reverse(inputs[:])
	}
	op, err := build(e.env, &n, 0)
	if err != nil {
		return err
	}
	p := exec.Progress{Watermark: window.Start}
	for input := range slices.Backward(n.From) {
		for _, b := range inputs[input].batches {
			if err := op.Push(input, b, out); err != nil {
				return err
			}
		}
		if p.EndedInputs |= 1 << input; input == 0 {
			p.Watermark, p.EpochEnd, p.Ended = window.End, true, true
		}
		if err := op.Advance(p, out); err != nil {
			return err
		}
	}
	return nil
}

func (e *eachWindow) Due() int64 {
	if bound, _, exists := e.open.Min(); exists {
		return bound + e.ToEnd
	}
	return window.End
}

// Deadline takes a window's bound for the time of its rows.
func (e *eachWindow) Deadline(horizon int64) (int64, error) {
	deadline := int64(window.Start)
	e.open.Descend(horizon, func(bound int64, _ *openWindow) bool {
		deadline = bound + e.ToEnd
		return false
	})
	return deadline, nil
}

func (e *eachWindow) StateRows() int { return e.rows }

func (e *eachWindow) Save(whole bool, write func(int, *vector.Batch) error) error {
	var unsaved vector.Batch
	for _, w := range e.open.Values() {
		for input := range w.inputs {
			kept := &w.inputs[input]
			if whole {
				kept.saved = 0
			}
			for ; kept.saved < kept.rows; kept.saved += unsaved.Len {
				b := kept.batches[kept.saved/vector.BatchRows]
				unsaved.Gather(b, vector.Identity(b.Len)[kept.saved%vector.BatchRows:])
				if err := write(input, &unsaved); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *eachWindow) Resume(watermark int64) error {
	for found := true; found; {
		_, found = e.takeClosed(watermark)
	}
	for _, w := range e.open.Values() {
		for input := range w.inputs {
			w.inputs[input].saved = w.inputs[input].rows
		}
	}
	return nil
}
