package define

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

// Create gives an object its ID, and adds it to the transaction.
func (e *Editor) Create(o *catalog.Object) error {
	o.ID, o.Options = e.Runtime.NewID(), unplaced(o.Options)
	o.Access = e.Catalog().NewAccess(o, cmp.Or(o.Access.Owner, e.Creator()))
	return e.Apply(catalog.Change{New: o, Inlined: e.Binder.Inlined})
}

// unplaced returns options that are fit to be stored: their positions would point into a later statement.
func unplaced(options []ast.Option) []ast.Option {
	options = slices.Clone(options)
	for i := range options {
		options[i].Pos = 0
	}
	return options
}

func (e *Editor) createRelation(create *ast.CreateRelation) error {
	if err := e.RequireForOptions(create.Options); err != nil {
		return err
	}
	schema, err := e.claim(create.Name, create.IfNotExists)
	if schema == "" {
		return err
	}
	o, err := e.Binder.Relation(create)
	if err != nil {
		return err
	}
	o.Schema = schema
	indexes, err := keyIndexes(o, create.Keys)
	if err == nil && o.IsConnected() {
		err = e.checkSource(o, indexes)
	}
	if err == nil {
		err = e.Create(o)
	}
	if err == nil {
		err = e.atCommit(o, create.OnCommit)
	}
	for i := 0; err == nil && i < len(indexes); i++ {
		err = e.addIndex(o, indexes[i], create.Keys[i].Name)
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
func (e *Editor) addIndex(table *catalog.Object, index *catalog.Index, name string) error {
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
		for n := 1; e.Binder.Catalog.Named(table.Schema, name) != nil; n++ {
			name = fmt.Sprint(base, n)
		}
	}
	return e.Create(&catalog.Object{Kind: ast.Index, Schema: table.Schema, Name: name, Owner: table.ID, Index: index})
}
