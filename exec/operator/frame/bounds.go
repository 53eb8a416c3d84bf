package frame

import (
	"math"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// maxRuns is how many pieces EXCLUDE TIES leaves of a frame.
const maxRuns = 3

// A run has, for each row, some consecutive rows of its frame: from start to before end.
// Neither ever moves back, and end is never before start.
type run struct{ start, end []int32 }

// frames returns the runs that make up each row's frame, in order. They last until the next call.
func (e *Evaluator) frames(f *plan.Frame) []run {
	whole := &e.runs[0]
	whole.start = e.bound(f, f.Start, 0, whole.start)
	whole.end = e.bound(f, f.End, 1, whole.end)
	runs := e.runs[:1]
	if f.Exclude != "" {
		runs = e.exclude(f.Exclude)
	}
	for _, r := range runs {
		for row, start := range r.start {
			r.end[row] = max(r.end[row], start)
		}
	}
	return runs
}

// exclude cuts the first run into those before and after the excluded rows, with the row itself between if it stays.
func (e *Evaluator) exclude(what string) []run {
	runs := e.runs[:2+vector.BoolWord(what == "ties")]
	for i := range runs {
		runs[i] = run{e.perRow(runs[i].start), e.perRow(runs[i].end)}
	}
	e.findPeers()
	before, after, peers := runs[0], runs[len(runs)-1], what != "current row"
	for row := range int32(e.rows.Len) {
		start, end, gapStart, gapEnd := before.start[row], before.end[row], row, row+1
		if peers {
			gapStart, gapEnd = e.peersOf(row)
		}
		before.end[row] = min(end, gapStart)
		after.start[row], after.end[row] = max(start, gapEnd), end
		if len(runs) == maxRuns {
			runs[1].start[row], runs[1].end[row] = max(start, row), min(end, row+1)
		}
	}
	return runs
}

// bound returns, for each row, the first row at a bound or, if past is 1, the first after it. It reuses into.
func (e *Evaluator) bound(f *plan.Frame, b plan.FrameBound, past int64, into []int32) []int32 {
	into = e.perRow(into)
	shift := int64(b.Side)*min(b.Offset, math.MaxInt32) + past
	switch {
	case b.Unbounded:
		e.boundByRows(int64(b.Side)*math.MaxInt32, into)
	case f.Unit == "rows":
		e.boundByRows(shift, into)
	case f.Unit == "groups" || b.Side == 0:
		e.boundByGroups(shift, into)
	default:
		e.boundByValue(newDistance(e.op, f, b, e.kinds), int(past), into)
	}
	return into
}

func (e *Evaluator) boundByRows(shift int64, bounds []int32) {
	for _, part := range e.parts {
		for row := part.Start; row < part.End; row++ {
			bounds[row] = clamp(int64(row)+shift, part.Start, part.End)
		}
	}
}

func (e *Evaluator) boundByGroups(shift int64, bounds []int32) {
	e.findPeers()
	for _, part := range e.parts {
		first, end := e.groupOf[part.Start], e.groupOf[part.End-1]+1
		for row := part.Start; row < part.End; row++ {
			bounds[row] = e.groupStarts[clamp(int64(e.groupOf[row])+shift, first, end)]
		}
	}
}

func (e *Evaluator) boundByValue(d Distance, past int, bounds []int32) {
	columns := e.rows.Columns
	for _, part := range e.parts {
		at := part.Start
		for row := part.Start; row < part.End; row++ {
			for at < part.End && d.compare(columns, int(at), columns, int(row)) < past {
				at++
			}
			bounds[row] = at
		}
	}
}

func clamp(n int64, low, high int32) int32 { return int32(min(max(n, int64(low)), int64(high))) }

// A Distance is a bound of a RANGE frame that has an offset.
// A NULL key has a NULL bound, so its place in the order makes the bound the edge of its peers.
type Distance struct {
	key, value int
	order      vector.Order // of one column
}

func newDistance(op *plan.Over, f *plan.Frame, b plan.FrameBound, kinds []vector.Kind) Distance {
	key := op.Keys[0]
	key.Column = 0
	return Distance{f.Key, b.Value, vector.NewOrder([]vector.SortKey{key}, kinds[f.Key:])}
}

// compare orders the key of row i of a against the bound of row j of b.
func (d Distance) compare(a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	return d.order.Compare(a[d.key:], i, b[d.value:], j)
}

// Spans reports whether, of an earlier and a later row, either's bound reaches as far as the other.
func (d Distance) Spans(earlier []*vector.Vector, i int, later []*vector.Vector, j int) bool {
	return d.compare(earlier, i, later, j) >= 0 || d.compare(later, j, earlier, i) <= 0
}
