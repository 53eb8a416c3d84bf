package bind

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// lateColumn is hidden in every stream that has a watermark.
const lateColumn = "_late"

// from binds a FROM item. left, if any, has the items before it, which LATERAL may read.
func (b *Binder) from(item ast.FromItem, env environment, left *block) source {
	lateral := environment{cmp.Or(left, env.outer), env.ctes}
	switch item := item.(type) {
	case *ast.TableRef:
		if item.Current {
			panic(errMisplacedLookup(item))
		}
		return aliased(b.tableRef(item.Name, env), item.Alias)
	case *ast.Subquery:
		if item.Lateral {
			env = lateral
		}
		return aliased(b.asSource(b.query(item.Query, env)), item.Alias)
	case *ast.TableFunction:
		return b.tableFunction(item, lateral, logical.OneRow())
	case *ast.Window:
		return aliased(b.windowTable(item, env), item.Alias)
	case *ast.Match:
		return aliased(b.matchRecognize(item, env), item.Alias)
	case *ast.Join:
		return aliased(b.join(item, env, left), item.Alias)
	}
	return source{node: logical.OneRow()}
}

func (b *Binder) tableRef(name ast.Name, env environment) source {
	if c := env.ctes.named(name.Name); c != nil && name.Schema == "" {
		return c.read(name)
	}
	if name.Schema == ast.FileSchema {
		return b.file(name)
	}
	o, columns := b.lookup(name)
	var s source
	switch {
	case o.Kind == ast.View:
		s = b.expandView(o)
	case o.Kind == ast.Sink || o.Kind == ast.Index:
		panic(errorAt(name.Pos, pgerrcode.WrongObjectType, "cannot read %s %q", o.Noun(), o.Name))
	case o.IsBuiltIn() && b.Continuous:
		panic(sqlerr.Unsupported("reading %s.%s in a materialized view, sink or continuous query", o.Schema, o.Name).At(name.Pos))
	default:
		s = b.scan(o)
	}
	s.tables = []string{name.Name}
	for i := range s.fields {
		f := &s.fields[i]
		if f.schema, f.table = o.Schema, name.Name; i < len(columns) {
			f.name = columns[i]
			b.SetOrigin(f.column, vector.Origin{Relation: o.OID(), Number: uint16(i + 1)})
		} else if !f.hidden {
			f.name, f.hidden = "", true // it was added after the view that reads it
		}
	}
	return s
}

func (b *Binder) expandView(view *catalog.Object) (s source) {
	defer func(zone *datetime.Zone) { b.Zone = zone }(b.Zone)
	b.Zone = must(datetime.LoadZone(view.Zone))
	b.enter(&expansion{object: view, names: view.Names}, func() {
		s = b.asSource(b.query(storedQueries.tree(view.Query)[0].(*ast.Read).Query, environment{}))
	})
	return s
}

func (b *Binder) scan(o *catalog.Object) source {
	if b.Continuous {
		b.need(o)
	}
	scan := &logical.Scan{Object: o, Indexes: b.Catalog.Lookups(o.ID), Rows: b.Rows(o)}
	s := source{node: logical.New(scan), fields: make([]field, 0, len(o.Columns))}
	scan.Columns, scan.Positions = make([]logical.Column, len(o.Columns)), vector.Positions(len(o.Columns))
	for position, column := range o.Columns {
		scan.Columns[position] = b.NewColumn(column.Name, column.Type)
	}
	var key []logical.Column
	for _, index := range scan.Indexes {
		for i := 0; index.Index.Primary && i < len(index.Index.Columns); i++ {
			key = append(key, scan.Columns[index.Index.Columns[i]])
		}
	}
	for _, c := range scan.Columns {
		s.fields = append(s.fields, field{column: c, key: key})
	}
	if o.Watermark != nil {
		scan.Late = b.NewColumn(lateColumn, vector.Bool.Type())
		s.fields = append(s.fields, field{name: lateColumn, column: scan.Late, hidden: true})
	}
	if o.Schema == catalog.PostgresSchema { // tools join on it to say which of these relations lists an object
		var oid []logical.Column
		s.node, oid = b.Compute(s.node, expr.Word(vector.OID, int64(o.OID())))
		s.fields = append(s.fields, field{name: "tableoid", column: oid[0], hidden: true})
	}
	for _, key := range o.Order {
		key.Column = scan.Columns[key.Column]
		s.order = append(s.order, key)
	}
	return s
}
