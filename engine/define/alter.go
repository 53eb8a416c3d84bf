package define

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e *Editor) alterObject(alter *ast.Alter) error {
	o, err := e.Binder.Catalog.Relation(alter.Name)
	if err != nil && alter.IfExists {
		return e.Notice(sqlerr.Notice("relation %q does not exist, skipping", alter.Name.Name))
	}
	if err != nil {
		return err
	}
	kind := alter.Kind
	if alter.NewName != nil && kind == ast.Table { // as in PostgreSQL, ALTER TABLE renames anything
		kind = o.Kind
	}
	if err := cmp.Or(CheckTarget(o, kind, "ALTER"), e.RequireOwner(o)); err != nil {
		return err
	}
	switch {
	case alter.Set != nil && len(alter.Add)+len(alter.AddKeys) > 0:
		return sqlerr.Unsupported("SET together with ADD")
	case alter.Set != nil:
		if err := e.RequireForOptions(o.Options); err != nil {
			return err
		}
		return e.setOptions(o, alter.Set)
	case alter.NewName == nil:
		return e.addTo(o, alter)
	case alter.Column != nil:
		return e.renameColumn(o, alter.Column.Name, alter.NewName.Name)
	}
	if _, err := e.claim(ast.Name{Schema: o.Schema, Name: alter.NewName.Name}, false); err != nil {
		return err
	}
	next := o.Draft()
	next.Name = alter.NewName.Name
	return e.Apply(catalog.Change{Old: o, New: next})
}

func (e *Editor) addTo(o *catalog.Object, alter *ast.Alter) (err error) {
	if len(alter.Add) > 0 {
		err = e.addColumns(o, alter.Add)
	}
	for i := 0; err == nil && i < len(alter.AddKeys); i++ {
		err = e.addKey(e.Binder.Catalog.ByID(o.ID), alter.AddKeys[i])
	}
	return err
}

func (e *Editor) renameColumn(o *catalog.Object, from, to string) error {
	if err := checkOwnsColumns(o); err != nil {
		return err
	}
	position := o.ColumnNamed(from)
	if position < 0 {
		return sqlerr.New(pgerrcode.UndefinedColumn, "column %q does not exist", from).Suggest(from, o.ColumnNames())
	}
	if o.ColumnNamed(to) >= 0 {
		return errColumnExists(o, to)
	}
	next := o.Draft()
	next.Columns[position].Name = to
	for i, column := range o.Columns {
		if column.Generated != "" {
			next.Columns[i].Generated = ddl.Renamed(column.Generated, []string{from}, []string{to})
		}
	}
	if err := bind.CheckColumns(next); err != nil {
		return err
	}
	return e.Apply(catalog.Change{Old: o, New: next})
}

// checkOwnsColumns refuses to change columns that a connector matches with its records.
func checkOwnsColumns(o *catalog.Object) error {
	if o.IsConnected() || o.Kind == ast.Sink {
		return sqlerr.Unsupported("changing the columns of a %s with a connector", o.Noun())
	}
	return nil
}

func errColumnExists(o *catalog.Object, name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.DuplicateColumn, "column %q of relation %q already exists", name, o.Name)
}
