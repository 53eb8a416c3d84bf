package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// An environment is what a query can see around it.
type environment struct {
	outer *block
	ctes  *cte
}

// A source is a bound FROM item.
type source struct {
	node   *logical.Node
	fields []field
	tables []string
	order  []vector.SortKey
}

// A field is a column as names find it.
type field struct {
	schema, table, name string
	column              logical.Column
	hidden              bool // * leaves it out
	merged              bool // USING has merged it with another, so only a qualified name finds it
	// key is its table's primary key: grouping by that groups by the field.
	key []logical.Column
	// guarded is the relation on which reading it needs SELECT, if that has yet to be asked for.
	guarded *catalog.Object
	// padding is set if an outer join may leave its table out.
	padding *padding
}

// A block is one SELECT while it is bound. Its node grows as each clause is applied.
type block struct {
	*Binder
	environment
	source

	// origin is the node of its FROM clause.
	origin *logical.Node
	// clock, while a condition that may compare a row with now() is bound, is the column that stands for now().
	clock logical.Column

	// clause names the one that is being bound, if it allows no aggregate, window or set function.
	clause string
	// inAggregate and inOver say that the arguments of one are being bound.
	inAggregate, inOver bool
	// intercept, if set, binds the expressions that mean something else here, and returns nil for the others.
	intercept func(ast.Expr) *expr.Expr

	aggregates  []*aggregateCall
	grouping    *grouping // set once the rows are groups
	groupWindow *groupWindow
	deferred    []*deferred
	items       []item
}

func (b *Binder) newBlock(env environment, from source) *block {
	return &block{Binder: b, environment: env, source: from, origin: from.node}
}

// inner returns the environment of a subquery in one of the block's expressions.
func (b *block) inner() environment { return environment{b, b.ctes} }

// within binds an expression of a clause that allows no aggregate, window or set function.
func (b *block) within(clause string, e ast.Expr) *expr.Expr {
	defer func(before string) { b.clause = before }(b.clause)
	b.clause = clause
	return b.expr(e)
}

func (b *block) columnRef(ref *ast.ColumnRef) *expr.Expr {
	for level := b; level != nil; level = level.outer {
		if f := level.find(ref); f != nil {
			b.useField(f)
			return b.readAt(f.column, ref.Pos)
		}
		if slices.Contains(level.tables, ref.Table) {
			break
		}
	}
	if arg := b.argument(ref); arg != nil {
		return arg
	}
	for level := b; level != nil && ref.Table == ""; level = level.outer {
		if slices.Contains(level.tables, ref.Name) {
			return b.wholeRow(&ast.Star{At: ref.At, Table: ref.Name})
		}
	}
	panic(b.errNoColumn(ref))
}

// inOtherSchemas reports whether the tables of one name in two sources can be told apart by their schemas.
func inOtherSchemas(table string, left, right source) bool {
	for _, l := range left.fields {
		clashes := func(r field) bool {
			return r.table == table && (r.schema == l.schema || r.schema == "" || l.schema == "")
		}
		if l.table == table && slices.ContainsFunc(right.fields, clashes) {
			return false
		}
	}
	return true
}

// requireOne refuses a table's name, written with no schema, if two tables have it.
func (s *source) requireOne(table string, pos sqlerr.Pos) {
	if i := slices.Index(s.tables, table); i >= 0 && table != "" && slices.Contains(s.tables[i+1:], table) {
		panic(errorAt(pos, pgerrcode.AmbiguousAlias, "table reference %q is ambiguous", table))
	}
}

// find returns the one field that a name means, or nil.
func (s *source) find(ref *ast.ColumnRef) (found *field) {
	if ref.Schema == "" {
		s.requireOne(ref.Table, ref.Pos)
	}
	for i := range s.fields {
		f := &s.fields[i]
		if f.name != ref.Name || ref.Table == "" && f.merged || ref.Table != "" && f.table != ref.Table ||
			ref.Schema != "" && f.schema != ref.Schema {
			continue
		}
		if found != nil {
			panic(errorAt(ref.Pos, pgerrcode.AmbiguousColumn, "column reference %q is ambiguous", ref.Name))
		}
		found = f
	}
	return found
}

func (s *source) fieldOf(c logical.Column) *field {
	if i := slices.IndexFunc(s.fields, func(f field) bool { return f.column == c }); i >= 0 {
		return &s.fields[i]
	}
	return nil
}

func (b *block) errNoColumn(ref *ast.ColumnRef) *sqlerr.Error {
	var names, tables []string
	for level := b; level != nil; level = level.outer {
		tables = append(tables, level.tables...)
		for _, f := range level.fields {
			if ref.Table == "" || f.table == ref.Table {
				names = append(names, f.name)
			}
		}
	}
	switch {
	case ref.Table == "":
		return errorAt(ref.Pos, pgerrcode.UndefinedColumn, "column %q does not exist", ref.Name).Suggest(ref.Name, names)
	case b.clause == "RETURNING" && (ref.Table == "old" || ref.Table == "new") && !slices.Contains(tables, ref.Table):
		return sqlerr.Unsupported("%s in RETURNING", strings.ToUpper(ref.Table)).At(ref.Pos)
	case !slices.Contains(tables, ref.Table) || slices.Contains(names, ref.Name):
		return errNoTable(ref.Table, ref.Pos)
	}
	return errorAt(ref.Pos, pgerrcode.UndefinedColumn, "column %s.%s does not exist", ref.Table, ref.Name).Suggest(ref.Name, names)
}

func errNoTable(name string, pos sqlerr.Pos) *sqlerr.Error {
	return errorAt(pos, pgerrcode.UndefinedTable, "missing FROM-clause entry for table %q", name)
}

// levelOf returns the innermost query that has a star's table.
func (b *block) levelOf(star *ast.Star) *block {
	level := b
	inSchema := func(f field) bool { return f.schema == star.Schema && f.table == star.Table }
	for star.Table != "" && !slices.Contains(level.tables, star.Table) || star.Schema != "" && !slices.ContainsFunc(level.fields, inSchema) {
		if level = level.outer; level == nil {
			panic(errNoTable(star.Table, star.Pos))
		}
	}
	return level
}

// star returns the outputs that * or table.* stands for.
func (b *block) star(star *ast.Star) (outputs []output) {
	level := b.levelOf(star)
	if star.Schema == "" {
		level.requireOne(star.Table, star.Pos)
	}
	if len(level.fields)+len(level.tables) == 0 {
		panic(errorAt(star.Pos, pgerrcode.SyntaxError, "SELECT * with no tables specified is not valid"))
	}
	for _, f := range level.fields {
		if !f.hidden && (star.Table == "" && !f.merged || star.Table != "" && f.table == star.Table) && (star.Schema == "" || f.schema == star.Schema) {
			b.useField(&f)
			outputs = append(outputs, output{f.name, b.readAt(f.column, star.Pos)})
		}
	}
	return outputs
}

// aliased gives a source one table name, and new names for its first columns.
func aliased(s source, alias ast.Alias) source {
	if alias.Name == "" {
		return s
	}
	s.tables, s.fields = []string{alias.Name}, slices.DeleteFunc(s.fields, func(f field) bool { return f.merged })
	names := alias.Columns
	for i := range s.fields {
		f := &s.fields[i]
		if f.schema, f.table = "", alias.Name; len(names) > 0 && !f.hidden {
			f.name, names = names[0], names[1:]
		}
	}
	if len(names) > 0 {
		panic(sqlerr.New(pgerrcode.InvalidColumnReference, "table %q has %d columns available but %d columns specified",
			alias.Name, len(alias.Columns)-len(names), len(alias.Columns)))
	}
	return s
}

// asSource lets a FROM clause read a query.
func (b *Binder) asSource(r relation) source {
	columns := b.settle(&r)
	s := source{node: r.node, order: r.order}
	repeats := &logical.Map{}
	for i, c := range columns {
		if slices.Contains(columns[:i], c) { // a grouping set can have one of two equal fields without the other
			repeats.Exprs, c = append(repeats.Exprs, b.Read(c)), b.NewColumn(r.outputs[i].name, b.Type(c))
			repeats.Columns = append(repeats.Columns, c)
		}
		s.fields = append(s.fields, field{name: r.outputs[i].name, column: c})
	}
	if len(repeats.Columns) > 0 {
		s.node = logical.New(repeats, s.node)
	}
	return s
}
