package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A recognizer keeps each partition's rows from the start of its earliest unfinished match, and those before it that
// PREV may read. It saves only where that start is, and searches from there again when it is restored.
type recognizer struct {
	timeline[matchLane]
	env      *kit.Env
	once     bool
	lookback int
	matcher  *match.Matcher
	input    match.Input

	conditions []*formula // by variable
	// local lists the variables whose conditions read no match, and so are tested a batch at a time.
	local    []int
	blank    match.Row // a row before those tests
	untested []laneRow

	lane *lane[matchLane] // that is being searched
	out  exec.Emitter     // nil while restoring, when all that is found has been emitted before

	measures     *formula
	starts       []int32 // the first row of each match that is listed there
	listedRows   int
	keys, result vector.Batch
}

type matchLane struct {
	search match.Search
	rows   []match.Row // for those that are sealed
	first  int         // the position of the first
}

type laneRow struct{ lane, row int32 }

// NewMatch returns the operator of a MATCH_RECOGNIZE.
func NewMatch(env *kit.Env, op *plan.Match, input []vector.Kind) (_ exec.Operator, err error) {
	r := &recognizer{env: env, once: op.Mode == plan.Once, lookback: op.Lookback(), conditions: make([]*formula, len(op.Conditions))}
	r.timeline = newTimeline[matchLane](env, op.TimeOrder, input, r)
	r.input = match.Input{Test: r.test, Found: r.found, Fail: func(start int, err error) error { return r.fail(r.idAt(start), err) }}
	var recalls []match.Recall
	for variable, condition := range op.Conditions {
		known := len(recalls)
		for _, read := range condition.Reads {
			if !read.IsLocal() {
				recalls = append(recalls, recallOf(read))
			}
		}
		switch {
		case len(condition.Exprs) == 0:
			r.blank.Meets |= 1 << variable
		case len(recalls) > known:
			r.blank.Untested |= 1 << variable
		default:
			r.local = append(r.local, variable)
		}
		if r.conditions[variable], err = newFormula(env, condition); err != nil {
			return nil, err
		}
	}
	r.matcher = match.New(op.Rules, recalls)
	r.measures, err = newFormula(env, op.Measures)
	return r, err
}

func (r *recognizer) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	r.add(b)
	return nil
}

func (r *recognizer) Advance(p exec.Progress, out exec.Emitter) error {
	if r.once && !p.Ended {
		return nil
	}
	r.out = out
	return r.visit(r.advance(p.Watermark))
}

func (r *recognizer) visit(numbers []int32) error {
	r.measures.forget()
	for _, condition := range r.conditions {
		condition.forget()
	}
	for _, number := range numbers {
		r.seal(number)
	}
	r.testLocal()
	for _, number := range numbers {
		if err := r.search(number); err != nil {
			return err
		}
	}
	return r.flush()
}

func (r *recognizer) seal(number int32) {
	l := &r.lanes[number]
	for _, id := range l.ids[len(l.state.rows):r.before(l.ids, r.passed)] {
		r.untested = append(r.untested, laneRow{number, int32(len(l.state.rows))})
		r.blank.Time = r.time(id)
		if l.state.rows = append(l.state.rows, r.blank); len(r.untested) == vector.BatchRows {
			r.testLocal()
		}
	}
}

// testLocal empties untested. If a condition fails, it is left for the matcher to test on just the rows that need it.
func (r *recognizer) testLocal() {
	for i := 0; i < len(r.local) && len(r.untested) > 0; i++ {
		variable := r.local[i]
		condition := r.conditions[variable]
		condition.reset()
		for _, reader := range condition.readers {
			for _, at := range r.untested {
				reader.pick(r.lanes[at.lane].ids, int(at.row))
			}
		}
		values, err := condition.evaluate(r.rows, 0, len(r.untested))
		for j, at := range r.untested {
			if row := &r.lanes[at.lane].state.rows[at.row]; err != nil {
				row.Untested |= 1 << variable
			} else {
				row.Meets |= uint64(values[0].Words[j]) << variable
			}
		}
	}
	r.untested = r.untested[:0]
}

func (r *recognizer) search(number int32) error {
	r.lane = &r.lanes[number]
	s := &r.lane.state
	r.input.Rows, r.input.First, r.input.Passed = s.rows, s.first, r.passed
	if err := r.matcher.Run(&s.search, &r.input); err != nil {
		return err
	}
	earliest, wake := s.search.Earliest()-s.first, int64(noAlarm)
	if earliest < len(s.rows) && r.matcher.Within > 0 {
		wake = s.rows[earliest].Time + r.matcher.Within
	}
	freed := r.release(number, earliest-r.lookback, wake)
	s.rows, s.first = slices.Delete(s.rows, 0, freed), s.first+freed
	if len(s.rows) == 0 && cap(s.rows) > 64 {
		s.rows = nil
	}
	return nil
}

func (r *recognizer) idAt(position int) int32 { return r.lane.ids[position-r.lane.state.first] }

func (r *recognizer) test(variable int, m *match.Match) (bool, error) {
	condition := r.conditions[variable]
	condition.reset()
	condition.add(m, r.lane.ids, r.lane.state.first)
	values, err := condition.evaluate(r.rows, 0, 1)
	return err == nil && values[0].Words[0] != 0, err
}

// fail deals with an error in the match that starts at a stored row.
func (r *recognizer) fail(start int32, err error) error {
	if r.out == nil {
		return nil
	}
	return r.env.Fail(err, r.rows, int(start))
}

func (r *recognizer) found(m *match.Match) error {
	if r.out == nil {
		return nil
	}
	r.measures.add(m, r.lane.ids, r.lane.state.first)
	r.starts, r.listedRows = append(r.starts, r.idAt(m.Start)), r.listedRows+m.Count(match.Any)
	if len(r.starts) < vector.BatchRows && r.listedRows < 16*vector.BatchRows {
		return nil
	}
	return r.flush()
}

func (r *recognizer) flush() error {
	err := r.emit(0, len(r.starts))
	r.measures.reset()
	r.starts, r.listedRows = r.starts[:0], 0
	return err
}

// emit gives some of the listed matches, but for those whose measures fail.
func (r *recognizer) emit(first, end int) error {
	if first == end {
		return nil
	}
	values, err := r.measures.evaluate(r.rows, first, end)
	switch {
	case err == nil:
		r.keys.Gather(&vector.Batch{Columns: r.rows.Columns[:r.Partition]}, r.starts[first:end])
		return r.out.Emit(kit.Widened(&r.result, &r.keys, values...))
	case end-first == 1:
		return r.fail(r.starts[first], err)
	}
	if err := r.emit(first, (first+end)/2); err != nil {
		return err
	}
	return r.emit((first+end)/2, end)
}

func (r *recognizer) exportNotes(lanes []int32) []*vector.Vector {
	starts := vector.New(vector.Int8)
	for _, number := range lanes {
		s := &r.lanes[number].state
		starts.AppendWord(int64(s.search.Earliest() - s.first))
	}
	return []*vector.Vector{starts}
}

func (r *recognizer) importNotes(lane []int32, notes []*vector.Vector) {
	r.lanes[lane[0]].state.search = match.SearchFrom(int(notes[0].Words[0]))
}

func (r *recognizer) Resume(watermark int64) error { return r.visit(r.restore(watermark)) }

func (r *recognizer) Deadline(horizon int64) (int64, error) {
	return r.deadline(horizon, func(l *lane[matchLane], rows int) int64 {
		latest := int64(window.Start)
		if rows > len(l.state.rows) {
			latest = r.time(l.ids[rows-1])
		}
		if start, found := l.state.search.LastWaiting(l.state.first + rows); found && r.matcher.Within > 0 {
			latest = max(latest, r.time(l.ids[start-l.state.first])+r.matcher.Within-1)
		}
		return latest
	}), nil
}
