package frame

import (
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

const (
	waveLanes  = 256
	laneRows   = 250 // no power of two, so that lanes do not compete for cache sets
	chainLanes = 32  // each starts with a copy of the last one's state, which may be large
)

// A slider computes an aggregate by moving each frame into the next: it adds the rows that enter and
// retracts those that leave.
//
// That is sequential, so rows are cut into lanes, each a group of the accumulator, and a wave of lanes moves in
// step. A small partition is one lane.
type slider struct {
	call        *plan.OverCall
	running     bool // rows never leave the frame
	accumulator aggregate.Accumulator
	stateKinds  []vector.Kind
	omitted     vector.Batch

	rows  *vector.Batch
	runs  []run
	lanes []lane

	// These are the changes that the accumulator has yet to take.
	groups, changed []int32
	weights         []int64
	args            []*vector.Vector

	active       []int32
	step, values *vector.Vector
	valueOf      []int32         // each row's place in values
	errors       map[int32]error // by place in values
}

// A lane has the rows from next to before end still to compute. Its group holds the rows of some runs.
type lane struct {
	next, end int32
	held      [maxRuns]struct{ start, end int32 }
}

func isRunning(f *plan.Frame) bool { return f.Start.Unbounded && f.Exclude == "" }

func newSlider(call *plan.OverCall) *slider {
	spec := *call.Aggregate
	spec.Retractable = !isRunning(&call.Frame)
	return &slider{
		call: call, running: !spec.Retractable, accumulator: spec.New(), stateKinds: spec.StateKinds(),
		args: vector.NewBatch(slices.Concat(spec.Args, spec.OrderKinds)).Columns, step: vector.New(spec.ResultKind()), values: vector.New(spec.ResultKind()),
		errors: map[int32]error{},
	}
}

// evaluate computes the evaluator's call of the given number.
func (s *slider) evaluate(e *Evaluator, call int, out *vector.Vector) {
	s.rows, s.runs, s.valueOf = e.rows, e.frames(&s.call.Frame), e.perRow(s.valueOf)
	s.values.Reset()
	clear(s.errors)
	for i := range e.parts {
		if part := &e.parts[i]; s.running {
			s.chain(part, part.Omitted.state(call, &s.omitted))
		} else {
			s.cut(part)
		}
	}
	s.finishWave()
	out.Gather(s.values, s.valueOf)
	for row := 0; row < len(s.valueOf) && len(s.errors) > 0; row++ {
		if err := s.errors[s.valueOf[row]]; err != nil {
			e.fail(int32(row), err)
		}
	}
}

// chain makes lanes for running frames. The first starts from the given state, and each other from the one before.
func (s *slider) chain(part *Part, state []*vector.Vector) {
	s.makeRoom()
	length := max(laneRows, (part.End-part.Start)/chainLanes+1)
	for l := (lane{next: part.Start}); ; l.next = l.end {
		l.end = min(l.next+length, part.End)
		group := s.open(l, state)
		if l.end == part.End {
			return
		}
		s.move(group)
		state, l.held = s.export(group), s.lanes[group].held
	}
}

// cut makes lanes that start empty, but only where filling a frame costs no more than the last lane did.
func (s *slider) cut(part *Part) {
	last := s.runs[len(s.runs)-1]
	for start := part.Start; start < part.End; {
		end := min(start+laneRows, part.End)
		for end < part.End && last.end[end]-s.runs[0].start[end] > end-start {
			end++
		}
		s.makeRoom()
		s.open(lane{next: start, end: end}, nil)
		start = end
	}
}

func (s *slider) makeRoom() {
	if len(s.lanes) >= waveLanes {
		s.finishWave()
	}
}

// open adds a lane to the wave, with an exported state if there is one.
func (s *slider) open(l lane, state []*vector.Vector) (group int32) {
	if len(s.lanes) == 0 {
		s.accumulator.Resize(min(waveLanes+chainLanes, s.rows.Len))
	}
	group, s.lanes = int32(len(s.lanes)), append(s.lanes, l)
	if state != nil {
		s.accumulator.Combine([]int32{group}, state)
	}
	return group
}

func (s *slider) export(group int32) []*vector.Vector {
	s.flush()
	state := vector.NewBatch(s.stateKinds).Columns
	s.accumulator.Export([]int32{group}, state)
	return state
}

func (s *slider) finishWave() {
	s.active = append(s.active[:0], vector.Identity(len(s.lanes))...)
	for len(s.active) > 0 {
		for i, group := range s.active {
			s.move(group)
			s.assign(&s.lanes[group], int32(s.values.Len()+i))
		}
		s.flush()
		s.takeResults()
		s.active = slices.DeleteFunc(s.active, func(group int32) bool { return s.lanes[group].next == s.lanes[group].end })
	}
	s.reset()
}

func (s *slider) reset() {
	s.lanes = s.lanes[:0]
	s.accumulator.Resize(0)
}

// move makes a lane's group hold the frame of its next row.
func (s *slider) move(group int32) {
	l := &s.lanes[group]
	for i := range s.runs {
		held, start, end := &l.held[i], s.runs[i].start[l.next], s.runs[i].end[l.next]
		s.change(group, held.start, min(held.end, start), -1)
		s.change(group, max(held.end, start), end, 1)
		held.start, held.end = start, end
	}
}

// assign gives a value to a lane's next row, and to those after it that have the same frame.
func (s *slider) assign(l *lane, value int32) {
	for ; l.next < l.end; l.next++ {
		for i := range s.runs {
			if s.runs[i].start[l.next] != l.held[i].start || s.runs[i].end[l.next] != l.held[i].end {
				return
			}
		}
		s.valueOf[l.next] = value
	}
}

func (s *slider) change(group, start, end int32, weight int64) {
	for row := start; row < end; row++ {
		if s.call.Filter != plan.None && s.rows.Columns[s.call.Filter].Words[row] == 0 {
			continue
		}
		s.groups, s.changed = append(s.groups, group), append(s.changed, row)
		if !s.running {
			s.weights = append(s.weights, weight)
		}
		if len(s.groups) == vector.BatchRows {
			s.flush()
		}
	}
}

func (s *slider) flush() {
	if len(s.groups) == 0 {
		return
	}
	for i, column := range s.call.Columns {
		s.args[i].Gather(s.rows.Columns[column], s.changed)
	}
	s.accumulator.Add(s.groups, s.args, s.weights)
	s.groups, s.changed, s.weights = s.groups[:0], s.changed[:0], s.weights[:0]
}

// takeResults appends a value for each active lane.
func (s *slider) takeResults() {
	if s.accumulator.Result(s.active, s.step) == nil {
		s.values.Append(s.step, vector.Identity(len(s.active)))
		return
	}
	for i := range s.active {
		if err := s.accumulator.Result(s.active[i:i+1], s.step); err != nil {
			s.errors[int32(s.values.Len())] = err
			s.values.AppendNull()
		} else {
			s.values.AppendRow(s.step, 0)
		}
	}
}
