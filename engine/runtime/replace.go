package runtime

import (
	"context"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// switchedAt returns the entry of a stand-in that has taken another's place at an epoch.
func (e entry) switchedAt(epoch storage.Epoch, o *catalog.Object) *entry {
	e.switched = epoch
	e.view.ServeFrom(storage.Epoch(o.SendsFrom))
	return &e
}

// Switch makes a commit that puts stand-ins in service, and leaves the catalog as after.
//
// First each old sink and its stand-in are held at one epoch, and the old one shows all up to it. The commit records
// that the new one sends what follows. So no row is lost or sent twice, wherever a crash comes.
func (r *Runtime) Switch(ctx context.Context, c *Commit, standIns []*catalog.Object, after *catalog.Catalog) error {
	sinks := slices.DeleteFunc(slices.Clone(standIns), func(o *catalog.Object) bool { return o.Kind != ast.Sink })
	if len(sinks) == 0 {
		return r.Commit(c)
	}
	r.switching.Lock()
	defer r.switching.Unlock()
	s, release := r.hold(sinks)
	defer release()
	for _, standIn := range sinks {
		if old := s.entry(standIn.Replaces); old != nil {
			if err := old.view.Finish(ctx, s.Epoch); err != nil {
				return errUnsent(ctx, standIn, err)
			}
		}
		if o := after.ByID(standIn.ID); o != nil {
			next := o.Draft()
			next.SendsFrom = uint64(s.Epoch + 1)
			c.Changes = append(c.Changes, catalog.Change{Old: o, New: next})
		}
	}
	return r.Commit(c)
}

// hold keeps some stand-ins, and those that they replace, at the pinned state that it returns until release is called.
func (r *Runtime) hold(standIns []*catalog.Object) (s *State, release func()) {
	r.leader <- struct{}{}
	defer func() { <-r.leader }()
	s = r.Pin()
	each := func(state *State, visit func(*flow.View)) {
		for _, o := range standIns {
			for _, id := range []catalog.ID{o.ID, o.Replaces} {
				if e := state.entry(id); e != nil {
					visit(e.view)
				}
			}
		}
	}
	each(s, func(v *flow.View) { v.ServeUntil(s.Epoch + 1) })
	return s, func() {
		each(r.State(), (*flow.View).ServeOn)
		r.Unpin(s)
	}
}

func errUnsent(ctx context.Context, sink *catalog.Object, cause error) error {
	if ctx.Err() != nil {
		return cause
	}
	return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "cannot rebuild %s, which has rows that it has not sent", sink).
		WithDetail("It is failing: %s.", sqlerr.From(cause).Message).
		WithHint("Drop it, and create it again afterwards. It then sends its whole history.")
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

// retire stops replaced flows once they have done what statements that began before the switch need of them.
func (r *Runtime) retire(before *State, replaced []catalog.ID) {
	defer sqlerr.Recover(new(error)) // which logs it
	needed := r.isPinnedThrough(before.Epoch)
	for i := 0; needed && i < len(replaced); i++ {
		view := before.entry(replaced[i]).view
		_ = view.Await(r.ctx, view.Served(before.Epoch)) // its readers meet the error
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
	var drops []catalog.Change
	for _, o := range standIns {
		if r.State().Catalog.ByID(o.ID) == o {
			drops = append(drops, catalog.Change{Old: o})
		}
	}
	if len(drops) == 0 {
		return nil
	}
	return r.Commit(&Commit{Changes: drops})
}
