package runtime

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/storage"
)

// largeDrop is the size of a table whose space is worth a checkpoint.
const largeDrop = 1 << 20

// stage puts a commit's rows where the journal can name them, unless the disk is nearly full.
// Definitions, ticks and tickets are never refused.
func (r *Runtime) stage(c *Commit) error {
	for _, w := range c.Writes {
		w.Committed = w.Own.Log.Segments()
		if w.Object.Plan == nil && slices.ContainsFunc(w.Committed, func(s *storage.Segment) bool { return s.Rows > 0 }) {
			if err := r.Store.CheckFloor(); err != nil {
				return err
			}
		}
		if err := r.Store.Stage(w.Committed); err != nil {
			return err
		}
	}
	return nil
}

// dropsMuch reports whether some changes drop rows that the base checkpoint would keep on disk until the next.
func (s *State) dropsMuch(changes []catalog.Change) bool {
	return slices.ContainsFunc(changes, func(change catalog.Change) bool {
		return change.New == nil && s.entry(change.Old.ID) != nil && s.entry(change.Old.ID).journaled.Log.Bytes() > largeDrop
	})
}
