package define

import (
	"cmp"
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
func (e *Editor) createQuery(create *ast.CreateQuery) error {
	if create.NoData {
		return sqlerr.Unsupported("CREATE %s WITH NO DATA", create.Kind)
	}
	e.Binder.Args = nil // its text is stored, and would lose their values
	create, err := e.placeView(create)
	if err != nil {
		return err
	}
	if schema, err := e.schemaFor(create.Name); err == nil && create.OrReplace {
		if old := e.Binder.Catalog.Named(schema, create.Name.Name); old != nil {
			return e.replace(old, create)
		}
	}
	schema, err := e.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return err
	}
	d, err := e.defineQuery(create)
	if err == nil && d.plan != nil {
		err = cmp.Or(e.warnOfCutHistory(d.Object), e.warnOfGrowth(d))
	}
	if err != nil {
		return err
	}
	d.Schema = schema
	return e.Create(d.Object)
}

func (e *Editor) replace(old *catalog.Object, create *ast.CreateQuery) error {
	switch err := e.RequireOwner(old); {
	case err != nil:
		return err
	case old.Kind != create.Kind:
		return sqlerr.New(pgerrcode.WrongObjectType, "%q is not a %s", old.Name, strings.ToLower(string(create.Kind)))
	}
	if err := e.commitBeforeRebuilding(old); err != nil {
		return err
	}
	if old.Kind == ast.View {
		return e.replaceView(old, create)
	}
	return e.replaceFlow(old, create)
}

func (e *Editor) replaceView(old *catalog.Object, create *ast.CreateQuery) error {
	d, err := e.defineQuery(create)
	if err == nil {
		err = checkKeepsColumns(old, d.Object)
	}
	if err != nil {
		return err
	}
	if slices.Contains(e.Binder.Inlined, old) {
		return errRecursive(old)
	}
	d.ID, d.Schema, d.Access = old.ID, old.Schema, old.Access
	d.KeepComments(old)
	return e.redefine(old, d.Object, d.partialHistory)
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
func (e *Editor) bindDefinition(create *ast.CreateQuery) (d definition, err error) {
	if err := e.RequireForOptions(create.Options); err != nil {
		return d, err
	}
	if create.Kind == ast.View { // its owner's rights are checked when it is read
		defer e.onlyNaming()()
	}
	e.Binder.Continuous = create.Kind == ast.MaterializedView || create.Kind == ast.Sink
	if !e.Binder.Continuous && create.Emit.Mode != ast.NoEmit {
		return d, sqlerr.Unsupported("EMIT in a %s", strings.ToLower(string(create.Kind))).At(create.Emit.Pos).
			WithHint("Put it in the query or materialized view that reads this one.")
	}
	if d.query, err = e.Binder.Emitting(create.Query, create.Emit); err != nil {
		return d, err
	}
	if len(create.Columns) > len(d.query.Names) {
		return d, sqlerr.New(pgerrcode.SyntaxError, "CREATE %s specifies more column names than columns", create.Kind)
	}
	copy(d.query.Names, create.Columns)
	d.Object = &catalog.Object{Kind: create.Kind, Name: create.Name.Name, Zone: e.Zone().Name()}
	if d.partialHistory, err = e.Binder.QueryOptions(d.Object, create.Options); err != nil {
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
func (e *Editor) defineQuery(create *ast.CreateQuery) (definition, error) {
	d, err := e.bindDefinition(create)
	if err != nil {
		return d, err
	}
	if create.Kind == ast.Sink {
		if err := e.prepareSink(d.Object); err != nil {
			return d, err
		}
	}
	if d.Query, d.Emit, d.Names, d.Needs = create.QueryText, create.Emit.Text, e.Binder.Names, e.Binder.Needs; d.query.Lasting {
		d.plan, err = planner.Lasting(d.query, create, d.Object)
	}
	if err == nil && create.Kind == ast.Sink {
		err = e.checkSink(d.Object, d.query)
	}
	return d, err
}

// Plan returns the one that a new materialized view or sink would have, or nil for anything else.
func (e *Editor) Plan(create *ast.CreateQuery) (*planner.Plan, error) {
	d, err := e.defineQuery(create)
	return d.plan, err
}

// warnOfGrowth says which of a plan's operators keep more and more.
func (e *Editor) warnOfGrowth(d definition) error {
	for _, growth := range d.plan.Growth() {
		notice := sqlerr.Notice("the state of %s %q will grow without bound", d.Noun(), d.Name).
			WithDetail("Its %s keeps %s.", growth.Operator, growth.Keeps).WithHint("%s", growth.Cure)
		if err := e.Notice(notice); err != nil {
			return err
		}
	}
	return nil
}
