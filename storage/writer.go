package storage

import (
	"github.com/streamsql/streamsql/vector"
)

const (
	segmentRows  = 4 * vector.BatchRows
	segmentBytes = 1 << 20
)

// A Writer copies rows into segments, and seals each that fills, so that it holds little memory.
type Writer struct {
	store *Store
	rows  *vector.Batch

	// Epoch and Watermark are given to each segment as it is finished.
	Epoch     Epoch
	Watermark int64

	finished []*Segment
}

// NewWriter returns a writer with no rows.
func (s *Store) NewWriter(epoch Epoch, watermark int64) *Writer {
	return &Writer{store: s, Epoch: epoch, Watermark: watermark}
}

// Write adds a copy of b. Move Watermark over those rows only afterwards: a segment may end among them.
func (w *Writer) Write(b *vector.Batch) error {
	for rows := range vector.Ranges(b.Len) {
		if w.rows != nil && (w.rows.Len+len(rows) > segmentRows || w.rows.Size() >= segmentBytes) {
			if err := w.store.Seal(w.finish()); err != nil {
				return err
			}
		}
		if w.rows == nil {
			w.rows = vector.NewBatch(b.Kinds())
		}
		w.rows.Append(b, rows)
	}
	return nil
}

func (w *Writer) finish() *Segment {
	s := NewSegment(w.rows, w.Epoch, w.Watermark)
	w.rows, w.finished = nil, append(w.finished, s)
	return s
}

// Take returns what has been written since the last call.
func (w *Writer) Take() []*Segment {
	if w.rows != nil {
		w.finish()
	}
	segments := w.finished
	w.finished = nil
	return segments
}
