package storage

import (
	"slices"
	"sort"

	"github.com/streamsql/streamsql/window"
)

// ClockAt returns the clock of the last entry that is no later than an epoch, or window.Start.
func (l *Log) ClockAt(epoch Epoch) (int64, error) {
	m, err := l.lastWhere(func(e Epoch, _ int64) bool { return e <= epoch })
	return m.Clock, err
}

// LastBefore returns the last epoch with an entry whose clock is before the given one, or zero.
func (l *Log) LastBefore(clock int64) (Epoch, error) {
	m, err := l.lastWhere(func(_ Epoch, c int64) bool { return c < clock })
	return m.Epoch, err
}

// lastWhere returns the last of the leading entries for which early is true.
func (l *Log) lastWhere(early func(Epoch, int64) bool) (mark, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	last := mark{Clock: window.Start}
	whole := sort.Search(len(l.segments), func(i int) bool { return !early(l.segments[i].Last, l.segments[i].Clock) })
	if whole > 0 {
		s := l.segments[whole-1]
		last = mark{s.Last, s.Rows, s.Watermark, s.Clock}
	}
	if whole == len(l.segments) {
		return last, nil
	}
	marks, err := l.segments[whole].readMarks()
	if n := sort.Search(len(marks), func(i int) bool { return !early(marks[i].Epoch, marks[i].Clock) }); n > 0 {
		last = marks[n-1]
	}
	return last, err
}

// Trim drops the segments that end no later than an epoch, except for the log's last.
func (l *Log) Trim(through Epoch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if dropped := min(len(l.segments)-len(from(l.segments, through)), len(l.segments)-1); dropped > 0 {
		l.replace(slices.Clone(l.segments[dropped:]))
	}
}

// Preceding is how many rows the log had had before the piece.
func (p Piece) Preceding() int64 { return p.segment.Preceding + p.first }

// FillClocks gives each row the clock of its epoch.
func (p Piece) FillClocks(clocks []int64) error {
	marks, err := p.segment.readMarks()
	row := p.first
	for _, m := range marks[sort.Search(len(marks), func(i int) bool { return marks[i].End > row }):] {
		for end := min(m.End, p.end); row < end; row++ {
			clocks[row-p.first] = m.Clock
		}
		if row == p.end {
			break
		}
	}
	return err
}
