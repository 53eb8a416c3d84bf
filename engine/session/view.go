package session

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// createQuery makes a view, materialized view or sink.
func (x *execution) createQuery(create *ast.CreateQuery) error {
	switch {
	case create.OrReplace && create.Kind != ast.View:
		return sqlerr.Unsupported("CREATE OR REPLACE %s", create.Kind)
	case create.NoData:
		return sqlerr.Unsupported("CREATE %s WITH NO DATA", create.Kind)
	}
	if schema, err := x.schemaFor(create.Name); err == nil && create.OrReplace {
		if old := x.binder.Catalog.Named(schema, create.Name.Name); old != nil {
			return x.replaceView(old, create)
		}
	}
	schema, err := x.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return err
	}
	o, _, err := x.defineQuery(create)
	if err != nil {
		return err
	}
	o.Schema = schema
	return x.create(o)
}

func (x *execution) replaceView(old *catalog.Object, create *ast.CreateQuery) error {
	if old.Kind != ast.View {
		return sqlerr.New(pgerrcode.WrongObjectType, "%q is not a view", old.Name)
	}
	o, _, err := x.defineQuery(create)
	if err == nil {
		err = checkKeepsColumns(old, o)
	}
	if err != nil {
		return err
	}
	if slices.Contains(x.binder.Inlined, old) {
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, "infinite recursion detected in rules for relation %q", old.Name)
	}
	o.ID, o.Schema = old.ID, old.Schema
	return x.alter(catalog.Change{Old: old, New: o, Inlined: x.binder.Inlined})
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

// bindDefinition returns the query of a CREATE ... AS, and an object with its columns.
func (x *execution) bindDefinition(create *ast.CreateQuery) (*catalog.Object, *logical.Query, error) {
	x.binder.Continuous = create.Kind == ast.MaterializedView || create.Kind == ast.Sink
	if !x.binder.Continuous && create.Emit.Mode != ast.NoEmit {
		return nil, nil, sqlerr.Unsupported("EMIT in a %s", strings.ToLower(string(create.Kind))).At(create.Emit.Pos).
			WithHint("Put it in the query or materialized view that reads this one.")
	}
	q, err := x.binder.Emitting(create.Query, create.Emit)
	if err != nil {
		return nil, nil, err
	}
	if len(create.Columns) > len(q.Names) {
		return nil, nil, sqlerr.New(pgerrcode.SyntaxError, "CREATE %s specifies more column names than columns", create.Kind)
	}
	copy(q.Names, create.Columns)
	o := &catalog.Object{Kind: create.Kind, Name: create.Name.Name, Zone: x.zone.Name()}
	if o.Options, err = x.binder.ChangeRetention(o, create.Options); err != nil {
		return nil, nil, err
	}
	if create.Kind != ast.Sink && len(o.Options) > 0 {
		return nil, nil, sqlerr.Unsupported("the option %q", o.Options[0].Name).At(o.Options[0].Pos)
	}
	for _, column := range q.Shape() {
		o.Columns = append(o.Columns, catalog.Column{Column: column})
	}
	if create.Kind != ast.Sink {
		err = bind.CheckColumns(o)
	}
	return o, q, err
}

// defineQuery returns a view or sink and, unless it is a plain view, its plan.
func (x *execution) defineQuery(create *ast.CreateQuery) (o *catalog.Object, p *planner.Plan, err error) {
	o, q, err := x.bindDefinition(create)
	if err != nil {
		return nil, nil, err
	}
	if o.Query, o.Names, o.Needs = create.QueryText, x.binder.Names, x.binder.Needs; q.Lasting {
		p, err = planner.Lasting(q, create, o)
	}
	if err == nil && create.Kind == ast.Sink {
		o.Token = rand.Text()
		if _, err = x.runtime.OpenSink(o); errors.Is(err, connector.ErrUpdating) {
			err = connector.ErrUpdating.WithDetail("These could change, because %s.", q.Root.Traits.Changes)
		}
	}
	return o, p, err
}

// createTableAs stages the rows before it makes the table, as reading a view commits what came earlier.
func (x *execution) createTableAs(create *ast.CreateQuery) (tag string, err error) {
	const noRowsTag = "CREATE TABLE AS"
	schema, err := x.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return noRowsTag, err
	}
	o, q, err := x.bindDefinition(create)
	if err != nil {
		return "", err
	}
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
	if err != nil || create.NoData {
		return noRowsTag, err
	}
	rows, err := w.finish()
	return fmt.Sprintf("SELECT %d", rows), err
}
