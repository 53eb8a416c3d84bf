package feed

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A transaction turns changes into additions and retractions. Nothing else writes its relation, so none conflicts.
type transaction struct {
	*Feeder
	staged *storage.Writer
	own    relation.Layer
	// position and lag are those of the last change that had any.
	position []byte
	lag      int64
	ended    bool
	earliest int64 // as in an Update
}

func (f *Feeder) begin() *transaction {
	own := relation.Layer{Relation: relation.New(vector.Kinds(f.Object.Shape())).Within(f.Space)}
	return &transaction{Feeder: f, staged: f.Space.Store.NewWriter(0, window.Start), own: own, earliest: window.End}
}

// take applies changes up to the next position.
func (t *transaction) take(next func() (exec.Change, error)) error {
	for {
		change, err := next()
		if err == nil {
			err = t.apply(change)
		}
		if err != nil {
			return err
		}
		if change.Position != nil {
			t.position, t.lag, t.ended = append([]byte{}, change.Position...), change.Lag, change.Ended
			return nil
		}
	}
}

func (t *transaction) commitAlone(ctx context.Context, feed exec.Feed) error {
	if err := t.take(func() (exec.Change, error) { return feed.Next(ctx) }); err != nil {
		return err
	}
	if timed, ok := feed.(*partitioned); ok && t.Object.Watermark != nil {
		t.staged.Watermark = timed.cursor.Watermark()
	}
	if t.ended {
		t.staged.Watermark = window.End
	}
	return commit(t)
}

// commit makes transactions durable in one epoch.
func commit(transactions ...*transaction) (err error) {
	defer sqlerr.Recover(&err)
	var updates []Update
	for _, t := range transactions {
		updates = append(updates, Update{t.Object, t.finish(), t.position, t.earliest})
	}
	return transactions[0].Host.Commit(updates)
}

func (t *transaction) apply(change exec.Change) error {
	if change.Truncate {
		if err := t.truncate(); err != nil {
			return err
		}
	}
	switch {
	case change.Rows == nil || change.Rows.Len == 0:
		return nil
	case t.Object.PrimaryKey != nil:
		return t.upsert(change)
	case t.Object.Watermark != nil:
		return t.writeTimed(change.Rows)
	}
	return t.staged.Write(change.Rows)
}

func (t *transaction) writeTimed(b *vector.Batch) error {
	times := b.Columns[t.Object.Watermark.Column].Words
	if t.earliest = min(t.earliest, slices.Min(times)); !t.Object.Sequential { // its partitions have judged its rows
		return t.staged.Write(b)
	}
	tracker, err := relation.NewTracker(t.Object, t.staged.Watermark, t.Config.Clock.Now())
	if err != nil {
		return err
	}
	met, _ := tracker.Observe(times, nil)
	err = t.staged.Write(&vector.Batch{Columns: b.Columns, Len: b.Len, Met: met})
	t.staged.Watermark = tracker.Watermark
	return err
}

// settle moves what has been staged to the transaction's own layer.
func (t *transaction) settle() {
	t.own.Epoch++
	for _, segment := range t.staged.Take() {
		t.own.Log.Append(segment.After(t.own.Epoch, window.Start, window.End))
	}
}

// read visits the rows that find chooses from the table as the transaction has it.
func (t *transaction) read(find func([]relation.Layer) ([]relation.Chunk, error), visit func(*vector.Batch) error) error {
	t.settle()
	committed, _, release := t.Host.Committed()
	defer release()
	layers := []relation.Layer{committed}
	if rows, _ := t.own.Log.Size(); rows > 0 {
		layers = append(layers, t.own)
	}
	chunks, err := find(layers)
	for i := 0; err == nil && i < len(chunks); i++ {
		var b *vector.Batch
		if b, err = chunks[i].Read(); err == nil && b.Len > 0 {
			err = visit(b)
		}
	}
	return err
}

func (t *transaction) truncate() error {
	return t.read(func(layers []relation.Layer) ([]relation.Chunk, error) {
		return relation.Scan(vector.Positions(len(t.own.Kinds)), nil, layers...)
	}, t.retract)
}

func (t *transaction) retract(b *vector.Batch) error {
	return t.staged.Write(&vector.Batch{Columns: b.Columns, Len: b.Len, Weights: slices.Repeat([]int64{-1}, b.Len)})
}

// finish returns all the changes. They have at least one entry, which carries the watermark.
func (t *transaction) finish() relation.Layer {
	t.settle()
	if last, watermark := t.own.Log.Latest(); last == 0 || watermark < t.staged.Watermark {
		t.own.Log.Append(storage.NewSegment(vector.NewBatch(t.own.Kinds), t.own.Epoch, t.staged.Watermark))
	}
	return t.own
}
