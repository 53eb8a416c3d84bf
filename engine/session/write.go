package session

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/claim"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A pendingWrite is a transaction's changes to one relation.
type pendingWrite struct {
	runtime.Write
	ahead int // how many rows were too far ahead of the clock to move the watermark
	// unclaimed says that some of the rows could conflict with others, and that no statement has claimed them.
	unclaimed bool
}

func (t *transaction) writeTo(o *catalog.Object) *pendingWrite {
	if i := slices.IndexFunc(t.writes, func(w *pendingWrite) bool { return w.Object.ID == o.ID }); i >= 0 {
		return t.writes[i]
	}
	return nil
}

// A writer checks one statement's rows and stages them. Its transaction gets them when it finishes.
type writer struct {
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

func (x *execution) newWriter(target bind.Target) (*writer, error) {
	c, err := x.newCompleter(target)
	return &writer{completer: c, staged: x.runtime.Store.NewWriter(0, window.Start), earliest: window.End}, err
}

// write borrows rows that have the target's given columns.
func (w *writer) write(given *vector.Batch) error {
	b, err := w.complete(given)
	if err != nil {
		return err
	}
	return w.add(b)
}

// add borrows rows that have been completed.
func (w *writer) add(b *vector.Batch) error {
	if w.rows += b.Len; b.Len == 0 {
		return nil
	}
	if w.object.Watermark == nil {
		return w.staged.Write(b)
	}
	return w.writeTimed(&vector.Batch{Columns: b.Columns, Len: b.Len})
}

// retract borrows rows that the statement has read from its table.
func (w *writer) retract(b *vector.Batch) error {
	return w.staged.Write(&vector.Batch{Columns: b.Columns, Len: b.Len, Weights: slices.Repeat([]int64{-1}, b.Len)})
}

// segments returns all that has been staged.
func (w *writer) segments() []*storage.Segment {
	w.taken = append(w.taken, w.staged.Take()...)
	return w.taken
}

func (w *writer) indexes() []*catalog.Object { return w.binder.Catalog.Indexes(w.object.ID) }

// writeTimed judges lateness among the statement's own rows. What came before them is accounted for later.
func (w *writer) writeTimed(b *vector.Batch) error {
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

// finish gives the rows to the transaction, and returns how many were added.
func (w *writer) finish() (int, error) {
	segments := w.segments()
	if len(segments) == 0 {
		return 0, nil
	}
	indexes := w.indexes()
	pending := w.txn.writeTo(w.object)
	if pending == nil {
		own := relation.Layer{Relation: relation.New(vector.Kinds(w.object.Shape())).Within(w.runtime.Space)}
		pending = &pendingWrite{Write: runtime.Write{Object: w.object, Indexes: indexes, Checked: w.state.Epoch, Own: own, Earliest: window.End}}
		w.txn.writes = append(w.txn.writes, pending)
	}
	pending.Own.Epoch++
	pending.Earliest, pending.ahead = min(pending.Earliest, w.earliest), pending.ahead+w.ahead
	watermark := int64(window.Start) // the commit will apply the stream's own again, which can only be later
	for _, layer := range w.layers(w.object) {
		_, reached := layer.Log.Latest()
		watermark = max(watermark, reached)
	}
	for _, segment := range segments {
		pending.Own.Log.Append(segment.After(pending.Own.Epoch, watermark, w.earliest))
	}
	pending.Zone, pending.Upserts = w.zone, pending.Upserts || w.upserts
	_, retractions := pending.Own.Log.Size()
	pending.unclaimed = pending.unclaimed || !w.claimed && (len(indexes) > 0 || retractions > 0)
	return w.rows, w.checkAgainstTable(indexes)
}

// checkAgainstTable checks the statement's changes, once its transaction has them, against the latest rows.
func (w *writer) checkAgainstTable(indexes []*catalog.Object) error {
	layers := w.layers(w.object)
	if last, _ := layers[0].Log.Latest(); last > layers[0].Epoch && !w.claimed {
		layers[0].Epoch = w.runtime.Epoch()
		if err := relation.CheckRetractions(w.taken, layers); err != nil {
			return err
		}
	}
	err := relation.CheckKeys(w.object, indexes, w.taken, layers, w.zone)
	if err != nil && w.upserts && !w.claimed {
		rows, unread := claim.Touched(indexes, w.taken)
		if disturbed, _ := w.disturbed(rows); disturbed && unread == nil {
			return relation.ErrConflict // ON CONFLICT could not see the duplicate
		}
	}
	return err
}

// reportTimes tells the client of committed rows that were late, or far ahead of the clock.
func (s *Session) reportTimes(client Client, w *pendingWrite) error {
	stream := w.Object
	if stream.Watermark == nil {
		return nil
	}
	late, err := countLate(w)
	if err == nil && late > 0 {
		err = s.notify(client, sqlerr.Notice("%s late for stream %q", countRows(late), stream.Name).
			WithDetail("A late row is stored, but left out of sessions and of windows that had closed.").
			WithHint("SELECT * FROM %s WHERE _late lists them. A longer WATERMARK delay waits for more.", stream.Name))
	}
	if err == nil && w.ahead > 0 {
		err = s.notify(client, sqlerr.Notice("%s too far ahead of the clock to move the watermark of stream %q", countRows(w.ahead), stream.Name).
			WithDetail("Such a row is stored, and waits for its window.").
			WithHint("Check the sender's clock and time zone, create the stream with a larger max_clock_skew, or use FLUSH STREAM %s TO a time.", stream.Name))
	}
	return err
}

func countLate(w *pendingWrite) (late int, err error) {
	for _, segment := range w.Committed {
		if !segment.MayBeLate() {
			continue
		}
		b, err := segment.Read()
		if err != nil {
			return 0, err
		}
		for row, met := range b.Met {
			late += int(vector.BoolWord(b.Columns[w.Object.Watermark.Column].Words[row] < met))
		}
	}
	return late, nil
}

func countRows(n int) string {
	if n == 1 {
		return "1 row was"
	}
	return fmt.Sprintf("%d rows were", n)
}
