package runtime

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// switchedAt returns the entry of a stand-in that has taken another's place at an epoch.
func (e entry) switchedAt(epoch storage.Epoch) *entry {
	e.switched = epoch
	e.view.ServeFrom(epoch)
	return &e
}

// endService must come before the epoch of some changes can be seen. It keeps the flows that they drop from taking
// that epoch, and returns those that stand-ins replace, which hold on to their inputs until they are retired.
func (r *Runtime) endService(before *State, changes []catalog.Change) (replaced []catalog.ID) {
	for _, change := range changes {
		switch old := change.Old; {
		case old == nil || old.Plan == nil || before.entry(old.ID) == nil:
		case change.New == nil:
			before.entry(old.ID).view.ServeUntil(before.Epoch + 1)
		case old.Replaces != 0 && before.entry(old.Replaces) != nil:
			replaced = append(replaced, old.Replaces)
			r.mu.Lock()
			r.retiring[old.Replaces] = before.entry(old.Replaces).view
			r.mu.Unlock()
		}
	}
	return replaced
}

// retire stops replaced flows once they have done what statements that began before the switch, and sinks, need of them.
func (r *Runtime) retire(before *State, replaced []catalog.ID) {
	needed := r.isPinnedThrough(before.Epoch) ||
		slices.ContainsFunc(replaced, func(id catalog.ID) bool { return before.Catalog.ByID(id).Kind == ast.Sink })
	for i := 0; needed && i < len(replaced); i++ {
		_ = before.entry(replaced[i]).view.Await(r.ctx, before.Epoch) // its readers meet the error
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range replaced {
		before.entry(id).stop(flow.ErrRetired)
		delete(r.retiring, id)
	}
}

func (r *Runtime) isPinnedThrough(last storage.Epoch) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for epoch := range r.pins {
		if epoch <= last {
			return true
		}
	}
	return false
}

// endReaders stops what follows a stored object that is gone.
func (r *Runtime) endReaders(o *catalog.Object, e *entry, replaced bool) {
	cause := sqlerr.New(pgerrcode.UndefinedTable, "%s %q was dropped", o.Noun(), o.Name)
	if replaced {
		cause = sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "%s %q was replaced", o.Noun(), o.Name).
			WithHint("Start again from its contents.")
	} else if e.stop != nil {
		e.stop(cause)
	}
	r.cancelQueries(o.ID, cause)
	r.subscriptions.End(o.ID, cause)
}

// DropStandIns drops those of some stand-ins that are still there and have replaced nothing.
func (r *Runtime) DropStandIns(standIns []*catalog.Object) error {
	c := new(Commit)
	for _, o := range standIns {
		if r.State().Catalog.ByID(o.ID) == o {
			c.Changes = append(c.Changes, catalog.Change{Old: o})
		}
	}
	if len(c.Changes) == 0 {
		return nil
	}
	return r.Commit(c)
}
