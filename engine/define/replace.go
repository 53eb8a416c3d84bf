package define

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/pending"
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
func (e *Editor) replaceFlow(old *catalog.Object, create *ast.CreateQuery) error {
	d, err := e.defineQuery(create)
	if err != nil {
		return err
	}
	o := d.Object
	flows, others := e.Catalog().Downstream(old.ID)
	if len(flows)+len(others) > 0 {
		if err := checkKeepsColumns(old, o); err != nil {
			return err
		}
	}
	o.Schema, o.Access, o.Options = old.Schema, old.Access, unplaced(o.Options)
	o.KeepComments(old)
	standIns, err := e.switchTo(old, o, slices.Insert(flows, 0, old), others)
	if err == nil {
		err = e.startStandIns(standIns, d.partialHistory)
	}
	if err == nil {
		err = e.warnOfGrowth(d)
	}
	if err != nil {
		return err
	}
	return e.AwaitStandIns(standIns)
}

// redefine replaces a plain view or a function, and rebuilds the materialized views and sinks that run it.
func (e *Editor) redefine(old, o *catalog.Object, partialHistory bool) error {
	flows, others := e.Catalog().Downstream(old.ID)
	if len(flows) == 0 || !old.RedefinedBy(o) {
		return e.Apply(catalog.Change{Old: old, New: o, Inlined: e.Binder.Inlined})
	}
	standIns, err := e.switchTo(old, o, flows, others)
	if err != nil {
		return err
	}
	for _, standIn := range standIns { // a plain view is checked only as it is read, which these are about to do
		if err := e.Catalog().RequireBehind(e.Catalog().ByID(standIn.ID)); err != nil {
			return err
		}
	}
	if err := e.startStandIns(standIns, partialHistory); err != nil {
		return err
	}
	return e.AwaitStandIns(standIns)
}

// commitBeforeRebuilding lets the stand-ins that replacing an object may need read what came earlier.
func (e *Editor) commitBeforeRebuilding(old *catalog.Object) error {
	if flows, _ := e.Catalog().Downstream(old.ID); old.Plan == nil && len(flows) == 0 {
		return nil
	}
	return e.CommitImplicit()
}

func (e *Editor) checkReplaceable(o *catalog.Object, flows []*catalog.Object) error {
	for _, flow := range flows {
		reads := func(reader *catalog.Object) bool { return slices.Contains(reader.Needs, flow.ID) }
		switch {
		case flow.Replaces != 0: // another session is replacing something downstream
			return catalog.ErrChanged
		case reads(o) || slices.ContainsFunc(e.Binder.Inlined, reads):
			return errRecursive(o)
		}
	}
	return nil
}

// switchTo adds to the transaction the changes that put o in place of old, rebuild flows, which has old if that is one,
// and point the other dependents at those. It returns the stand-ins that this needs.
func (e *Editor) switchTo(old, o *catalog.Object, flows, others []*catalog.Object) (standIns []*catalog.Object, err error) {
	if err := e.checkReplaceable(o, flows); err != nil {
		return nil, err
	}
	var changes []catalog.Change
	successors := map[catalog.ID]catalog.ID{}
	for _, flow := range flows {
		changes, successors[flow.ID] = append(changes, catalog.Change{Old: flow}), e.Runtime.NewID()
	}
	for _, other := range others {
		changes = append(changes, catalog.Change{Old: other, New: other.Redirected(successors)})
	}
	own := catalog.Change{Old: old, New: o, Inlined: e.Binder.Inlined}
	if old.Plan != nil {
		own.Old, o.ID = nil, successors[old.ID]
	}
	changes = append(changes, own)
	for _, flow := range flows {
		if flow != old {
			changes = append(changes, catalog.Change{New: flow.Redirected(successors)})
		}
	}
	if err := e.Apply(changes...); err != nil {
		return nil, err
	}
	for _, flow := range flows {
		id := successors[flow.ID]
		if flow != old {
			if err := e.replan(e.Catalog().ByID(id)); err != nil {
				return nil, blameStored(err, flow)
			}
		}
		standIns = append(standIns, e.Catalog().ByID(id).StandIn(flow.ID))
	}
	return standIns, nil
}

// replan plans a dependent afresh: its input may now retract rows, or have other event times.
func (e *Editor) replan(draft *catalog.Object) error {
	binder := &bind.Binder{Catalog: e.Binder.Catalog, Rows: e.Binder.Rows, Session: e.Binder.Session}
	binder.Now = e.Binder.Now
	q, read, err := binder.Recall(draft)
	if err != nil {
		return err
	}
	o := draft.Draft()
	o.Order, o.Needs = nil, binder.Needs // a view or function that it runs may now read other relations
	for _, named := range e.Catalog().NamedBy(o) {
		if slices.Contains(draft.Needs, named.ID) && !slices.Contains(o.Needs, named.ID) {
			o.Needs = append(o.Needs, named.ID)
		}
	}
	if _, err := planner.Lasting(q, &ast.CreateQuery{Kind: o.Kind, Query: read.Query, Emit: read.Emit}, o); err != nil {
		return err
	}
	if o.Kind == ast.Sink {
		if err := e.checkSink(o, q); err != nil {
			return err
		}
	}
	return e.Apply(catalog.Change{Old: draft, New: o})
}

func (e *Editor) startStandIns(standIns []*catalog.Object, partialHistory bool) error {
	c, committed := new(runtime.Commit), e.Runtime.State().Catalog
	for _, standIn := range standIns {
		for _, id := range standIn.Needs {
			input, there := e.Catalog().ByID(id), committed.ByID(id)
			if id < standIns[0].ID && (there == nil || len(there.Columns) < len(input.Columns)) {
				return pending.ErrUncommitted(input)
			}
		}
		if _, err := e.Runtime.Age(e.Runtime.Epoch(), standIn.Needs); err != nil {
			return err
		}
		c.Changes = append(c.Changes, catalog.Change{New: standIn})
	}
	e.Work().StandIns = append(e.Work().StandIns, standIns...)
	if err := e.Runtime.Commit(c); err != nil {
		return err
	}
	return e.checkHistories(standIns, partialHistory)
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
