package join

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// An intervalJoin keeps each key's rows in the order of time, so a row is tried only with those within its bounds.
type intervalJoin struct {
	*timedJoin
	// reach is how much later than a row of each input its match may be.
	reach [2]int64
	sides [2]intervalSide

	alone pairs
}

type intervalSide struct {
	times []int64   // by row
	byKey [][]int32 // freed rows stay in it until they are compacted: they are out of reach of any row on time
	// undecided has the rows that a match may yet come for, if those with none are in the result.
	undecided, kept timetable
}

// NewInterval returns the operator of a time-bounded join.
func NewInterval(env *kit.Env, n *plan.Node, op *plan.IntervalJoin) (_ exec.Operator, err error) {
	j := &intervalJoin{reach: [2]int64{op.Upper, -op.Lower}}
	j.timedJoin, err = newTimedJoin(env, n, &op.Join, op.Times, j)
	return j, err
}

func (j *intervalJoin) clear() { j.sides = [2]intervalSide{} }

func (j *intervalJoin) add(input int, keys, times []int64, ids []int32) {
	s := &j.sides[input]
	s.times, s.byKey = append(s.times, times...), kit.Lengthened(s.byKey, j.keys.Len())
	for row, key := range keys {
		rows := s.byKey[key]
		if last := len(rows) - 1; last < 0 || s.times[rows[last]] <= times[row] {
			s.byKey[key] = append(rows, ids[row])
		} else {
			s.byKey[key] = slices.Insert(rows, s.before(rows, times[row]+1), ids[row])
		}
	}
	if s.kept.add(times, ids); j.givesUnmatched(input) {
		s.undecided.add(times, ids)
	}
}

// before counts those of a key's rows that are earlier than time.
func (s *intervalSide) before(rows []int32, time int64) int {
	low, high := 0, len(rows)
	for low < high { // by hand, to spare a call for each step
		if middle := (low + high) / 2; s.times[rows[middle]] < time {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (j *intervalJoin) Push(input int, b *vector.Batch, out exec.Emitter) error {
	b, ids, err := j.admit(input, b, out)
	if err != nil {
		return err
	}
	return j.matchWithin(input, b, ids, out)
}

// matchWithin pairs held rows with those of the other input.
func (j *intervalJoin) matchWithin(input int, b *vector.Batch, ids []int32, out exec.Emitter) error {
	take := func(p *pairs) error { return j.take(p, ids, out) }
	p, other, times := j.pairs.reset(input, b), &j.sides[1-input], j.timesOf(input, b)
	other.byKey = kit.Lengthened(other.byKey, j.keys.Len())
	for row, key := range keyNumbers(b) {
		rows, latest := other.byKey[key], window.Shifted(times[row], j.reach[input])
		for _, id := range rows[other.before(rows, window.Shifted(times[row], -j.reach[1-input])):] {
			if other.times[id] > latest {
				break
			}
			if p.add(int32(row), id); len(p.ids) < vector.BatchRows {
				continue
			}
			if err := j.flush(take); err != nil {
				return err
			}
		}
	}
	return j.flush(take)
}

// take notes and gives some matches. ids are the numbers of the rows of their batch.
func (j *intervalJoin) take(p *pairs, ids []int32, out exec.Emitter) error {
	chosen := j.alone.reset(rightInput, nil)
	for i := 0; i < len(p.ids) && j.Kind != plan.Inner; i++ {
		var pair [2]int32
		pair[p.input], pair[1-p.input] = ids[p.rows[i]], p.ids[i]
		if j.Kind == plan.Semi && !j.held[leftInput].matched.Has(int(pair[leftInput])) {
			chosen.ids = append(chosen.ids, pair[leftInput])
		}
		j.held[leftInput].matched.Add(int(pair[leftInput]))
		j.held[rightInput].matched.Add(int(pair[rightInput]))
	}
	if j.givesPairs() {
		return j.emit(p, out)
	}
	return j.emit(chosen, out)
}

func (j *intervalJoin) pass(watermark int64, out exec.Emitter) error {
	for input := range j.sides {
		for rows := range slices.Chunk(j.sides[input].undecided.takePassed(watermark, j.reach[input]), vector.BatchRows) {
			unmatched := j.alone.reset(1-input, nil)
			for _, row := range rows {
				if !j.held[input].matched.Has(int(row.id)) {
					unmatched.ids = append(unmatched.ids, row.id)
				}
			}
			if err := j.emit(unmatched, out); err != nil {
				return err
			}
		}
		for _, row := range j.sides[input].kept.takePassed(watermark, j.lifetime(input)) {
			j.free(input, row.id)
		}
	}
	return nil
}

// lifetime is how long after its time a row is held. Which rows have matched is not saved, so where that matters
// a row outlives its matches, for Resume to find them again.
func (j *intervalJoin) lifetime(input int) int64 {
	if j.givesUnmatched(1-input) || j.Kind == plan.Semi && input == rightInput {
		return j.reach[input] + max(j.reach[1-input], 0)
	}
	return j.reach[input]
}

func (j *intervalJoin) Resume(watermark int64) error {
	if err := j.timedJoin.Resume(watermark); err != nil || j.Kind == plan.Inner {
		return err
	}
	defer j.muteFailures()()
	reader := joinReader{in: &j.inputs[leftInput]}
	for ids := range vector.Ranges(reader.in.rows.len()) {
		if !reader.choose(ids, j.held[leftInput].isNeeded) {
			continue
		}
		if err := j.matchWithin(leftInput, reader.numbered(), reader.ids, silence{}); err != nil {
			return err
		}
	}
	return nil
}

func (j *intervalJoin) Due() int64 {
	return min(j.sides[leftInput].undecided.due(j.reach[leftInput]), j.sides[rightInput].undecided.due(j.reach[rightInput]))
}

func (j *intervalJoin) Deadline(horizon int64) (int64, error) {
	deadline := int64(window.Start)
	for input := range j.sides {
		unmatched := func(id int32) bool { return !j.held[input].matched.Has(int(id)) }
		deadline = max(deadline, j.sides[input].undecided.deadline(horizon, j.reach[input], unmatched))
	}
	return deadline, nil
}
