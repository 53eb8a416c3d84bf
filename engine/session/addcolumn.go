package session

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) addColumns(o *catalog.Object, adds []ast.AddColumn) error {
	if err := checkOwnsColumns(o); err != nil {
		return err
	}
	if !o.IsWritable() {
		return sqlerr.New(pgerrcode.WrongObjectType, "ALTER action ADD COLUMN cannot be performed on relation %q", o.Name)
	}
	for _, add := range adds {
		var err error
		switch o, name := x.binder.Catalog.ByID(o.ID), add.Column.Name.Name; {
		case o.ColumnNamed(name) < 0:
			err = x.addColumn(o, add)
		case add.IfNotExists:
			err = x.notice(sqlerr.New(pgerrcode.DuplicateColumn, "%s, skipping", errColumnExists(o, name).Message))
		default:
			err = errColumnExists(o, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) addColumn(old *catalog.Object, add ast.AddColumn) error {
	o, computed, err := x.binder.AddColumn(old, add)
	if err != nil {
		return err
	}
	indexes, err := keyIndexes(o, add.Keys)
	if err != nil {
		return err
	}
	if err := x.alter(catalog.Change{Old: old, New: o}); err != nil {
		return err
	}
	if w := x.txn.writeTo(o); w != nil {
		w.Object, w.Own = o, w.Own.As(o)
	}
	if !o.TakesRowsOf(old) {
		x.txn.examined = append(x.txn.examined, runtime.Examined{ID: o.ID, Epoch: x.state.Epoch})
		err = x.completeRows(o, computed || len(add.Checks) > 0)
	}
	for i := 0; err == nil && i < len(indexes); i++ {
		err = x.addCheckedIndex(o, indexes[i], add.Keys[i].Name)
	}
	return err
}

// completeRows makes the rows that a relation has fit its new last column, whose values may have to be computed or checked.
func (x *execution) completeRows(o *catalog.Object, computed bool) error {
	column := o.Columns[len(o.Columns)-1]
	chunks, err := relation.Scan(nil, nil, x.layers(o)...)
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
	defer x.onlyNaming()()
	_, err = x.changeRows(&ast.Update{
		Write: ast.Write{Table: ast.Name{Schema: o.Schema, Name: o.Name}},
		Set:   []ast.Assignment{{Column: ast.Ident{Name: column.Name}, Value: &ast.Default{}}},
	})
	return err
}
