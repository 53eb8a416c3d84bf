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
	o.Schema, o.Access, o.Options = old.Schema, old.Access, unplaced(o.Options)
	o.KeepComments(old)
	standIns, err := x.switchTo(old, o, slices.Insert(flows, 0, old), others)
	if err == nil {
		err = x.startStandIns(standIns, d.partialHistory)
	}
	if err == nil {
		err = x.warnOfGrowth(d)
	}
	if err != nil {
		return err
	}
	return x.awaitStandIns(standIns)
}

// redefine replaces a plain view or a function, and rebuilds the materialized views and sinks that run it.
func (x *execution) redefine(old, o *catalog.Object, partialHistory bool) error {
	flows, others := x.txn.catalog.Downstream(old.ID)
	if len(flows) == 0 || !old.RedefinedBy(o) {
		return x.alter(catalog.Change{Old: old, New: o, Inlined: x.binder.Inlined})
	}
	standIns, err := x.switchTo(old, o, flows, others)
	if err != nil {
		return err
	}
	for _, standIn := range standIns { // a plain view is checked only as it is read, which these are about to do
		if err := x.txn.catalog.RequireBehind(x.txn.catalog.ByID(standIn.ID)); err != nil {
			return err
		}
	}
	if err := x.startStandIns(standIns, partialHistory); err != nil {
		return err
	}
	return x.awaitStandIns(standIns)
}

// commitBeforeRebuilding lets the stand-ins that replacing an object may need read what came earlier.
func (x *execution) commitBeforeRebuilding(old *catalog.Object) error {
	if flows, _ := x.txn.catalog.Downstream(old.ID); old.Plan == nil && len(flows) == 0 {
		return nil
	}
	return x.commitImplicit()
}

func (x *execution) checkReplaceable(o *catalog.Object, flows []*catalog.Object) error {
	for _, flow := range flows {
		reads := func(reader *catalog.Object) bool { return slices.Contains(reader.Needs, flow.ID) }
		switch {
		case flow.Replaces != 0: // another session is replacing something downstream
			return catalog.ErrChanged
		case reads(o) || slices.ContainsFunc(x.binder.Inlined, reads):
			return errRecursive(o)
		}
	}
	return nil
}

// switchTo adds to the transaction the changes that put o in place of old, rebuild flows, which has old if that is one,
// and point the other dependents at those. It returns the stand-ins that this needs.
func (x *execution) switchTo(old, o *catalog.Object, flows, others []*catalog.Object) (standIns []*catalog.Object, err error) {
	if err := x.checkReplaceable(o, flows); err != nil {
		return nil, err
	}
	var changes []catalog.Change
	successors := map[catalog.ID]catalog.ID{}
	for _, flow := range flows {
		changes, successors[flow.ID] = append(changes, catalog.Change{Old: flow}), x.runtime.NewID()
	}
	for _, other := range others {
		changes = append(changes, catalog.Change{Old: other, New: other.Redirected(successors)})
	}
	own := catalog.Change{Old: old, New: o, Inlined: x.binder.Inlined}
	if old.Plan != nil {
		own.Old, o.ID = nil, successors[old.ID]
	}
	changes = append(changes, own)
	for _, flow := range flows {
		if flow != old {
			changes = append(changes, catalog.Change{New: flow.Redirected(successors)})
		}
	}
	if err := x.alter(changes...); err != nil {
		return nil, err
	}
	for _, flow := range flows {
		id := successors[flow.ID]
		if flow != old {
			if err := x.replan(x.txn.catalog.ByID(id)); err != nil {
				return nil, blameStored(err, flow)
			}
		}
		standIns = append(standIns, x.txn.catalog.ByID(id).StandIn(flow.ID))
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
	o.Order, o.Needs = nil, binder.Needs // a view or function that it runs may now read other relations
	for _, named := range x.txn.catalog.NamedBy(o) {
		if slices.Contains(draft.Needs, named.ID) && !slices.Contains(o.Needs, named.ID) {
			o.Needs = append(o.Needs, named.ID)
		}
	}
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

func (x *execution) startStandIns(standIns []*catalog.Object, partialHistory bool) error {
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
	if err := x.runtime.Commit(c); err != nil {
		return err
	}
	return x.checkHistories(standIns, partialHistory)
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
