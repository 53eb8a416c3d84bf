package ordered

import (
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/vector"
)

// A stretch is consecutive rows of a partition: their positions when the epoch began, and now.
type stretch struct{ was, now ranked.Span }

// A stretcher finds what must be evaluated again.
//
// A stretch has changed rows and, on each side, two margins of unchanged ones, each as wide as the reach. The
// inner one has the rows whose results may change, and the outer one the rows that those need. Results in the
// outer margin may be wrong, but no change bears on them: they are as wrong before as after, and cancel.
type stretcher struct {
	rows  *ranked.Rows
	reach *frame.Reach

	partition      int32
	size           int64
	changes, found []stretch
}

// stretches returns, in order, stretches that hold all of a partition's changes. They last until the next call.
func (s *stretcher) stretches(partition int32) []stretch {
	const fewRows = 16 // evaluating so few costs less than choosing among them
	was, now := s.rows.Size(partition)
	if s.reach.Whole || min(was, now) <= fewRows {
		s.found = append(s.found[:0], stretch{ranked.Span{End: was}, ranked.Span{End: now}})
		return s.found
	}
	s.partition, s.size, s.changes, s.found = partition, now, s.changes[:0], s.found[:0]
	s.rows.Walk(partition, s.noteChange)
	for rest := s.changes; len(rest) > 0; {
		var next stretch
		next, rest = s.around(rest)
		if last := len(s.found) - 1; last >= 0 && next.now.Start <= s.found[last].now.End {
			s.found[last].was.End, s.found[last].now.End = next.was.End, next.now.End
		} else {
			s.found = append(s.found, next)
		}
	}
	return s.found
}

func (s *stretcher) noteChange(e *ranked.Entry, was, now int64) bool {
	if e.IsRow() && e.Changed() {
		s.changes = append(s.changes, stretch{ranked.Span{Start: was, End: was + e.Was}, ranked.Span{Start: now, End: now + e.Count}})
	}
	return e.Changed()
}

// around returns the stretch of the first change, and the changes that are beyond it.
func (s *stretcher) around(changes []stretch) (stretch, []stretch) {
	first, last := changes[0], changes[0]
	start, end := s.margins(first.now.Start, s.earlier), first.now.Start
	for len(changes) > 0 && changes[0].now.Start <= end {
		for len(changes) > 0 && changes[0].now.Start <= end {
			last, changes = changes[0], changes[1:]
		}
		if end = s.size; !s.reach.Running {
			end = s.margins(last.now.End, s.later)
		}
	}
	was := ranked.Span{Start: first.was.Start - (first.now.Start - start), End: last.was.End + (end - last.now.End)}
	return stretch{was, ranked.Span{Start: start, End: end}}, changes
}

func (s *stretcher) margins(edge int64, widen func(int64) int64) int64 {
	if len(s.reach.Distances) > 0 {
		edge = widen(edge) // adding months or days does not quite keep times in order
	}
	return widen(widen(edge))
}

// earlier returns where the rows start that are in reach of any from edge on.
func (s *stretcher) earlier(edge int64) int64 {
	if edge == 0 {
		return 0
	}
	start := edge
	for groups := s.reach.Groups; groups > 0 && start > 0; groups-- {
		start = s.rows.Peers(s.partition, start-1).Start
	}
	start = max(min(start, edge-s.reach.Rows), 0)
	for _, distance := range s.reach.Distances {
		anchor := s.rows.At(s.partition, edge-1)
		start = min(start, edge-1, s.rows.Search(s.partition, func(id ranked.ID) bool { return s.spans(distance, id, anchor) }))
	}
	if s.reach.Groups > 0 {
		return s.rows.Peers(s.partition, start).Start // a summary counts whole groups
	}
	return start
}

// later returns where the rows end that are in reach of any before edge.
func (s *stretcher) later(edge int64) int64 {
	if edge == s.size {
		return edge
	}
	end := edge
	for groups := s.reach.Groups; groups > 0 && end < s.size; groups-- {
		end = s.rows.Peers(s.partition, end).End
	}
	for _, distance := range s.reach.Distances {
		anchor := s.rows.At(s.partition, edge)
		end = max(end, edge+1, s.rows.Search(s.partition, func(id ranked.ID) bool { return !s.spans(distance, anchor, id) }))
	}
	return min(max(end, edge+s.reach.Rows), s.size)
}

func (s *stretcher) spans(distance frame.Distance, earlier, later ranked.ID) bool {
	a, i := s.rows.Locate(earlier)
	b, j := s.rows.Locate(later)
	return distance.Spans(a, i, b, j)
}

// summaries stand in for the rows before a stretch. Some are kept as marks, from which the next can start.
// They are not saved: after a restart, a partition's first change reads it all.
type summaries struct {
	rows      *ranked.Rows
	evaluator *frame.Evaluator
	marks     map[int32][]frame.Summary // by partition, shortest first
	head      int64                     // where they all start

	ids   []ranked.ID
	batch vector.Batch
}

// after summarizes n rows from the position head, and forgets the marks that a change after them may have spoiled.
func (s *summaries) after(partition int32, head, n int64) (summary frame.Summary) {
	if head != s.head {
		s.head = head
		clear(s.marks)
	}
	marks := s.marks[partition]
	for len(marks) > 0 && marks[len(marks)-1].Rows > n {
		marks = marks[:len(marks)-1]
	}
	if len(marks) > 0 {
		summary = marks[len(marks)-1]
	}
	for summary.Rows < n {
		// Large states are marked less often, so that marks take no more memory than rows.
		const markRows = 128
		start, step := head+summary.Rows, int64(max(markRows, summary.Size()/8))
		span := ranked.Span{Start: max(start-1, 0), End: min(start+step, head+n)}
		s.ids = s.rows.List(s.ids[:0], partition, span, false)
		s.rows.Read(s.ids, &s.batch)
		if summary = s.evaluator.Extend(summary, &s.batch, int(start-span.Start)); span.End == start+step {
			marks = append(marks, summary)
		}
	}
	if delete(s.marks, partition); len(marks) > 0 {
		s.marks[partition] = marks
	}
	return summary
}
