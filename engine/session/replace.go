package session

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

// replaceFlow replaces a materialized view or sink, and all that follow it, by new objects of the same names.
//
// Those are committed at once as stand-ins, which catch up while the old ones serve. The transaction holds only
// the switch. If that never commits, its end or else the next recovery drops the stand-ins.
func (x *execution) replaceFlow(old *catalog.Object, create *ast.CreateQuery) error {
	d, err := x.defineQuery(create)
	if err != nil {
		return err
	}
	o := d.Object
	flows, others := x.txn.catalog.Downstream(old.ID)
	if len(flows)+len(others) > 0 {
		if err := checkKeepsColumns(old, o); err != nil {
			return err
		}
	}
	olds := slices.Insert(flows, 0, old)
	if err := x.checkReplaceable(olds, o); err != nil {
		return err
	}
	o.Schema, o.Access = old.Schema, old.Access
	o.KeepComments(old)
	standIns, err := x.switchTo(o, olds, others)
	if err != nil {
		return err
	}
	if err := x.startStandIns(standIns); err != nil {
		return err
	}
	if err := x.checkHistories(standIns, d.partialHistory); err != nil {
		return err
	}
	if err := x.warnOfGrowth(d); err != nil {
		return err
	}
	return x.awaitStandIns(standIns)
}

func (x *execution) checkReplaceable(olds []*catalog.Object, o *catalog.Object) error {
	for _, old := range olds {
		switch {
		case old.Replaces != 0: // another session is replacing something downstream
			return catalog.ErrChanged
		case slices.Contains(o.Needs, old.ID):
			return errRecursive(olds[0])
		}
	}
	return nil
}

// switchTo adds to the transaction the changes that put o in place of the first of olds, rebuild the rest, and
// point the other dependents at those. It returns the stand-ins that this needs.
func (x *execution) switchTo(o *catalog.Object, olds, others []*catalog.Object) (standIns []*catalog.Object, err error) {
	var changes []catalog.Change
	successors := map[catalog.ID]catalog.ID{}
	for _, old := range olds {
		changes, successors[old.ID] = append(changes, catalog.Change{Old: old}), x.runtime.NewID()
	}
	for _, other := range others {
		changes = append(changes, catalog.Change{Old: other, New: other.Redirected(successors)})
	}
	o.ID, o.Options = successors[olds[0].ID], unplaced(o.Options)
	changes = append(changes, catalog.Change{New: o, Inlined: x.binder.Inlined})
	for _, old := range olds[1:] {
		changes = append(changes, catalog.Change{New: old.Redirected(successors)})
	}
	if err := x.alter(changes...); err != nil {
		return nil, err
	}
	for i, old := range olds {
		id := successors[old.ID]
		if i > 0 {
			if err := x.replan(x.txn.catalog.ByID(id)); err != nil {
				return nil, blameStored(err, old)
			}
		}
		standIns = append(standIns, x.txn.catalog.ByID(id).StandIn(old.ID))
	}
	return standIns, nil
}

// replan plans a dependent afresh: its input may now retract rows, or have other event times.
func (x *execution) replan(draft *catalog.Object) error {
	binder := &bind.Binder{Catalog: x.binder.Catalog, Rows: x.binder.Rows, Session: x.Session}
	binder.Now = x.binder.Now
	q, read, err := binder.Recall(draft)
	if err != nil {
		return err
	}
	o := draft.Draft()
	o.Order = nil
	if _, err := planner.Lasting(q, &ast.CreateQuery{Kind: o.Kind, Query: read.Query, Emit: read.Emit}, o); err != nil {
		return err
	}
	if o.Kind == ast.Sink {
		if err := x.checkSink(o, q); err != nil {
			return err
		}
	}
	return x.alter(catalog.Change{Old: draft, New: o})
}

func (x *execution) startStandIns(standIns []*catalog.Object) error {
	c, committed := new(runtime.Commit), x.runtime.State().Catalog
	for _, standIn := range standIns {
		for _, id := range standIn.Needs {
			input, there := x.txn.catalog.ByID(id), committed.ByID(id)
			if id < standIns[0].ID && (there == nil || len(there.Columns) < len(input.Columns)) {
				return errUncommitted(input)
			}
		}
		if _, err := x.runtime.Age(standIn.Needs); err != nil {
			return err
		}
		c.Changes = append(c.Changes, catalog.Change{New: standIn})
	}
	x.txn.standIns = append(x.txn.standIns, standIns...)
	return x.runtime.Commit(c)
}

func (x *execution) awaitStandIns(standIns []*catalog.Object) error {
	x.release()
	for _, standIn := range standIns {
		stored := x.runtime.State().Stored(standIn.ID)
		if stored.Flow == nil {
			return catalog.ErrChanged
		}
		if err := x.awaitBackfill(x.ctx, x.client, stored); err != nil {
			return err
		}
	}
	return nil
}

// adoptStandIns turns the creation of each object that is already running into a change to its stand-in.
func (t *transaction) adoptStandIns() {
	for _, standIn := range t.standIns {
		i := slices.IndexFunc(t.changes, func(c catalog.Change) bool { return c.Old == nil && c.New.ID == standIn.ID })
		t.changes[i].Old = standIn
	}
}

func errRecursive(o *catalog.Object) error {
	return sqlerr.New(pgerrcode.InvalidObjectDefinition, "infinite recursion detected in rules for relation %q", o.Name)
}

// blameStored says that an error is in an object's SQL, and so has no position in the statement's.
func blameStored(err error, o *catalog.Object) error {
	blamed := *runtime.Blame(err, o)
	blamed.Pos = 0
	return &blamed
}
