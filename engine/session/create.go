package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

// claim checks that a name is free. If it is taken and the statement allows that, it says so and returns false.
func (x *execution) claim(name ast.Name, ifNotExists bool) (free bool, err error) {
	if name.Schema != "" && name.Schema != catalog.PublicSchema {
		return false, sqlerr.New(pgerrcode.InvalidSchemaName, "schema %q does not exist", name.Schema).At(name.Pos)
	}
	if x.binder.Catalog.Named(name.Schema, name.Name) == nil {
		return true, nil
	}
	if ifNotExists {
		return false, x.notice(sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists, skipping", name.Name))
	}
	return false, sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists", name.Name)
}

// create gives an object its ID, and adds it to the transaction.
func (x *execution) create(o *catalog.Object) error {
	o.ID, o.Schema, o.Options = x.runtime.NewID(), catalog.PublicSchema, slices.Clone(o.Options)
	for i := range o.Options {
		o.Options[i].Pos = 0 // it would point into a later statement
	}
	return x.alter(catalog.Change{New: o})
}

func (x *execution) createRelation(create *ast.CreateRelation) error {
	if free, err := x.claim(create.Name, create.IfNotExists); !free {
		return err
	}
	o, err := x.binder.Relation(create)
	if err != nil {
		return err
	}
	indexes, err := keyIndexes(o, create.Keys)
	if err == nil && o.IsConnected() {
		err = x.checkSource(o, create)
	}
	if err == nil {
		err = x.create(o)
	}
	for i := 0; err == nil && i < len(indexes); i++ {
		err = x.addIndex(o, indexes[i], create.Keys[i].Name)
	}
	return err
}

// checkSource refuses bad options, and a source that cannot be reached, before anything reads it.
func (x *execution) checkSource(o *catalog.Object, create *ast.CreateRelation) error {
	if len(create.Keys) > 0 {
		return sqlerr.Unsupported("a key on a table with a connector").At(create.Keys[0].Pos)
	}
	source, err := x.runtime.OpenSource(o, nil)
	if err == nil {
		_, err = source.Partitions()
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
			return nil, sqlerr.New(pgerrcode.InvalidTableDefinition, "multiple primary keys for table %q are not allowed", o.Name).At(key.Pos)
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
	return x.create(&catalog.Object{Kind: ast.Index, Name: name, Owner: table.ID, Index: index})
}

func (x *execution) createQuery(create *ast.CreateQuery) error {
	if create.OrReplace || create.Kind == ast.Table || create.NoData {
		return sqlerr.Unsupported("OR REPLACE, CREATE TABLE AS or WITH NO DATA")
	}
	if free, err := x.claim(create.Name, create.IfNotExists); !free {
		return err
	}
	o, _, err := x.defineQuery(create)
	if err != nil {
		return err
	}
	return x.create(o)
}

// defineQuery returns a view or sink and, unless it is a plain view, its plan.
func (x *execution) defineQuery(create *ast.CreateQuery) (*catalog.Object, *planner.Plan, error) {
	lasting := create.Kind == ast.MaterializedView || create.Kind == ast.Sink
	if !lasting && create.Emit.Mode != ast.NoEmit {
		return nil, nil, sqlerr.Unsupported("EMIT in a %s", strings.ToLower(string(create.Kind))).At(create.Emit.Pos).
			WithHint("Put it in the query or materialized view that reads this one.")
	}
	if create.Kind != ast.Sink && len(create.Options) > 0 {
		return nil, nil, sqlerr.Unsupported("the option %q", create.Options[0].Name).At(create.Options[0].Pos)
	}
	x.binder.Continuous = lasting
	q, err := x.binder.Query(create.Query)
	if err != nil {
		return nil, nil, err
	}
	if len(create.Columns) > len(q.Names) {
		return nil, nil, sqlerr.New(pgerrcode.SyntaxError, "CREATE %s specifies more column names than columns", create.Kind)
	}
	copy(q.Names, create.Columns)
	o := &catalog.Object{
		Kind: create.Kind, Name: create.Name.Name, Zone: x.zone.Name(), Options: create.Options,
		Query: create.QueryText, Names: x.binder.Names, Needs: x.binder.Needs,
	}
	for _, column := range q.Shape() {
		o.Columns = append(o.Columns, catalog.Column{Column: column})
	}
	if create.Kind == ast.Sink {
		_, err = x.runtime.OpenSink(o)
	} else {
		err = bind.CheckColumns(o)
	}
	if err != nil || !lasting {
		return o, nil, err
	}
	p, err := planner.Lasting(q, create, o)
	return o, p, err
}
