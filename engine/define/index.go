package define

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// createIndex keeps no directions: an index finds rows, and does not sort them.
func (e *Editor) createIndex(create *ast.CreateIndex) error {
	table, err := e.Binder.Catalog.Relation(create.Table)
	if err == nil {
		err = e.RequireOwner(table)
	}
	if err != nil {
		return err
	}
	switch {
	case table.IsConnected():
		return sqlerr.Unsupported("an index on a %s with a connector", table.Noun()).At(create.Table.Pos)
	case !table.IsWritable() && table.Kind != ast.MaterializedView:
		return sqlerr.New(pgerrcode.WrongObjectType, "cannot create index on relation %q", table.Name)
	case create.Unique && table.Kind != ast.Table:
		return sqlerr.Unsupported("a unique index on a %s", table.Noun()).At(create.Table.Pos)
	}
	var names []ast.Ident
	for _, column := range create.Columns {
		names = append(names, column.Ident)
	}
	index := &catalog.Index{Unique: create.Unique}
	if index.Columns, err = indexColumns(table, names); err != nil {
		return err
	}
	if schema, err := e.claim(ast.Name{Schema: table.Schema, Name: create.Name.Name}, create.IfNotExists); schema == "" {
		return err
	}
	return e.addCheckedIndex(table, index, create.Name.Name)
}

// addCheckedIndex creates an index on a relation that may have rows.
func (e *Editor) addCheckedIndex(table *catalog.Object, index *catalog.Index, name string) error {
	if err := e.addIndex(table, index, name); err != nil || !index.Unique {
		return err
	}
	return relation.CheckIndex(table, e.Work().Changes[len(e.Work().Changes)-1].New, e.layers(table), e.Zone())
}
