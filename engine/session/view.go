package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// createQuery makes a view, materialized view or sink.
func (x *execution) createQuery(create *ast.CreateQuery) error {
	if create.NoData {
		return sqlerr.Unsupported("CREATE %s WITH NO DATA", create.Kind)
	}
	x.binder.Args = nil // its text is stored, and would lose their values
	create, err := x.placeView(create)
	if err != nil {
		return err
	}
	if schema, err := x.schemaFor(create.Name); err == nil && create.OrReplace {
		if old := x.binder.Catalog.Named(schema, create.Name.Name); old != nil {
			return x.replace(old, create)
		}
	}
	schema, err := x.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return err
	}
	d, err := x.defineQuery(create)
	if err == nil && d.plan != nil {
		err = cmp.Or(x.warnOfCutHistory(d.Object), x.warnOfGrowth(d))
	}
	if err != nil {
		return err
	}
	d.Schema = schema
	return x.create(d.Object)
}

func (x *execution) replace(old *catalog.Object, create *ast.CreateQuery) error {
	switch err := x.requireOwner(old); {
	case err != nil:
		return err
	case old.Kind != create.Kind:
		return sqlerr.New(pgerrcode.WrongObjectType, "%q is not a %s", old.Name, strings.ToLower(string(create.Kind)))
	}
	if err := x.commitBeforeRebuilding(old); err != nil {
		return err
	}
	if old.Kind == ast.View {
		return x.replaceView(old, create)
	}
	return x.replaceFlow(old, create)
}

func (x *execution) replaceView(old *catalog.Object, create *ast.CreateQuery) error {
	d, err := x.defineQuery(create)
	if err == nil {
		err = checkKeepsColumns(old, d.Object)
	}
	if err != nil {
		return err
	}
	if slices.Contains(x.binder.Inlined, old) {
		return errRecursive(old)
	}
	d.ID, d.Schema, d.Access = old.ID, old.Schema, old.Access
	d.KeepComments(old)
	return x.redefine(old, d.Object, d.partialHistory)
}

// checkKeepsColumns lets a new definition of a view only add columns at the end.
func checkKeepsColumns(old, o *catalog.Object) error {
	const code = pgerrcode.InvalidTableDefinition
	if len(o.Columns) < len(old.Columns) {
		return sqlerr.New(code, "cannot drop columns from view")
	}
	for i, was := range old.Columns {
		if is := o.Columns[i]; is.Name != was.Name {
			return sqlerr.New(code, "cannot change name of view column %q to %q", was.Name, is.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		} else if is.Type != was.Type {
			return sqlerr.New(code, "cannot change data type of view column %q from %s to %s", was.Name, was.Type, is.Type)
		}
	}
	return nil
}

// A definition is what a CREATE ... AS comes to.
type definition struct {
	*catalog.Object
	query *logical.Query
	plan  *planner.Plan // of a materialized view or sink
	// partialHistory lets it replace a view that has read rows which are gone.
	partialHistory bool
}

// bindDefinition returns the query of a CREATE ... AS, and an object with its columns.
func (x *execution) bindDefinition(create *ast.CreateQuery) (d definition, err error) {
	if err := x.permitOptions(create.Options); err != nil {
		return d, err
	}
	if create.Kind == ast.View { // its owner's rights are checked when it is read
		defer x.onlyNaming()()
	}
	x.binder.Continuous = create.Kind == ast.MaterializedView || create.Kind == ast.Sink
	if !x.binder.Continuous && create.Emit.Mode != ast.NoEmit {
		return d, sqlerr.Unsupported("EMIT in a %s", strings.ToLower(string(create.Kind))).At(create.Emit.Pos).
			WithHint("Put it in the query or materialized view that reads this one.")
	}
	if d.query, err = x.binder.Emitting(create.Query, create.Emit); err != nil {
		return d, err
	}
	if len(create.Columns) > len(d.query.Names) {
		return d, sqlerr.New(pgerrcode.SyntaxError, "CREATE %s specifies more column names than columns", create.Kind)
	}
	copy(d.query.Names, create.Columns)
	d.Object = &catalog.Object{Kind: create.Kind, Name: create.Name.Name, Zone: x.zone.Name()}
	if d.partialHistory, err = x.binder.QueryOptions(d.Object, create.Options); err != nil {
		return d, err
	}
	for _, column := range d.query.Shape() {
		column.Origin = vector.Origin{}
		d.Columns = append(d.Columns, catalog.Column{Column: column})
	}
	if create.Kind == ast.Sink {
		return d, nil
	}
	return d, bind.CheckColumns(d.Object)
}

// defineQuery returns a view or sink and, unless it is a plain view, its plan.
func (x *execution) defineQuery(create *ast.CreateQuery) (definition, error) {
	d, err := x.bindDefinition(create)
	if err != nil {
		return d, err
	}
	if create.Kind == ast.Sink {
		if err := x.prepareSink(d.Object); err != nil {
			return d, err
		}
	}
	if d.Query, d.Emit, d.Names, d.Needs = create.QueryText, create.Emit.Text, x.binder.Names, x.binder.Needs; d.query.Lasting {
		d.plan, err = planner.Lasting(d.query, create, d.Object)
	}
	if err == nil && create.Kind == ast.Sink {
		err = x.checkSink(d.Object, d.query)
	}
	return d, err
}

// warnOfGrowth says which of a plan's operators keep more and more.
func (x *execution) warnOfGrowth(d definition) error {
	for _, growth := range d.plan.Growth() {
		notice := sqlerr.Notice("the state of %s %q will grow without bound", d.Noun(), d.Name).
			WithDetail("Its %s keeps %s.", growth.Operator, growth.Keeps).WithHint("%s", growth.Cure)
		if err := x.notice(notice); err != nil {
			return err
		}
	}
	return nil
}

// createTableAs stages the rows before it makes the table, as reading a view commits what came earlier.
func (x *execution) createTableAs(create *ast.CreateQuery) (tag string, err error) {
	const noRowsTag = "CREATE TABLE AS"
	schema, err := x.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return noRowsTag, err
	}
	d, err := x.bindDefinition(create)
	if err != nil {
		return "", err
	}
	o, q := d.Object, d.query
	target := bind.Target{Object: o}
	for position := range o.Columns {
		target.Given = append(target.Given, position)
	}
	w, err := x.newWriter(target)
	if err == nil && !create.NoData {
		err = x.produce(q, w.write)
	}
	if o.Schema, x.binder.Inlined = schema, nil; err == nil {
		err = x.create(o)
	}
	if err == nil {
		err = x.atCommit(o, create.OnCommit)
	}
	if err != nil || create.NoData {
		return noRowsTag, err
	}
	rows, err := w.finish()
	return fmt.Sprintf("SELECT %d", rows), err
}
