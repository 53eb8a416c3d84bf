package pending

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Write is a transaction's changes to one relation.
type Write struct {
	runtime.Write
	// Ahead is how many rows were too far ahead of the clock to move the watermark.
	Ahead int
	// Unclaimed says that some of the rows could conflict with others, and that no statement has claimed them.
	Unclaimed bool
}

// WriteTo returns the changes to a relation, or nil.
func (w *Work) WriteTo(o *catalog.Object) *Write {
	if i := slices.IndexFunc(w.Writes, func(write *Write) bool { return write.Object.ID == o.ID }); i >= 0 {
		return w.Writes[i]
	}
	return nil
}

// Layers returns a relation's rows in a committed state and the transaction's own changes to it, where it has them.
func (w *Work) Layers(state *runtime.State, o *catalog.Object) (layers []relation.Layer) {
	if rows := state.Stored(o.ID).Rows; rows != nil {
		layers = append(layers, relation.Layer{Relation: rows.As(o), Epoch: state.Epoch})
	}
	if write := w.WriteTo(o); write != nil {
		write.Own = write.Own.As(o) // another session may have added a column since the transaction wrote
		layers = append(layers, write.Own)
	}
	return layers
}

// ReportTimes tells of committed rows that were late, or far ahead of the clock.
func (w *Write) ReportTimes(notify func(*sqlerr.Error) error) error {
	stream := w.Object
	if stream.Watermark == nil {
		return nil
	}
	late, err := w.countLate()
	if err == nil && late > 0 {
		err = notify(sqlerr.Notice("%s late for stream %q", countRows(late), stream.Name).
			WithDetail("A late row is stored, but left out of sessions and of windows that had closed.").
			WithHint("SELECT * FROM %s WHERE _late lists them. A longer WATERMARK delay waits for more.", stream.Name))
	}
	if err == nil && w.Ahead > 0 {
		err = notify(sqlerr.Notice("%s too far ahead of the clock to move the watermark of stream %q", countRows(w.Ahead), stream.Name).
			WithDetail("Such a row is stored, and waits for its window.").
			WithHint("Check the sender's clock and time zone, create the stream with a larger max_clock_skew, or use FLUSH STREAM %s TO a time.", stream.Name))
	}
	return err
}

func (w *Write) countLate() (late int, err error) {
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
