package relation

import (
	"slices"

	"github.com/streamsql/streamsql/storage"
)

// Rewind takes a transaction's own changes back to the layer's epoch, at which the log had the given segments.
// It costs what it undoes, so a transaction may go back often.
func (l Layer) Rewind(segments []*storage.Segment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tallies = slices.DeleteFunc(l.tallies, func(t *tally) bool { // one that fails is built again, and its reader meets the error
		if t.epoch <= l.Epoch {
			return false
		}
		undone, err := l.Log.Between(l.Epoch, t.epoch)
		t.epoch = l.Epoch
		return err != nil || t.applyAll(l.Relation, undone, -1) != nil
	})
	l.filings, l.wider, l.widerFor = nil, nil, nil
	l.Log.Reset(segments)
}
