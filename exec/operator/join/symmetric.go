package join

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A symmetricJoin keeps the rows of both inputs until they are retracted, and pairs each change with the other input.
//
// Pairs are emitted at once. A row that appears alone (unmatched, or chosen by a semi join) is settled
// when the epoch ends, so a match that comes later in the same epoch retracts nothing.
type symmetricJoin struct {
	*joiner
	env     *kit.Env
	tallies [2]*matchTally // for the inputs whose rows may appear alone
	ledgers [2]saveLedger
	ended   uint64 // as Progress.EndedInputs

	counts  []int64
	flipped vector.Batch
}

// A matchTally has, for each stored row, the weight of its matches and the weight with which it was emitted alone.
type matchTally struct {
	matches, shown []int64
	touched        kit.IDSet // in this epoch
}

func (t *matchTally) count(id int32, weight int64) {
	before := t.matches[id]
	if t.matches[id] += weight; before == 0 || t.matches[id] == 0 {
		t.touched.Add(id)
	}
}

func newSymmetricJoin(env *kit.Env, base *joiner) *symmetricJoin {
	j := &symmetricJoin{joiner: base, env: env}
	j.forget(leftInput)
	j.forget(rightInput)
	return j
}

// forget gives an input empty state.
func (j *symmetricJoin) forget(input int) {
	// A semi or anti join asks only whether a right row is there, so repeats of one cost nothing.
	in, asSet := &j.inputs[input], input == rightInput && !j.givesPairs()
	in.rows = newChainedRows(in.kinds, asSet || j.Mode == plan.Retracting)
	in.rows.asSet, j.ledgers[input] = asSet, saveLedger{}
	if j.givesUnmatched(input) || input == leftInput && j.Kind == plan.Semi {
		j.tallies[input] = new(matchTally)
	}
}

func (j *symmetricJoin) Push(input int, b *vector.Batch, out exec.Emitter) error {
	b, err := j.matchable(input, j.pick(input, b), out)
	if err != nil {
		return err
	}
	emit := func(p *pairs) error { return j.emit(p, out) }
	if j.Kind == plan.Inner && j.ended&(1<<(1-input)) != 0 { // nothing will look for these rows
		return j.match(input, j.number(b, false), emit)
	}
	if !j.givesPairs() {
		emit = func(*pairs) error { return kit.Interruption(out) }
	}
	b = j.number(b, true)
	ids := j.store(input, b)
	j.noteChanges(input, ids)
	if rows := &j.inputs[input].rows; rows.asSet {
		b = j.onlyFlips(b, rows.flips)
	}
	return j.matchAndTally(input, b, ids, j.tallies[1-input], emit)
}

// store applies numbered changes to an input's rows, and returns their numbers.
func (j *symmetricJoin) store(input int, b *vector.Batch) []int32 {
	rows := &j.inputs[input].rows
	ids := rows.apply(b, j.keys.Len())
	if t := j.tallies[input]; t != nil {
		t.matches, t.shown = kit.Lengthened(t.matches, rows.len()), kit.Lengthened(t.shown, rows.len())
	}
	if l := &j.ledgers[input]; rows.netted && j.env.Durable {
		l.weights = kit.Lengthened(l.weights, rows.len())
	}
	return ids
}

func (j *symmetricJoin) noteChanges(input int, ids []int32) {
	if t := j.tallies[input]; t != nil {
		t.touched.Add(ids...)
	}
	if j.inputs[input].rows.netted && j.env.Durable {
		j.ledgers[input].changed.Add(ids...)
	}
}

// onlyFlips turns changes to a multiset into changes to a set.
func (j *symmetricJoin) onlyFlips(b *vector.Batch, flips []int64) *vector.Batch {
	j.selected = j.selected[:0]
	for row, flip := range flips {
		if flip != 0 {
			j.selected = append(j.selected, int32(row))
		}
	}
	j.flipped.Gather(&vector.Batch{Columns: b.Columns, Len: b.Len, Weights: flips}, j.selected)
	return &j.flipped
}

// matchAndTally matches changes to the stored rows ids, and brings up to date their tally and any other.
func (j *symmetricJoin) matchAndTally(input int, b *vector.Batch, ids []int32, other *matchTally, take func(*pairs) error) error {
	own, stored := j.tallies[input], &j.inputs[1-input].rows
	if own != nil {
		j.counts = kit.Lengthened(j.counts[:0], b.Len)
	}
	err := j.match(input, b, func(p *pairs) error {
		if own != nil {
			for i, row := range p.rows {
				j.counts[row] += stored.multiplicity(p.ids[i])
			}
		}
		if other != nil {
			for i, id := range p.ids {
				other.count(id, b.Weight(int(p.rows[i])))
			}
		}
		return take(p)
	})
	if own != nil {
		for row, id := range ids {
			own.matches[id] = j.counts[row]
		}
	}
	return err
}

func (j *symmetricJoin) Advance(p exec.Progress, out exec.Emitter) error {
	j.ended = p.EndedInputs
	if !p.EpochEnd {
		return nil
	}
	err := j.settle(func(p *pairs) error { return j.emit(p, out) })
	j.compact()
	return err
}

// settle passes on the changes to the rows that appear alone.
func (j *symmetricJoin) settle(take func(*pairs) error) error {
	for input, t := range j.tallies {
		if t == nil {
			continue
		}
		for ids := range slices.Chunk(t.touched.List, vector.BatchRows) {
			if err := take(j.revise(input, ids)); err != nil {
				return err
			}
		}
		t.touched.Clear()
	}
	return nil
}

func (j *symmetricJoin) revise(input int, ids []int32) *pairs {
	t, rows, changes := j.tallies[input], &j.inputs[input].rows, j.pairs.reset(1-input, nil)
	whenMatched := j.Kind == plan.Semi
	for _, id := range ids {
		due := rows.weight(id) * vector.BoolWord((t.matches[id] != 0) == whenMatched)
		if due != t.shown[id] {
			changes.ids, changes.weights = append(changes.ids, id), append(changes.weights, due-t.shown[id])
			t.shown[id] = due
		}
	}
	return changes
}
