package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// create gives an object its ID, and adds it to the transaction.
func (x *execution) create(o *catalog.Object) error {
	o.ID, o.Options = x.runtime.NewID(), unplaced(o.Options)
	o.Access = x.txn.catalog.NewAccess(o, cmp.Or(o.Access.Owner, x.creator()))
	return x.alter(catalog.Change{New: o, Inlined: x.binder.Inlined})
}

// unplaced returns options that are fit to be stored: their positions would point into a later statement.
func unplaced(options []ast.Option) []ast.Option {
	options = slices.Clone(options)
	for i := range options {
		options[i].Pos = 0
	}
	return options
}

func (x *execution) createRelation(create *ast.CreateRelation) error {
	if err := x.permitOptions(create.Options); err != nil {
		return err
	}
	schema, err := x.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return err
	}
	o, err := x.binder.Relation(create)
	if err != nil {
		return err
	}
	o.Schema = schema
	indexes, err := keyIndexes(o, create.Keys)
	if err == nil && o.IsConnected() {
		err = x.checkSource(o, indexes)
	}
	if err == nil {
		err = x.create(o)
	}
	if err == nil {
		err = x.atCommit(o, create.OnCommit)
	}
	for i := 0; err == nil && i < len(indexes); i++ {
		err = x.addIndex(o, indexes[i], create.Keys[i].Name)
	}
	return err
}

// keyIndexes returns the index of each key, and makes the columns of a primary one NOT NULL.
func keyIndexes(o *catalog.Object, keys []ast.Key) (indexes []*catalog.Index, err error) {
	for i, key := range keys {
		if o.Kind == ast.Stream {
			return nil, sqlerr.Unsupported("a key on a stream").At(key.Pos)
		}
		if key.Primary && slices.ContainsFunc(keys[:i], func(other ast.Key) bool { return other.Primary }) {
			return nil, errSecondPrimaryKey(o).At(key.Pos)
		}
		index := &catalog.Index{Unique: true, Primary: key.Primary, Constraint: true}
		if index.Columns, err = indexColumns(o, key.Columns); err != nil {
			return nil, err
		}
		for _, position := range index.Columns {
			o.Columns[position].NotNull = o.Columns[position].NotNull || key.Primary
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

func indexColumns(o *catalog.Object, names []ast.Ident) (positions []int, err error) {
	for _, name := range names {
		position := o.ColumnNamed(name.Name)
		if position < 0 {
			return nil, sqlerr.New(pgerrcode.UndefinedColumn, "column %q does not exist", name.Name).At(name.Pos)
		}
		if !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

// addIndex creates an index, under a name of PostgreSQL's making if it has none.
func (x *execution) addIndex(table *catalog.Object, index *catalog.Index, name string) error {
	if name == "" {
		parts, suffix := []string{table.Name}, "pkey"
		if !index.Primary {
			for _, position := range index.Columns {
				parts = append(parts, table.Columns[position].Name)
			}
			suffix = map[bool]string{true: "key", false: "idx"}[index.Constraint]
		}
		base := strings.Join(append(parts, suffix), "_")
		name = base
		for n := 1; x.binder.Catalog.Named(table.Schema, name) != nil; n++ {
			name = fmt.Sprint(base, n)
		}
	}
	return x.create(&catalog.Object{Kind: ast.Index, Schema: table.Schema, Name: name, Owner: table.ID, Index: index})
}
