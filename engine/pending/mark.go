package pending

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
)

// A Mark is how far some work had come.
type Mark struct {
	changes, examined, standIns int // how many there were
	base, catalog               *catalog.Catalog
	writes                      []savedWrite
}

// A savedWrite has the log's segments too, because appending merges them.
type savedWrite struct {
	Write
	segments []*storage.Segment
}

// Mark returns a point to which the work can be rewound.
func (w *Work) Mark() Mark {
	m := Mark{changes: len(w.Changes), examined: len(w.Examined), standIns: len(w.StandIns), base: w.Base, catalog: w.Catalog}
	for _, write := range w.Writes {
		m.writes = append(m.writes, savedWrite{*write, write.Own.Log.Segments()})
	}
	return m
}

// Rewind undoes what has been done since a mark. As in PostgreSQL, serial numbers stay drawn.
func (w *Work) Rewind(m Mark) {
	w.dropStandIns(m.standIns)
	w.Changes, w.Examined, w.StandIns = w.Changes[:m.changes], w.Examined[:m.examined], w.StandIns[:m.standIns]
	w.Base, w.Catalog, w.Writes = m.base, m.catalog, w.Writes[:len(m.writes)]
	for i, saved := range m.writes {
		*w.Writes[i] = saved.Write
		saved.Own.Rewind(saved.segments)
	}
}
