package storage

import (
	"errors"
	"slices"
	"time"
)

// ErrForgotten says that a log no longer has every change that was asked for.
var ErrForgotten = errors.New("the changes are no longer kept")

// retiredBytes is the size up to which retired segments are merged, so that a day of them is a short list.
const retiredBytes = 256 << 10

// A Retention bounds the changes that a log keeps after a Rewrite has replaced them.
type Retention struct {
	Age   time.Duration
	Bytes int64
}

// A history is the entries that Rewrite has replaced. Only Changes and NextChange read it.
type history struct {
	Earliest  Epoch       // every change after it is kept
	Compacted Epoch       // the log's own entries up to it are a sum
	Retired   []time.Time // when each segment was replaced
	segments  []*Segment
}

// settled is the last epoch whose entries are not as they were appended, or zero.
func (h history) settled() Epoch { return max(h.Compacted, h.Earliest) }

func historyList(name string) string { return name + " history" }

// SaveIn adds the log and its history to a checkpoint.
func (l *Log) SaveIn(c *Checkpoint, name string) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if c.Lists[name] = slices.Clone(l.segments); l.past.settled() == 0 {
		return
	}
	if c.histories == nil {
		c.histories = map[string]history{}
	}
	c.Lists[historyList(name)], c.histories[name] = l.past.segments, l.past
}

// Restore fills an empty log with what SaveIn added to a checkpoint.
func (l *Log) Restore(c *Checkpoint, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.past = c.histories[name]
	l.past.segments = c.Lists[historyList(name)]
	l.replace(slices.Clone(c.Lists[name]))
}

// Rewrite replaces the entries up to a Boundary by their sum, and moves them to the history.
// It does nothing if a merge has since spanned that epoch. One goroutine at a time may call it or Forget.
func (l *Log) Rewrite(through Epoch, sum []*Segment, now time.Time) error {
	l.mu.RLock()
	recent := from(l.segments, l.past.Compacted)
	retired, spanned := slices.Clone(recent[:len(recent)-len(from(recent, through))]), l.spans(through)
	l.mu.RUnlock()
	if spanned {
		return nil
	}
	retired, err := coalesce(retired)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spans(through) {
		return nil
	}
	l.past.Compacted = through
	l.past.segments = slices.Concat(l.past.segments, retired)
	l.past.Retired = slices.Concat(l.past.Retired, slices.Repeat([]time.Time{now}, len(retired)))
	l.replace(slices.Concat(sum, from(l.segments, through)))
	return nil
}

func (l *Log) spans(epoch Epoch) bool {
	later := from(l.segments, epoch)
	return len(later) > 0 && later[0].First <= epoch
}

// coalesce merges runs of small segments.
func coalesce(segments []*Segment) (merged []*Segment, err error) {
	for len(segments) > 0 {
		n, bytes := 1, segments[0].Bytes
		for ; n < len(segments) && bytes+segments[n].Bytes <= retiredBytes; n++ {
			bytes += segments[n].Bytes
		}
		run := segments[:n]
		if segments = segments[n:]; n > 1 {
			whole, err := merge(run)
			if err != nil {
				return nil, err
			}
			if whole != nil {
				run = []*Segment{whole}
			}
		}
		merged = append(merged, run...)
	}
	return merged, nil
}

// Forget drops the history that is past a retention, and reports whether there was any.
func (l *Log) Forget(keep Retention, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	h := &l.past
	first, bytes := len(h.segments), int64(0)
	for ; first > 0; first-- {
		if bytes += h.segments[first-1].Bytes; bytes > keep.Bytes || now.Sub(h.Retired[first-1]) >= keep.Age {
			break
		}
	}
	if first > 0 {
		h.Earliest = h.segments[first-1].Last
		h.segments, h.Retired = slices.Clone(h.segments[first:]), h.Retired[first:]
	}
	return first > 0
}

// Expiry returns when Forget will next have history to drop for its age, or the zero time.
func (l *Log) Expiry(keep Retention) time.Time {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if len(l.past.Retired) == 0 {
		return time.Time{}
	}
	return l.past.Retired[0].Add(keep.Age)
}

// Earliest returns the epoch after which the log has every change.
func (l *Log) Earliest() Epoch {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.past.Earliest
}

// Compacted returns the epoch up to which the log's entries are a sum.
func (l *Log) Compacted() Epoch {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.past.Compacted
}

// appended returns the segments that have an epoch later than after, as they were before any Rewrite.
func (l *Log) appended(after Epoch) (lists [2][]*Segment, err error) {
	if after < l.past.Earliest {
		return lists, ErrForgotten
	}
	return [2][]*Segment{from(l.past.segments, after), from(l.segments, max(after, l.past.Compacted))}, nil
}

// Changes is Between as if there had been no Rewrite.
func (l *Log) Changes(after, through Epoch) (pieces []Piece, err error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	lists, err := l.appended(after)
	for i := 0; err == nil && i < len(lists); i++ {
		pieces, err = appendPieces(pieces, lists[i], after, through)
	}
	return pieces, err
}

// NextChange returns the first epoch after the given one for which Changes has rows, or Never.
func (l *Log) NextChange(after Epoch) (Epoch, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	lists, err := l.appended(after)
	for _, segments := range lists {
		for _, s := range segments {
			if epoch, err := s.nextChange(after); epoch != Never || err != nil {
				return epoch, err
			}
		}
	}
	return Never, err
}

func (s *Segment) nextChange(after Epoch) (Epoch, error) {
	if s.Rows == 0 {
		return Never, nil
	}
	marks, err := s.readMarks()
	if err != nil {
		return Never, err
	}
	skipped, passed := marksThrough(marks, after), int64(0)
	if skipped > 0 {
		passed = marks[skipped-1].End
	}
	for _, m := range marks[skipped:] {
		if m.End > passed {
			return m.Epoch, nil
		}
	}
	return Never, nil
}
