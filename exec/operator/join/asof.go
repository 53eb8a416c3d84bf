package join

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// An asofJoin goes through the rows of both inputs in the order of time, as the watermark passes them.
// Behind the watermark it keeps each key's latest right row or, looking forward, the left rows that wait for one.
type asofJoin struct {
	*timedJoin
	forward, strict bool
	asofState

	ties        ranked.Order
	left, right joinReader
	found       pairs // left.ids has the left rows
}

type asofState struct {
	ahead   [2]timetable
	keyOf   [2][]int32 // by row
	latest  []timedRow // by key
	waiting [][]int32  // by key
}

// NewAsof returns the operator of an ASOF join.
func NewAsof(env *kit.Env, n *plan.Node, op *plan.AsofJoin) (_ exec.Operator, err error) {
	j := &asofJoin{forward: op.Forward, strict: op.Strict}
	if j.timedJoin, err = newTimedJoin(env, n, &op.Join, op.Times, j); err != nil {
		return nil, err
	}
	j.left.in, j.right.in = &j.inputs[leftInput], &j.inputs[rightInput]
	if in := j.left.in; !j.forward { // a row with a NULL key waits its turn like any other, and finds no right row
		in.required = in.required[len(in.required)-1:]
	}
	j.ties = ranked.NewOrder(j.right.in.kinds, 0, nil)
	return j, nil
}

func (j *asofJoin) clear() { j.asofState = asofState{} }

func (j *asofJoin) add(input int, keys, times []int64, ids []int32) {
	j.ahead[input].add(times, ids)
	for _, key := range keys {
		j.keyOf[input] = append(j.keyOf[input], int32(key))
	}
	for len(j.latest) < j.keys.Len() {
		j.latest = append(j.latest, timedRow{id: noRow})
	}
	if j.forward {
		j.waiting = kit.Lengthened(j.waiting, j.keys.Len())
	}
}

func (j *asofJoin) Push(input int, b *vector.Batch, out exec.Emitter) error {
	_, _, err := j.admit(input, b, out)
	return err
}

func (j *asofJoin) pass(watermark int64, out exec.Emitter) error {
	if j.Mode == plan.Once && watermark != window.End {
		return nil
	}
	lefts, rights := j.ahead[leftInput].takePassed(watermark, 0), j.ahead[rightInput].takePassed(watermark, 0)
	leftFirst := j.forward != j.strict // among rows of one time
	for len(lefts)+len(rights) > 0 {
		if len(rights) == 0 || len(lefts) > 0 && (lefts[0].time < rights[0].time || lefts[0].time == rights[0].time && leftFirst) {
			j.passLeft(lefts[0].id)
			lefts = lefts[1:]
		} else {
			rights = j.passRights(rights)
		}
		if len(j.left.ids) >= vector.BatchRows {
			if err := j.emitFound(out); err != nil {
				return err
			}
		}
	}
	for key := 0; watermark == window.End && key < len(j.waiting); key++ {
		j.release(int32(key), noRow)
	}
	return j.emitFound(out)
}

func (j *asofJoin) passLeft(id int32) {
	if key := j.keyOf[leftInput][id]; j.forward {
		j.waiting[key] = append(j.waiting[key], id)
	} else {
		j.settle(id, j.latest[key].id)
	}
}

// passRights takes the rows of the first time, and returns the others.
func (j *asofJoin) passRights(rows []timedRow) []timedRow {
	n := 0
	for ; n < len(rows) && rows[n].time == rows[0].time; n++ {
		row := rows[n]
		latest := &j.latest[j.keyOf[rightInput][row.id]]
		if latest.id == noRow || latest.time < row.time || j.winsTie(row.id, latest.id) {
			*latest, row = row, *latest
		}
		if row.id != noRow {
			j.free(rightInput, row.id)
		}
	}
	for i := 0; j.forward && i < n; i++ {
		if key := j.keyOf[rightInput][rows[i].id]; j.latest[key].id != noRow {
			j.release(key, j.latest[key].id)
			j.free(rightInput, j.latest[key].id)
			j.latest[key].id = noRow
		}
	}
	return rows[n:]
}

func (j *asofJoin) winsTie(id, against int32) bool {
	j.right.ids = append(j.right.ids[:0], id, against)
	columns := j.right.numbered().Columns
	return j.ties.Compare(columns, 0, columns, 1) < 0
}

// release settles the left rows that wait on a key.
func (j *asofJoin) release(key, match int32) {
	for _, id := range j.waiting[key] {
		if j.settle(id, match); match != noRow && int(id) < j.held[leftInput].saved {
			j.held[rightInput].witnesses.Add(match)
		}
	}
	j.waiting[key] = j.waiting[key][:0]
}

func (j *asofJoin) settle(id, match int32) {
	if j.free(leftInput, id); match != noRow || j.Kind == plan.Left {
		j.left.ids, j.found.ids = append(j.left.ids, id), append(j.found.ids, match)
	}
}

func (j *asofJoin) emitFound(out exec.Emitter) error {
	if len(j.left.ids) == 0 {
		return nil
	}
	j.found.batch, j.found.rows = j.left.numbered(), append(j.found.rows, vector.Identity(len(j.left.ids))...)
	j.left.ids = j.left.ids[:0]
	defer j.found.clear()
	return j.emit(&j.found, out)
}

// Deadline counts the rows whose passing could settle a left row.
// deciding returns the rows whose passing gives results.
func (j *asofJoin) deciding() *timetable {
	if j.forward {
		return &j.ahead[rightInput]
	}
	return &j.ahead[leftInput]
}

func (j *asofJoin) Due() int64 { return j.deciding().due(0) }

func (j *asofJoin) Deadline(horizon int64) (int64, error) {
	return j.deciding().deadline(horizon, 0, func(int32) bool { return true }), nil
}
