package storage

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// Never is later than every epoch.
const Never Epoch = math.MaxUint64

// Small segments at the end of a log are merged, mergeWidth of a size at a time, so that one-row commits
// are copied a few times each and end up in blocks worth scanning.
const (
	mergeWidth = 16
	mergeBelow = 32 << 10
)

// A Log is the changes to a relation, in the order of their epochs. One goroutine at a time appends, and any may read.
// The zero Log is empty.
type Log struct {
	mu                sync.RWMutex
	segments          []*Segment
	rows, retractions int64
	bytes             atomic.Int64
	past              history
}

// Append adds segments, none of which is earlier than the last.
func (l *Log) Append(segments ...*Segment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range segments {
		if s.Preceding = 0; len(l.segments) > 0 {
			last := l.segments[len(l.segments)-1]
			s.Preceding = last.Preceding + last.Rows
		}
		l.segments = append(l.segments, s)
		l.count(s, 1)
		for l.mergeTail() {
		}
	}
}

// Reset takes a log that has never been compacted back to what Segments returned earlier.
func (l *Log) Reset(segments []*Segment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replace(slices.Clone(segments))
}

func (l *Log) replace(segments []*Segment) {
	l.segments, l.rows, l.retractions = segments, 0, 0
	l.bytes.Store(0)
	for _, s := range segments {
		l.count(s, 1)
	}
}

func (l *Log) count(s *Segment, sign int64) {
	l.rows += sign * s.Rows
	l.retractions += sign * s.Retractions
	l.bytes.Add(sign * s.Bytes)
}

func (l *Log) mergeTail() bool {
	first := len(l.segments) - mergeWidth
	if first < 0 || l.segments[first].First <= l.past.settled() && l.past.settled() > 0 {
		return false
	}
	tier := func(s *Segment) int { return bits.Len64(uint64(s.Bytes)/256) / 4 }
	tail := l.segments[first:]
	unlike := func(s *Segment) bool { return s.Bytes >= mergeBelow || tier(s) > tier(tail[mergeWidth-1]) }
	if slices.ContainsFunc(tail, unlike) {
		return false
	}
	merged, err := merge(tail)
	if merged == nil || err != nil {
		return false // they stay as they are, and a reader meets any error
	}
	l.segments = slices.Replace(l.segments, first, len(l.segments), merged)
	return true
}

// Size returns how many rows the log has, and how many of those are retractions.
func (l *Log) Size() (rows, retractions int64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.rows, l.retractions
}

// Bytes is about how much memory all the rows would take.
func (l *Log) Bytes() int64 { return l.bytes.Load() }

// Backlog returns the bytes of the segments that have an epoch later than after, and the clock of the first.
func (l *Log) Backlog(after Epoch) (bytes, since int64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for _, s := range slices.Backward(from(l.segments, after)) {
		bytes, since = bytes+s.Bytes, s.Clock
	}
	return bytes, since
}

// Latest returns the last epoch with an entry, and the watermark then.
func (l *Log) Latest() (Epoch, int64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if len(l.segments) == 0 {
		return 0, window.Start
	}
	last := l.segments[len(l.segments)-1]
	return last.Last, last.Watermark
}

// Segments returns them all.
func (l *Log) Segments() []*Segment {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Clone(l.segments)
}

// from returns the segments that have an epoch later than after.
func from(segments []*Segment, after Epoch) []*Segment {
	return segments[sort.Search(len(segments), func(i int) bool { return segments[i].Last > after }):]
}

// Next returns the first epoch after the given one that has an entry, or Never.
func (l *Log) Next(after Epoch) (Epoch, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	later := from(l.segments, after)
	if len(later) == 0 {
		return Never, nil
	}
	if later[0].First > after {
		return later[0].First, nil
	}
	marks, err := later[0].readMarks()
	if err != nil {
		return 0, err
	}
	return marks[marksThrough(marks, after)].Epoch, nil
}

// Between returns the entries of the epochs that are later than after and no later than through.
// They stay readable whatever becomes of the log.
func (l *Log) Between(after, through Epoch) ([]Piece, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return appendPieces(nil, from(l.segments, after), after, through)
}

func appendPieces(pieces []Piece, segments []*Segment, after, through Epoch) ([]Piece, error) {
	for _, s := range segments {
		if s.First > through {
			break
		}
		piece := Piece{segment: s, end: s.Rows, Watermark: s.Watermark, Clock: s.Clock}
		if s.First <= after || s.Last > through {
			marks, err := s.readMarks()
			if err != nil {
				return nil, err
			}
			if skipped := marksThrough(marks, after); skipped > 0 {
				piece.first = marks[skipped-1].End
			}
			last := marks[marksThrough(marks, through)-1]
			piece.end, piece.Watermark, piece.Clock = last.End, last.Watermark, last.Clock
		}
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

func marksThrough(marks []mark, epoch Epoch) int {
	n, found := slices.BinarySearchFunc(marks, epoch, func(m mark, e Epoch) int { return cmp.Compare(m.Epoch, e) })
	return n + int(vector.BoolWord(found))
}

// Boundary returns the latest epoch, no later than limit, at which the log can be cut between segments.
func (l *Log) Boundary(limit Epoch) Epoch {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for i := len(l.segments) - len(from(l.segments, limit)); i > 0; i-- {
		if last := l.segments[i-1].Last; i == len(l.segments) || l.segments[i].First > last {
			return last
		}
	}
	return 0
}

// A Piece is some of a segment's rows, which may be none.
type Piece struct {
	Watermark  int64 // after them
	Clock      int64 // of their last epoch
	segment    *Segment
	first, end int64
}

// Len is the number of rows.
func (p Piece) Len() int { return int(p.end - p.first) }

// Bytes is about how much memory they take.
func (p Piece) Bytes() int64 { return p.segment.Bytes * (p.end - p.first) / max(p.segment.Rows, 1) }

// Emptied returns the end of the piece, which has no rows.
func (p Piece) Emptied() Piece {
	p.first = p.end
	return p
}

// MayRetract is false if no row has a negative weight.
func (p Piece) MayRetract() bool { return p.segment.Retractions > 0 }

// Read returns the rows, which may not be changed.
func (p Piece) Read() (*vector.Batch, error) {
	rows, err := p.segment.Read()
	if err != nil || p.Len() == rows.Len {
		return rows, err
	}
	part := new(vector.Batch)
	part.Gather(rows, vector.Identity(rows.Len)[p.first:p.end])
	return part, nil
}
