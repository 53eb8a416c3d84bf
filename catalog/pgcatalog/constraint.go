package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
)

// A constraint is a key, a check or a column's NOT NULL.
type constraint struct {
	oid           uint32
	name, comment string
	kind          string // contype
	table         *catalog.Object
	columns       []int
	key           *catalog.Object // its index
	condition     string          // of any other
}

type constraints struct {
	all   []*constraint
	byOID map[uint32]*constraint
}

func (s *Scope) constraints() *constraints {
	return catalog.Derived(s.Catalog, "constraints", func() *constraints {
		found := &constraints{byOID: map[uint32]*constraint{}}
		for _, o := range s.objects(ast.Table, ast.Stream) {
			found.addThoseOf(o, s.Indexes(o.ID))
		}
		return found
	})
}

func (cs *constraints) addThoseOf(o *catalog.Object, indexes []*catalog.Object) {
	const firstCheck = 1600 // after every column
	add := func(c constraint) {
		for c.table = o; cs.byOID[c.oid] != nil; {
			c.oid++
		}
		cs.all, cs.byOID[c.oid] = append(cs.all, &c), &c
	}
	for _, key := range indexes {
		if index := key.Index; index.Constraint {
			add(constraint{oid: key.OID(), name: key.Name, comment: index.Comment, kind: either(index.Primary, "p", "u"), columns: index.Columns, key: key})
		}
	}
	for i, check := range o.Checks {
		add(constraint{oid: partOID(o, firstCheck+i), name: check.Name, comment: check.Comment, kind: "c", columns: check.Reads, condition: ddl.Condition(o, check)})
	}
	for i, column := range o.Columns {
		if column.NotNull {
			add(constraint{oid: partOID(o, i), name: o.NotNullName(column), kind: "n", columns: []int{i}, condition: parser.QuoteIdent(column.Name) + " IS NOT NULL"})
		}
	}
}

func (s *Scope) constraintDefinition(c *constraint, pretty bool) string {
	switch {
	case c.key != nil:
		return s.writer().Key(c.key)
	case c.kind == "n":
		return "NOT NULL " + parser.QuoteIdent(c.table.Columns[c.columns[0]].Name)
	case pretty:
		return "CHECK (" + c.condition + ")"
	}
	return "CHECK ((" + c.condition + "))"
}

func init() {
	define(pgConstraint, "pg_catalog.pg_constraint", `oid oid, conname name, connamespace oid, contype char, condeferrable bool =f,
		condeferred bool =f, conenforced bool =t, convalidated bool =t, conrelid oid, contypid oid =0, conindid oid, conparentid oid =0,
		confrelid oid =0, confupdtype char =' ', confdeltype char =' ', confmatchtype char =' ', conislocal bool =t, coninhcount int2 =0,
		connoinherit bool, conperiod bool =f, conkey _int2, confkey _int2 =null, conpfeqop _oid =null, conppeqop _oid =null,
		conffeqop _oid =null, confdelsetcols _int2 =null, conexclop _oid =null, conbin pg_node_tree`, func(s *Scope, r *Rows) {
		for _, c := range s.constraints().all {
			r.Add(c.oid, c.name, s.namespace(c.table), c.kind, c.table.OID(), either(c.key != nil, c.oid, 0), c.key != nil,
				numbered(c.columns), either[any](c.kind == "c", c.condition, nil))
		}
	})
}
