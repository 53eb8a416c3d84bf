package storage

import (
	"context"
	"errors"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

const (
	segmentRows  = 4 * vector.BatchRows
	segmentBytes = 1 << 20
)

// A Writer copies rows into segments, and seals those that fill in the background, so that it holds little memory.
type Writer struct {
	store *Store
	rows  *vector.Batch

	// Epoch and Watermark are given to each segment as it is finished.
	Epoch     Epoch
	Watermark int64

	finished []*Segment
	// full are the last of those, and await a pack. sealing gives the outcomes of those before.
	full      []*Segment
	fullBytes int64
	sealing   []chan error
}

// NewWriter returns a writer with no rows.
func (s *Store) NewWriter(epoch Epoch, watermark int64) *Writer {
	return &Writer{store: s, Epoch: epoch, Watermark: watermark}
}

// Write adds a copy of b. Move Watermark over those rows only afterwards: a segment may end among them.
func (w *Writer) Write(b *vector.Batch) error {
	for rows := range vector.Ranges(b.Len) {
		if w.rows != nil && (w.rows.Len+len(rows) > segmentRows || w.rows.Size() >= segmentBytes) {
			if err := w.turn(); err != nil {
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

// Adopt adds the rows of a sealed segment, without copying them.
func (w *Writer) Adopt(s *Segment) {
	if w.rows != nil && w.rows.Len > 0 {
		w.full = append(w.full, w.finish())
	}
	w.finished = append(w.finished, s.After(w.Epoch, w.Watermark, window.End))
}

// turn ends a full segment, and starts one with as much room.
func (w *Writer) turn() error {
	if err := w.store.CheckRoom(); err != nil {
		return err
	}
	next := vector.NewBatchLike(w.rows)
	s := w.finish()
	w.rows, w.full, w.fullBytes = next, append(w.full, s), w.fullBytes+s.Bytes
	if w.fullBytes < w.store.packBytes() {
		return nil
	}
	err := w.await(1) // one can be written while another is synced
	full, outcome := w.full, make(chan error, 1)
	if w.full, w.fullBytes = nil, 0; w.store.Background(func(context.Context) { outcome <- w.store.sealAll(full) }) {
		w.sealing = append(w.sealing, outcome)
	}
	return err
}

// await returns when no more than so many packs are being written.
func (w *Writer) await(most int) (err error) {
	for ; len(w.sealing) > most; w.sealing = w.sealing[1:] {
		err = errors.Join(err, <-w.sealing[0])
	}
	return err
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
	if len(w.sealing) > 0 || w.fullBytes >= segmentBytes { // less can travel in the journal, and be packed at a checkpoint
		// What fails to be sealed stays in memory. The commit or checkpoint that needs it on disk reports the error.
		_ = errors.Join(w.store.sealAll(w.full), w.await(0))
	}
	segments := w.finished
	w.finished, w.full, w.fullBytes = nil, nil, 0
	return segments
}
