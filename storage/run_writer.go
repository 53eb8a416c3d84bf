package storage

import (
	"encoding/binary"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

const (
	// pageBytes is what the search for one place reads.
	pageBytes = 8 << 10
	// A run ends at these, so that its filter takes little memory to build and its disk is freed a piece at a time.
	runBytes = 64 << 20
	runRows  = 512 << 10
)

// A RunWriter makes consecutive runs of rows that come in the order of their places.
type RunWriter struct {
	store    *Store
	filtered bool

	page    *vector.Batch
	encoded []byte
	summary RunSummary
	table   *tableWriter // nil while the run is small
	runs    []Run
}

// WriteRuns returns what fill writes. Runs that will be searched should be filtered.
func (s *Store) WriteRuns(filtered bool, fill func(*RunWriter) error) ([]Run, error) {
	w := &RunWriter{store: s, filtered: filtered}
	err := fill(w)
	if err == nil {
		err = w.endRun()
	}
	if w.table != nil {
		s.abandon(w.table)
	}
	return w.runs, err
}

// Write adds copies of the chosen rows of b.
func (w *RunWriter) Write(b *vector.Batch, rows []int32) error {
	if w.page == nil {
		w.page = vector.NewBatch(b.Kinds())
	}
	for len(rows) > 0 {
		full := w.store.smallRun
		if w.table != nil {
			full = min(full, pageBytes)
		}
		if w.page.Size() >= full-full/8 {
			if err := w.writePage(); err != nil {
				return err
			}
			continue
		}
		n := b.Fitting(rows, full-w.page.Size())
		w.page.Append(b, rows[:n])
		rows = rows[n:]
	}
	return nil
}

func (w *RunWriter) notePage() {
	places := Places(w.page)
	if w.summary.Rows == 0 {
		w.summary.Low = places[0]
	}
	w.summary.High = places[len(places)-1]
	w.summary.Rows += int64(w.page.Len)
	w.summary.Bytes += int64(w.page.Size())
}

func (w *RunWriter) writePage() (err error) {
	if err := w.store.CheckRoom(); err != nil {
		return err
	}
	if w.table == nil {
		if w.table, err = w.store.newTableWriter(); err != nil {
			return err
		}
	}
	t := w.table
	var spelled [8]byte
	for i := 0; w.filtered && i < w.page.Len; i++ {
		binary.LittleEndian.PutUint64(spelled[:], uint64(Places(w.page)[i]))
		t.filter.AddKey(spelled[:])
	}
	w.notePage()
	w.encoded, t.pages = w.page.Encode(w.encoded[:0]), t.pages+1
	w.page.Reset()
	err = t.Set(binary.BigEndian.AppendUint32(pageKey(t.id, w.summary.High), t.pages), w.encoded)
	if err != nil || w.summary.Bytes < runBytes && w.summary.Rows < runRows {
		return err
	}
	return w.endRun()
}

func (w *RunWriter) endRun() error {
	switch {
	case w.page == nil || w.page.Len == 0:
	case w.table == nil:
		w.notePage()
		w.runs = append(w.runs, Run{RunSummary: w.summary, small: NewSegment(w.page, 0, window.Start)})
	default:
		if err := w.writePage(); err != nil {
			return err
		}
	}
	t := w.table
	if t == nil {
		return nil
	}
	if w.filtered {
		if err := t.Set(filterKey(t.id), t.filter.Finish(nil)); err != nil {
			return err
		}
	}
	w.table = nil
	ingested, err := w.store.ingest(t)
	if err == nil {
		w.runs, w.summary = append(w.runs, Run{RunSummary: w.summary, table: ingested}), RunSummary{}
	}
	return err
}
