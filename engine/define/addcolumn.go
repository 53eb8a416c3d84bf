package define

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/write"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e *Editor) addColumns(o *catalog.Object, adds []ast.AddColumn) error {
	takesFields := o.Kind == ast.Stream && !o.Sequential
	if err := checkOwnsColumns(o); err != nil && !takesFields {
		return err
	}
	if !o.IsWritable() && !takesFields {
		return sqlerr.New(pgerrcode.WrongObjectType, "ALTER action ADD COLUMN cannot be performed on relation %q", o.Name)
	}
	for _, add := range adds {
		var err error
		switch o, name := e.Binder.Catalog.ByID(o.ID), add.Column.Name.Name; {
		case o.ColumnNamed(name) < 0:
			err = e.addColumn(o, add)
		case add.IfNotExists:
			err = e.Notice(sqlerr.New(pgerrcode.DuplicateColumn, "%s, skipping", errColumnExists(o, name).Message))
		default:
			err = errColumnExists(o, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) addColumn(old *catalog.Object, add ast.AddColumn) error {
	o, computed, err := e.Binder.AddColumn(old, add)
	if err != nil {
		return err
	}
	if o.IsConnected() {
		if err := checkAddedField(o, add); err != nil {
			return err
		}
	}
	indexes, err := keyIndexes(o, add.Keys)
	if err != nil {
		return err
	}
	if err := e.Apply(catalog.Change{Old: old, New: o}); err != nil {
		return err
	}
	if w := e.Work().WriteTo(o); w != nil {
		w.Object, w.Own = o, w.Own.As(o)
	}
	if !o.TakesRowsOf(old) && !o.IsExternal() {
		e.Work().Examined = append(e.Work().Examined, runtime.Examined{ID: o.ID, Epoch: e.State().Epoch})
		err = e.completeRows(o, computed || len(add.Checks) > 0)
	}
	for i := 0; err == nil && i < len(indexes); i++ {
		err = e.addCheckedIndex(o, indexes[i], add.Keys[i].Name)
	}
	return err
}

// checkAddedField refuses a connector's stream a last column that the records from before it could not give.
func checkAddedField(o *catalog.Object, add ast.AddColumn) error {
	switch column := o.Columns[len(o.Columns)-1]; {
	case len(add.Checks)+len(add.Keys) > 0 || column.Identity != "" || column.NotNull:
		return sqlerr.Unsupported("adding a constraint, or a serial or identity column, to a stream with a connector")
	case column.Generated != "":
	case !connector.FieldsAreOptional(connector.OptionsOf(o.Options)):
		return sqlerr.Unsupported("adding a column that is not generated to a stream whose records are not JSON").
			WithDetail("The records that lack it would be malformed.")
	case column.Default != "" && o.IsExternal():
		return sqlerr.Unsupported("adding a column with a default to a stream with a connector and no retention").
			WithDetail("Its old rows are read from the source, where a missing field is NULL.")
	}
	return nil
}

// completeRows makes the rows that a relation has fit its new last column, whose values may have to be computed or checked.
func (e *Editor) completeRows(o *catalog.Object, computed bool) error {
	column := o.Columns[len(o.Columns)-1]
	chunks, err := relation.Scan(nil, nil, e.layers(o)...)
	switch {
	case err != nil || !slices.ContainsFunc(chunks, func(chunk relation.Chunk) bool { return chunk.Len > 0 }):
		return err
	case !computed && column.NotNull && column.Missing == nil:
		return errHasNulls(o, column.Name)
	case !computed:
		return nil
	case o.Kind == ast.Stream:
		return sqlerr.Unsupported("adding a column that must be computed or checked for each row to a stream with rows")
	}
	defer e.onlyNaming()()
	_, err = write.Change(e.Statement, &ast.Update{
		Write: ast.Write{Table: ast.Name{Schema: o.Schema, Name: o.Name}},
		Set:   []ast.Assignment{{Column: ast.Ident{Name: column.Name}, Value: &ast.Default{}}},
	})
	return err
}
