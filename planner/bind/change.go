package bind

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Change is a bound INSERT, UPDATE or DELETE.
type Change struct {
	Target
	// Rows has a row for each that changes. Its columns are all of the old row's if the change Retracts,
	// then the given ones of the new row, and then any that are carried on to Returning.
	Rows           *logical.Query
	Retracts, Adds bool

	Conflict *Conflict
	// Returning, if any, reads each new row, or else the old one, and what was carried.
	Returning *Sequel
}

// A Sequel is a query over rows that its statement has yet to find. Add them to Input before running it.
type Sequel struct {
	Input *vector.Batch
	Query *logical.Query
}

func (c *Change) sequels() (sequels []*Sequel) {
	if c.Conflict != nil && c.Conflict.Update != nil {
		sequels = append(sequels, c.Conflict.Update)
	}
	if c.Returning != nil {
		sequels = append(sequels, c.Returning)
	}
	return sequels
}

// Queries returns all that the change may run.
func (c *Change) Queries() []*logical.Query {
	queries := []*logical.Query{c.Rows}
	for _, s := range c.sequels() {
		queries = append(queries, s.Query)
	}
	return queries
}

// ForgetRows empties the inputs of the sequels, so that the change can run again.
func (c *Change) ForgetRows() {
	for _, s := range c.sequels() {
		s.Input.Reset()
	}
}

// Change binds an INSERT, UPDATE or DELETE.
func (b *Binder) Change(statement ast.Statement) (c *Change, err error) {
	defer sqlerr.Recover(&err)
	switch s := statement.(type) {
	case *ast.Update:
		return b.modify(s.Write, s.Set, s.From, s.Where), nil
	case *ast.Delete:
		return b.modify(s.Write, nil, s.Using, s.Where), nil
	}
	return b.insert(statement.(*ast.Insert)), nil
}

// modify binds an UPDATE or, with no assignments, a DELETE.
func (b *Binder) modify(w ast.Write, set []ast.Assignment, from ast.FromItem, where ast.Expr) *Change {
	wanted := catalog.Delete
	if len(set) > 0 {
		wanted = catalog.Update
	}
	c := &Change{Target: Target{Object: b.writable(w.Table, wanted)}, Retracts: true, Adds: len(set) > 0}
	requireTable(c.Object, w.Table.Pos)
	rows := b.newBlock(b.with(w.With, environment{}), b.changedRows(w))
	old := rows.star(&ast.Star{})
	rows.guard(c.Object)
	var joined source
	var identity []logical.Column
	if from != nil {
		joined = b.from(from, rows.environment, nil)
		identity = rows.joinTarget(joined, where)
	} else {
		rows.filter(rows.where(where))
	}
	values := slices.Clone(old)
	if c.Adds {
		values = append(values, rows.assignments(&c.Target, set, old)...)
	}
	if len(w.Returning) > 0 {
		c.Returning = b.returning(w, c.Object, joined)
		for _, f := range joined.fields {
			values = append(values, output{f.name, b.Read(f.column)})
		}
	}
	r, _ := rows.project(values, nil, true)
	if identity != nil { // a row that the join matches many times changes once
		r.node = logical.New(&logical.TopN{Partition: identity, Ties: outputColumns(r.outputs[len(old):]), Count: 1}, r.node)
	}
	c.Rows = b.finish(r)
	return c
}

func requireTable(o *catalog.Object, pos sqlerr.Pos) {
	if o.Kind != ast.Table {
		panic(errorAt(pos, pgerrcode.WrongObjectType, "cannot change or remove rows of stream %q", o.Name).
			WithDetail("A stream is append-only.").WithHint("Keep rows that change in a table."))
	}
}

func (b *block) where(e ast.Expr) *expr.Expr {
	if e == nil {
		return expr.Bool(true)
	}
	return must(b.Condition("WHERE", b.within("WHERE", e)))
}

// beside returns the names of two sources, with no node.
func beside(left, right source) source {
	for _, table := range right.tables {
		if slices.Contains(left.tables, table) && !inOtherSchemas(table, left, right) {
			panic(sqlerr.New(pgerrcode.DuplicateAlias, "table name %q specified more than once", table))
		}
	}
	return source{fields: slices.Concat(left.fields, right.fields), tables: slices.Concat(left.tables, right.tables)}
}

// joinTarget joins the block's table to other rows, and returns columns that tell its rows apart.
func (b *block) joinTarget(other source, where ast.Expr) (identity []logical.Column) {
	target := b.newBlock(environment{}, b.source)
	b.source = beside(b.source, other)
	var own, joint []*expr.Expr
	for _, e := range logical.Conjuncts(b.where(where)) {
		if target.node.Outputs().Covers(logical.ColumnsIn(e)) && !e.Volatile() {
			own = append(own, e)
		} else {
			joint = append(joint, e)
		}
	}
	target.filter(expr.And(own...)) // here, because no rule moves a filter below the numbering
	if len(target.fields) > 0 {
		identity = target.fields[0].key
	}
	if identity == nil {
		number := target.expr(&ast.Call{Name: "row_number", Over: new(ast.Over)})
		target.applyOvers()
		identity = target.columns(number)
	}
	b.node = logical.New(&logical.Join{Kind: plan.Inner}, target.node, other.node)
	b.filter(expr.And(joint...))
	return identity
}

// assignments returns the values that a SET list gives to a row, and notes their columns in t.
// It leaves out those that completion fills in.
func (b *block) assignments(t *Target, set []ast.Assignment, old []output) (values []output) {
	t.Updated = true
	assigned := map[int]ast.Expr{}
	for _, a := range set {
		position := columnOf(t.Object, a.Column)
		if assigned[position] != nil {
			panic(sqlerr.New(pgerrcode.SyntaxError, "multiple assignments to same column %q", a.Column.Name))
		}
		assigned[position] = a.Value
	}
	for position, column := range t.Object.Columns {
		value, e := old[position].value, assigned[position]
		if isDefault(e) || e == nil && column.Generated != "" {
			continue
		}
		if e != nil {
			refuseGenerated(column, "column %q can only be updated to DEFAULT")
			value = b.assigned(e, column, "UPDATE")
		}
		t.Given, values = append(t.Given, position), append(values, output{column.Name, value})
	}
	return values
}

func isDefault(e ast.Expr) bool {
	_, ok := e.(*ast.Default)
	return ok
}

// refuseGenerated refuses a value for a column that must make its own.
func refuseGenerated(column catalog.Column, message string) {
	err := sqlerr.New(pgerrcode.GeneratedAlways, message, column.Name)
	if column.Generated != "" {
		panic(err.WithDetail("Column %q is a generated column.", column.Name))
	}
	if column.Identity == ast.IdentityAlways {
		panic(err.WithDetail("Column %q is an identity column defined as GENERATED ALWAYS.", column.Name))
	}
}

// sequel returns a block over rows that are yet to be found, which have the fields of s.
// It has its own copy of the statement's WITH, because planning a query changes its nodes.
func (b *Binder) sequel(w ast.Write, s source) (*block, *Sequel) {
	var columns []logical.Column
	for _, f := range s.fields {
		columns = append(columns, f.column)
	}
	input := vector.NewBatch(b.Kinds(columns))
	s.node = logical.New(&logical.Values{Columns: columns, Rows: input, Pending: true})
	return b.newBlock(b.with(w.With, environment{}), s), &Sequel{Input: input}
}

func (b *Binder) returning(w ast.Write, o *catalog.Object, carried source) *Sequel {
	row, _ := b.rowOf(o, cmp.Or(w.Alias, w.Table.Name))
	row.guard(o)
	rows, s := b.sequel(w, beside(row, carried))
	rows.clause = "RETURNING"
	r, _ := rows.project(rows.targets(w.Returning), nil, true)
	s.Query = b.finish(r)
	return s
}
