package join

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A timedJoin is what the joins that follow the watermark share: rows that are held until it frees them.
//
// A save records no ends. Resume finds the rows that had been freed by passing the watermark again, in silence.
type timedJoin struct {
	*joiner
	env   *kit.Env
	index timeIndex
	held  [2]heldRows

	onTime vector.Batch
	ids    []int32
}

// A timeIndex is what a kind of timed join knows about its held rows.
type timeIndex interface {
	clear()
	add(input int, keys, times []int64, ids []int32)
	// pass gives what the watermark makes final, and frees the rows that are of no more use.
	pass(watermark int64, out exec.Emitter) error
}

type heldRows struct {
	freed, matched vector.Bitmap
	// witnesses have settled a saved row. The next save has them even if they are freed, so that Resume settles it too.
	witnesses kit.IDSet
	live      int
	saved     int // rows with lower numbers are in earlier saves, or need not be
}

func newTimedJoin(env *kit.Env, n *plan.Node, op *plan.Join, times [2]int, index timeIndex) (*timedJoin, error) {
	base, err := newJoiner(env, n, op, times[:]...)
	if err != nil {
		return nil, err
	}
	j := &timedJoin{joiner: base, env: env, index: index}
	j.forget()
	return j, nil
}

func (j *timedJoin) forget() {
	j.keys, j.held = keytable.New(j.keys.Keys.Kinds()), [2]heldRows{}
	for input := range j.inputs {
		j.inputs[input].rows = newChainedRows(j.inputs[input].kinds, false)
	}
	j.index.clear()
}

// timesOf returns the times of numbered rows.
func (j *timedJoin) timesOf(input int, b *vector.Batch) []int64 {
	return b.Columns[j.inputs[input].time].Words
}

// admit holds the rows of b that are on time and could match, and returns them numbered.
func (j *timedJoin) admit(input int, b *vector.Batch, out exec.Emitter) (*vector.Batch, []int32, error) {
	picked := j.pick(input, b)
	if j.Mode != plan.Once && len(b.Met)+len(b.Weights) > 0 {
		times := picked.Columns[len(j.NullsMatch)+j.inputs[input].time]
		j.selected = j.selected[:0]
		for row, time := range times.Words {
			if len(b.Met) > 0 && time < b.Met[row] && !times.IsNull(row) {
				j.env.LateRows.Add(b.Weight(row))
			} else {
				j.selected = kit.AppendCopies(j.selected, b, row)
			}
		}
		picked.Weights = nil
		j.onTime.Gather(picked, j.selected)
		picked = &j.onTime
	}
	picked, err := j.matchable(input, picked, out)
	if err != nil {
		return nil, nil, err
	}
	b, ids := j.hold(input, picked)
	return b, ids, nil
}

func (j *timedJoin) hold(input int, picked *vector.Batch) (*vector.Batch, []int32) {
	b := j.number(picked, true)
	j.ids = j.inputs[input].rows.add(b, j.ids)
	j.held[input].live += b.Len
	j.index.add(input, keyNumbers(b), j.timesOf(input, b), j.ids)
	return b, j.ids
}

func (j *timedJoin) free(input int, id int32) {
	j.held[input].freed.Add(int(id))
	j.held[input].live--
}

func (h *heldRows) isNeeded(id int32) (weight int64, needed bool) {
	return 1, !h.freed.Has(int(id)) || h.witnesses.Members.Has(int(id))
}

func (j *timedJoin) Advance(p exec.Progress, out exec.Emitter) error {
	if err := j.index.pass(p.Watermark, out); err != nil || p.Ended {
		return err
	}
	return j.compact(p.Watermark)
}

// compact stores the needed rows afresh, once the others are so many that it repays its cost.
func (j *timedJoin) compact(watermark int64) error {
	stored := j.inputs[leftInput].rows.len() + j.inputs[rightInput].rows.len()
	if stored <= 3*(j.StateRows()+len(j.held[rightInput].witnesses.List))+vector.BatchRows {
		return nil
	}
	inputs, keys, held := j.inputs, j.keys, j.held
	j.forget()
	for input := range inputs {
		reader, was, now := joinReader{in: &inputs[input], keys: keys}, &held[input], &j.held[input]
		for chunk := range vector.Ranges(reader.in.rows.len()) {
			if reader.choose(chunk, was.isNeeded) {
				_, ids := j.hold(input, reader.picked())
				now.inherit(was, reader.ids, ids)
			}
		}
	}
	return j.index.pass(watermark, silence{})
}

// inherit takes what was known of some rows under their old numbers.
func (h *heldRows) inherit(was *heldRows, old, ids []int32) {
	for i, id := range ids {
		if was.matched.Has(int(old[i])) {
			h.matched.Add(int(id))
		}
		if was.witnesses.Members.Has(int(old[i])) {
			h.witnesses.Add(id)
		}
		if int(old[i]) < was.saved {
			h.saved++
		}
	}
}

// silence takes output that has been given before.
type silence struct{}

func (silence) Emit(*vector.Batch) error { return nil }

func (j *timedJoin) StateRows() int { return j.held[leftInput].live + j.held[rightInput].live }

func (j *timedJoin) Save(whole bool, write func(int, *vector.Batch) error) error {
	for input := range j.inputs {
		reader, held := joinReader{in: &j.inputs[input], keys: j.keys}, &j.held[input]
		if whole {
			held.witnesses.Clear()
		}
		ledger := saveLedger{rows: held.saved}
		for ids := range ledger.unsaved(&reader.in.rows, whole) {
			if !reader.choose(ids, held.isNeeded) {
				continue
			}
			if err := write(input, reader.picked()); err != nil {
				return err
			}
		}
	}
	j.markSaved()
	return nil
}

func (j *timedJoin) markSaved() {
	for input := range j.held {
		j.held[input].saved, j.held[input].witnesses = j.inputs[input].rows.len(), kit.IDSet{}
	}
}

func (j *timedJoin) Load(input int, b *vector.Batch) error {
	j.hold(input, b)
	return nil
}

func (j *timedJoin) Resume(watermark int64) error {
	err := j.index.pass(watermark, silence{})
	j.markSaved()
	return err
}
