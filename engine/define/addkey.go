package define

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// addKey gives a table that may have rows a PRIMARY KEY or UNIQUE constraint, as a dump does after its data.
func (e *Editor) addKey(old *catalog.Object, key ast.Key) error {
	isPrimary := func(index *catalog.Object) bool { return index.Index.Primary }
	switch {
	case old.IsConnected():
		return sqlerr.Unsupported("adding a key to a %s with a connector", old.Noun()).At(key.Pos)
	case !old.IsWritable():
		return sqlerr.New(pgerrcode.WrongObjectType, "ALTER action ADD CONSTRAINT cannot be performed on relation %q", old.Name)
	case key.Primary && slices.ContainsFunc(e.Binder.Catalog.Indexes(old.ID), isPrimary):
		return errSecondPrimaryKey(old)
	}
	o := old.Draft()
	indexes, err := keyIndexes(o, []ast.Key{key})
	if err == nil { // a new version even if no column changes, so that two cannot add a primary key at once
		err = e.Apply(catalog.Change{Old: old, New: o})
	}
	if err != nil {
		return err
	}
	if w := e.Work().WriteTo(o); w != nil {
		w.Object = o
	}
	if !o.TakesRowsOf(old) {
		e.Work().Examined = append(e.Work().Examined, runtime.Examined{ID: o.ID, Epoch: e.State().Epoch})
		if err := e.checkNoNulls(o, indexes[0].Columns); err != nil {
			return err
		}
	}
	return e.addCheckedIndex(o, indexes[0], key.Name)
}

func (e *Editor) checkNoNulls(o *catalog.Object, columns []int) error {
	chunks, err := relation.Scan(columns, nil, e.layers(o)...)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		b, err := chunk.Read()
		if err != nil {
			return err
		}
		for i, column := range b.Columns {
			if column.Nulls.Any() {
				return errHasNulls(o, o.Columns[columns[i]].Name)
			}
		}
	}
	return nil
}

func errHasNulls(o *catalog.Object, column string) error {
	return sqlerr.New(pgerrcode.NotNullViolation, "column %q of relation %q contains null values", column, o.Name).
		About(sqlerr.Subject{Schema: o.Schema, Table: o.Name, Column: column})
}

func errSecondPrimaryKey(o *catalog.Object) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", o.Name)
}
