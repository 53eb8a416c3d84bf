package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A timedOver keeps the rows whose results may still change, those that later frames will need, and running totals
// of all others. The state of a lane is how many of its rows are done: their results are final.
type timedOver struct {
	timeline[int]
	env    *kit.Env
	final  bool
	needs  frame.Needs
	peers  vector.Order
	totals *frame.Totals

	// Unless final, lanes are evaluated both without their new rows and with them, and the difference is emitted.
	was, now overPass
	done     []int // what the state of each lane in the pass will be

	wide, result vector.Batch
}

// An overPass is an evaluation of several lanes.
type overPass struct {
	ids       []int32
	parts     []frame.Part
	evaluator *frame.Evaluator
	rows      vector.Batch
	wanted    []int32 // the rows whose results are to be emitted
}

// NewTimedOver returns the operator of an event-time OVER.
func NewTimedOver(env *kit.Env, op *plan.TimedOver, input, output []vector.Kind) (_ exec.Operator, err error) {
	o := &timedOver{env: env, final: op.Final, needs: frame.NeedsOf(op.Calls), peers: vector.NewOrder(op.Keys, input)}
	o.timeline = newTimeline[int](env, op.TimeOrder, input, o)
	o.head, o.lasting = o.needs.Head, o.needs.Running
	for _, pass := range []*overPass{&o.was, &o.now} {
		if pass.evaluator, err = frame.NewEvaluator(&plan.Over{Keys: op.Keys, Calls: op.Calls}, input, output[len(input):]); err != nil {
			return nil, err
		}
	}
	o.totals = o.now.evaluator.NewTotals()
	return o, nil
}

func (o *timedOver) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	o.add(b)
	return nil
}

func (o *timedOver) Advance(p exec.Progress, out exec.Emitter) error {
	for due := o.advance(p.Watermark); len(due) > 0; {
		n := 0
		for rows := 0; n < len(due) && rows < overRows; n++ {
			rows += len(o.lanes[due[n]].ids) + 1
		}
		if err := o.visit(due[:n], out); err != nil {
			return err
		}
		due = due[n:]
	}
	return nil
}

func (o *timedOver) visit(numbers []int32, out exec.Emitter) error {
	o.exportNotes(numbers)
	o.done = o.done[:0]
	for i, number := range numbers {
		var omitted frame.Summary
		if o.lasting {
			omitted = o.totals.Exported(i)
		}
		l := &o.lanes[number]
		switch o.done = append(o.done, o.countDone(l)); {
		case o.final:
			o.now.enqueue(l.ids[:o.before(l.ids, o.passed)], l.state, o.done[i], omitted)
		case slices.ContainsFunc(l.ids[l.state:], o.isNew):
			o.ids = slices.DeleteFunc(append(o.ids[:0], l.ids...), o.isNew)
			o.was.enqueue(o.ids, l.state, len(o.ids), omitted)
			o.now.enqueue(l.ids, l.state, len(l.ids), omitted)
		}
	}
	o.was.evaluate(o.rows)
	o.now.evaluate(o.rows)
	if len(o.was.wanted) > 0 {
		o.skipUnchanged()
	}
	if err := o.emit(&o.was, -1, out); err != nil {
		return err
	}
	if err := o.emit(&o.now, 1, out); err != nil {
		return err
	}
	for i, number := range numbers {
		o.trim(number, o.done[i])
	}
	o.totals.Flush()
	return nil
}

// enqueue adds a lane's rows to the pass, if the results of any are wanted: those from first to before end.
func (p *overPass) enqueue(ids []int32, first, end int, omitted frame.Summary) {
	if first == end {
		return
	}
	start := len(p.ids)
	p.ids = append(p.ids, ids...)
	p.parts = append(p.parts, frame.Part{Start: int32(start), End: int32(len(p.ids)), Omitted: omitted})
	p.wanted = append(p.wanted, vector.Identity(start + end)[start+first:]...)
}

func (p *overPass) evaluate(stored *vector.Batch) {
	if len(p.ids) > 0 {
		p.rows.Gather(stored, p.ids)
		p.evaluator.Evaluate(&p.rows, p.parts)
	}
}

// skipUnchanged stops wanting the rows that have the same results in both passes.
func (o *timedOver) skipUnchanged() {
	was, now, earlier := o.was.evaluator, o.now.evaluator, o.was.wanted
	o.was.wanted = earlier[:0]
	o.now.wanted = slices.DeleteFunc(o.now.wanted, func(row int32) bool {
		if o.isNew(o.now.ids[row]) {
			return false
		}
		old := earlier[0]
		same := !was.Failed.Has(int(old)) && !now.Failed.Has(int(row))
		for i := 0; same && i < len(now.Results); i++ {
			same = vector.Identical(was.Results[i], int(old), now.Results[i], int(row))
		}
		if earlier = earlier[1:]; !same {
			o.was.wanted = append(o.was.wanted, old)
		}
		return same
	})
}

// emit empties a pass.
func (o *timedOver) emit(p *overPass, weight int64, out exec.Emitter) error {
	wanted := p.wanted
	p.ids, p.parts, p.wanted = p.ids[:0], p.parts[:0], p.wanted[:0]
	for _, failure := range p.evaluator.Failures {
		if _, found := slices.BinarySearch(wanted, failure.Row); found {
			if err := failOver(o.env, failure, &p.rows, weight); err != nil {
				return err
			}
		}
	}
	wanted = slices.DeleteFunc(wanted, func(row int32) bool { return p.evaluator.Failed.Has(int(row)) })
	for rows := range slices.Chunk(wanted, vector.BatchRows) {
		o.result.Gather(kit.Widened(&o.wide, &p.rows, p.evaluator.Results...), rows)
		for weight != 1 && len(o.result.Weights) < len(rows) {
			o.result.Weights = append(o.result.Weights, weight)
		}
		if err := out.Emit(&o.result); err != nil {
			return err
		}
	}
	return nil
}

// countDone returns how many of a lane's rows are sealed, with all that their frames need.
func (o *timedOver) countDone(l *lane[int]) int {
	sealed := o.before(l.ids, o.passed)
	if o.passed == window.End {
		return sealed
	}
	done, most := l.state, min(sealed-o.needs.Ahead.Rows, o.groupsBack(l.ids, sealed, o.needs.Ahead.Groups))
	for done < most && o.reach(l.ids[done]) < o.passed {
		done++
	}
	return done
}

// reach returns the latest time that a row's frames need.
func (o *timedOver) reach(id int32) int64 {
	time := o.time(id)
	for _, column := range o.needs.Ends {
		time = max(time, o.rows.Columns[column].Words[id])
	}
	return time
}

// groupsBack returns where the group of peers starts that is n before that of a position, which may be the end.
func (o *timedOver) groupsBack(ids []int32, position, n int) int {
	for columns := o.rows.Columns; position > 0; position-- {
		if position == len(ids) || o.peers.Compare(columns, int(ids[position-1]), columns, int(ids[position])) != 0 {
			if n--; n < 0 {
				break
			}
		}
	}
	return max(position, 0)
}

// trim lets go of the rows that neither those from done on nor any later one will need.
func (o *timedOver) trim(number int32, done int) {
	l, back := &o.lanes[number], o.needs.Back
	next, wake := o.passed, int64(noAlarm)
	if done < len(l.ids) {
		next, wake = min(next, o.time(l.ids[done])), o.reach(l.ids[done])+1
	} else if done > 0 {
		wake = o.time(l.ids[done-1]) + back.Time + 1
	}
	end := min(done-back.Rows, o.groupsBack(l.ids, done, back.Groups))
	if back.Time > 0 && end > 0 { // a frame that starts in the head may end just before that time
		end = min(end, o.before(l.ids, next-back.Time)-min(o.head, 1))
	}
	if end = o.groupsBack(l.ids, end, 0); end > o.head && o.lasting {
		o.totals.Add(number, o.rows, l.ids[:end], o.head)
	}
	l.state = done - o.release(number, end, wake)
}

func (o *timedOver) exportNotes(lanes []int32) []*vector.Vector {
	if !o.lasting {
		return nil
	}
	o.totals.Cover(len(o.lanes))
	return o.totals.Export(lanes).Columns
}

func (o *timedOver) importNotes(lane []int32, notes []*vector.Vector) {
	if o.lasting {
		o.totals.Cover(len(o.lanes))
		o.totals.Replace(lane, notes)
	}
}

func (o *timedOver) Resume(watermark int64) error {
	for _, number := range o.restore(watermark) {
		o.trim(number, o.countDone(&o.lanes[number]))
	}
	o.totals.Flush()
	return nil
}

func (o *timedOver) Due() int64 {
	if !o.final {
		return window.End
	}
	return o.timeline.Due()
}

func (o *timedOver) Deadline(horizon int64) (int64, error) {
	return o.deadline(horizon, func(l *lane[int], rows int) int64 {
		if !o.final || rows <= l.state {
			return window.Start
		}
		return o.reach(l.ids[rows-1])
	}), nil
}
