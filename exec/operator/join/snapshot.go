package join

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A snapshotJoin stores its right input. Left rows wait until that has ended, and then pass through in their order.
type snapshotJoin struct {
	*joiner
	built   bool
	waiting kit.Backlog

	matched vector.Bitmap // stored rows for a right or full join; rows of the present batch for a semi or anti join
	padded  pairs
}

func newSnapshotJoin(j *joiner) *snapshotJoin {
	j.inputs[rightInput].rows = newChainedRows(j.inputs[rightInput].kinds, false)
	return &snapshotJoin{joiner: j}
}

func (j *snapshotJoin) Push(input int, b *vector.Batch, out exec.Emitter) error {
	b = j.pick(input, b)
	switch {
	case input == rightInput:
		return j.build(b, out)
	case j.built:
		return j.probe(b, out)
	}
	j.waiting.Add(b)
	return nil
}

func (j *snapshotJoin) build(b *vector.Batch, out exec.Emitter) error {
	b, err := j.matchable(rightInput, b, out)
	if err == nil {
		b = j.number(b, true)
		j.inputs[rightInput].rows.apply(b, j.keys.Len())
	}
	return err
}

func (j *snapshotJoin) Advance(p exec.Progress, out exec.Emitter) error {
	j.built = p.EndedInputs&(1<<rightInput) != 0
	leftIsOver := p.EndedInputs&(1<<leftInput) != 0 && j.waiting.Empty()
	if leftIsOver && !j.givesUnmatched(rightInput) || j.built && j.rejectsEveryRow() {
		return exec.ErrSatisfied
	}
	if !j.built {
		return nil
	}
	for i, b := range j.waiting {
		if err := j.probe(b, out); err != nil {
			return err
		}
		j.waiting[i] = nil
	}
	j.waiting = nil
	if p.Ended && j.givesUnmatched(rightInput) {
		return j.emitUnmatchedRight(out)
	}
	return nil
}

// rejectsEveryRow says whether the right input alone rules out any more output.
func (j *snapshotJoin) rejectsEveryRow() bool {
	if j.inputs[rightInput].rows.live == 0 {
		return !j.givesUnmatched(leftInput)
	}
	return j.Kind == plan.Anti && len(j.NullsMatch) == 0 && j.condition == nil
}

// probe need not look for NULL keys: those that match nothing were not stored.
func (j *snapshotJoin) probe(b *vector.Batch, out exec.Emitter) error {
	b = j.number(b, false)
	switch {
	case !j.givesPairs():
		return j.choose(b, out)
	case j.givesUnmatched(leftInput):
		return j.probeAndPad(b, out)
	}
	return j.match(leftInput, b, func(p *pairs) error {
		j.noteMatches(p)
		return j.emit(p, out)
	})
}

func (j *snapshotJoin) noteMatches(p *pairs) {
	if j.givesUnmatched(rightInput) {
		for _, id := range p.ids {
			j.matched.Add(int(id))
		}
	}
}

// probeAndPad puts the rows that have no match in their places among the pairs.
func (j *snapshotJoin) probeAndPad(b *vector.Batch, out exec.Emitter) error {
	padded, unseen := j.padded.reset(leftInput, b), int32(0)
	padUpTo := func(end int32) {
		for ; unseen < end; unseen++ {
			padded.add(unseen, noRow)
		}
	}
	err := j.match(leftInput, b, func(p *pairs) error {
		j.noteMatches(p)
		if p.len() == 0 || padded.len() >= vector.BatchRows {
			if err := j.emit(padded, out); err != nil {
				return err
			}
			padded.clear()
		}
		for i, row := range p.rows {
			padUpTo(row)
			padded.add(row, p.ids[i])
			unseen = row + 1
		}
		return nil
	})
	if err != nil {
		return err
	}
	padUpTo(int32(b.Len))
	return j.emit(padded, out)
}

// choose emits the rows that have a match or, for an anti join, those that have none.
func (j *snapshotJoin) choose(b *vector.Batch, out exec.Emitter) error {
	err := j.findFirstMatches(b, 2, out)
	if err != nil { // it does not count if it came after a row's first match
		err = j.findFirstMatches(b, 1, out)
	}
	if err != nil {
		return err
	}
	chosen, wanted := j.pairs.reset(leftInput, b), j.Kind == plan.Semi
	for row := range b.Len {
		if j.matched.Has(row) == wanted {
			chosen.rows = append(chosen.rows, int32(row))
		}
	}
	return j.emit(chosen, out)
}

// findFirstMatches tries one candidate of each row, then growth times as many of those that have no match yet, and so on.
func (j *snapshotJoin) findFirstMatches(b *vector.Batch, growth int, out exec.Emitter) error {
	j.matched = j.matched[:0]
	j.seek(leftInput, b)
	for quota := 1; len(j.cursors) > 0; quota = min(quota*growth, vector.BatchRows) {
		err := j.sweep(quota, func(p *pairs) error {
			for _, row := range p.rows {
				j.matched.Add(int(row))
			}
			return kit.Interruption(out)
		})
		if err != nil {
			return err
		}
		j.cursors = slices.DeleteFunc(j.cursors, func(c chainCursor) bool { return j.matched.Has(int(c.row)) })
	}
	return nil
}

func (j *snapshotJoin) emitUnmatchedRight(out exec.Emitter) error {
	for ids := range vector.Ranges(j.inputs[rightInput].rows.len()) {
		unmatched := j.pairs.reset(leftInput, nil)
		for _, id := range ids {
			if !j.matched.Has(int(id)) {
				unmatched.ids = append(unmatched.ids, id)
			}
		}
		if err := j.emit(unmatched, out); err != nil {
			return err
		}
	}
	return nil
}

// CanDrain is false once a right or full join has begun to note which rows have matched.
func (j *snapshotJoin) CanDrain() bool {
	return !j.built || j.Kind != plan.Right && j.Kind != plan.Full
}

func (j *snapshotJoin) Drain(write func(input int, b *vector.Batch) error) error {
	reader := joinReader{in: &j.inputs[rightInput], keys: j.keys}
	for ids := range vector.Ranges(reader.in.rows.len()) {
		reader.choose(ids, func(int32) (int64, bool) { return 1, true })
		if err := write(rightInput, reader.in.unpick(reader.picked())); err != nil {
			return err
		}
	}
	for _, b := range j.waiting {
		if err := write(leftInput, j.inputs[leftInput].unpick(b)); err != nil {
			return err
		}
	}
	return nil
}

// unpick turns picked rows back into the input's, with NULL in the columns that the join does not read.
func (in *joinInput) unpick(picked *vector.Batch) *vector.Batch {
	b := picked.With(make([]*vector.Vector, len(in.source)))
	for place, column := range in.columns {
		b.Columns[column] = picked.Columns[place]
	}
	for column, kind := range in.source {
		if b.Columns[column] == nil {
			b.Columns[column] = vector.New(kind)
			for range b.Len {
				b.Columns[column].AppendNull()
			}
		}
	}
	return &b
}
