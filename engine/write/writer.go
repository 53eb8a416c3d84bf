package write

import (
	"errors"
	"io"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Writer checks one statement's rows and stages them. Its transaction gets them when it finishes.
type Writer struct {
	*completer
	staged *storage.Writer
	taken  []*storage.Segment
	// claimed says that the transaction has claimed the rows, and upserts that ON CONFLICT chose them.
	claimed, upserts bool

	rows     int
	met      []int64
	earliest int64
	ahead    int
}

// NewWriter returns one for a target.
func NewWriter(s Statement, target bind.Target) (*Writer, error) {
	c, err := newCompleter(s, target)
	return &Writer{completer: c, staged: c.runtime.Store.NewWriter(0, window.Start), earliest: window.End}, err
}

// Write borrows rows that have the target's given columns.
func (w *Writer) Write(given *vector.Batch) error {
	b, err := w.complete(given)
	if err != nil {
		return err
	}
	return w.add(b)
}

// add borrows rows that have been completed.
func (w *Writer) add(b *vector.Batch) error {
	if w.rows += b.Len; b.Len == 0 {
		return nil
	}
	if w.object.Watermark == nil {
		return w.staged.Write(b)
	}
	return w.writeTimed(&vector.Batch{Columns: b.Columns, Len: b.Len})
}

// retract borrows rows that the statement has read from its table.
func (w *Writer) retract(b *vector.Batch) error {
	return w.staged.Write(&vector.Batch{Columns: b.Columns, Len: b.Len, Weights: slices.Repeat([]int64{-1}, b.Len)})
}

// segments returns all that has been write.
func (w *Writer) segments() []*storage.Segment {
	w.taken = append(w.taken, w.staged.Take()...)
	return w.taken
}

func (w *Writer) indexes() []*catalog.Object { return w.Work().Catalog.Indexes(w.object.ID) }

func (w *Writer) layers() []relation.Layer { return w.Work().Layers(w.State(), w.object) }

// writeTimed judges lateness among the statement's own rows. What came before them is accounted for later.
func (w *Writer) writeTimed(b *vector.Batch) error {
	tracker, err := relation.NewTracker(w.object, w.staged.Watermark, w.runtime.Clock.Now())
	if err != nil {
		return err
	}
	times := b.Columns[w.object.Watermark.Column].Words
	met, ahead := tracker.Observe(times, w.met)
	b.Met, w.met, w.ahead, w.earliest = met, met, w.ahead+ahead, min(w.earliest, slices.Min(times))
	err = w.staged.Write(b)
	w.staged.Watermark = tracker.Watermark
	return err
}

// Finish gives the rows to the transaction, and returns how many were added.
func (w *Writer) Finish() (int, error) {
	segments := w.segments()
	if len(segments) == 0 {
		return 0, nil
	}
	indexes := w.indexes()
	write := w.Work().WriteTo(w.object)
	if write == nil {
		own := relation.Layer{Relation: relation.New(vector.Kinds(w.object.Shape())).Within(w.runtime.Space)}
		write = &pending.Write{Write: runtime.Write{Object: w.object, Indexes: indexes, Checked: w.State().Epoch, Own: own, Earliest: window.End}}
		w.Work().Writes = append(w.Work().Writes, write)
	}
	write.Own.Epoch++
	write.Earliest, write.Ahead = min(write.Earliest, w.earliest), write.Ahead+w.ahead
	watermark := int64(window.Start) // the commit will apply the stream's own again, which can only be later
	for _, layer := range w.layers() {
		_, reached := layer.Log.Latest()
		watermark = max(watermark, reached)
	}
	for _, segment := range segments {
		write.Own.Log.Append(segment.After(write.Own.Epoch, watermark, w.earliest))
	}
	write.Zone, write.Upserts = w.Zone(), write.Upserts || w.upserts
	_, retractions := write.Own.Log.Size()
	write.Unclaimed = write.Unclaimed || !w.claimed && (len(indexes) > 0 || retractions > 0)
	return w.rows, w.checkAgainstTable(indexes)
}

// checkAgainstTable checks the statement's changes, once its transaction has them, against the latest rows.
func (w *Writer) checkAgainstTable(indexes []*catalog.Object) error {
	layers := w.layers()
	if last, _ := layers[0].Log.Latest(); last > layers[0].Epoch && !w.claimed {
		layers[0].Epoch = w.runtime.Epoch()
		if err := relation.CheckRetractions(w.taken, layers); err != nil {
			return err
		}
	}
	err := relation.CheckKeys(w.object, indexes, w.taken, layers, w.Zone())
	if err != nil && w.upserts && !w.claimed {
		rows, unread := claim.Touched(indexes, w.taken)
		if disturbed, _ := w.disturbed(rows); disturbed && unread == nil {
			return relation.ErrConflict // ON CONFLICT could not see the duplicate
		}
	}
	return err
}

// Copy writes all that r has, and finishes.
func (w *Writer) Copy(r pgcopy.Reader) (rows int, err error) {
	w.locate = r.Locate
	for {
		b, err := r.Next()
		if errors.Is(err, io.EOF) {
			return w.Finish()
		}
		if err == nil && b.Len > 0 {
			err = errors.Join(w.Context().Err(), w.Write(b))
		}
		if err != nil {
			return 0, err
		}
	}
}
