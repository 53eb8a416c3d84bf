package storage

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// WatermarkAt returns the last watermark up to an epoch that is short of window.End, and whether the log had ended by then.
func (l *Log) WatermarkAt(epoch Epoch) (watermark int64, ended bool, err error) {
	for {
		m, err := l.lastWhere(func(e Epoch, _ int64) bool { return e <= epoch })
		switch {
		case err != nil || m.Epoch == 0:
			return window.Start, ended, err
		case m.Watermark != window.End:
			return m.Watermark, ended, nil
		}
		epoch, ended = m.Epoch-1, true
	}
}

// Greatest returns the greatest word in a column, which must be the same one at every call, or window.Start.
func (s *Segment) Greatest(column int) (int64, error) {
	if known := s.greatest.Load(); known != nil {
		return *known, nil
	}
	c, err := s.load()
	if err != nil {
		return 0, err
	}
	greatest, v := int64(window.Start), c.rows.Columns[column]
	for row, word := range v.Words {
		if !v.IsNull(row) {
			greatest = max(greatest, word)
		}
	}
	s.greatest.Store(&greatest)
	return greatest, nil
}

// Expire frees the segments up to an epoch that are expired, and reports whether there were any. Each run of them
// leaves an entry with no rows, which keeps its watermark and clock. One goroutine at a time may call it.
func (l *Log) Expire(through Epoch, kinds []vector.Kind, expired func(*Segment) (bool, error)) (bool, error) {
	gone, segments := map[*Segment]bool{}, l.Segments()
	for _, s := range segments[:len(segments)-len(from(segments, through))] {
		is, err := expired(s) // which may read it, so the log is not locked
		if err != nil {
			return false, err
		}
		if is {
			gone[s] = true
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.ContainsFunc(l.segments, func(s *Segment) bool { return gone[s] && s.Rows > 0 }) {
		return false, nil
	}
	var kept []*Segment
	for i, s := range l.segments {
		if !gone[s] {
			kept = append(kept, s)
			continue
		}
		if s.Rows > 0 {
			l.past.Earliest = max(l.past.Earliest, s.Last)
		}
		if i+1 == len(l.segments) || !gone[l.segments[i+1]] {
			trace := NewSegment(vector.NewBatch(kinds), s.Last, s.Watermark)
			trace.Clock, trace.Preceding = s.Clock, s.Preceding+s.Rows
			kept = append(kept, trace)
		}
	}
	l.replace(kept)
	return true, nil
}
