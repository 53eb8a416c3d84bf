package bind

import (
	"fmt"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// row binds ROW(...).
func (b *block) row(e *ast.Row) *expr.Expr {
	values := b.fieldValues(e)
	outputs := make([]output, len(values))
	for i, value := range values {
		outputs[i] = output{fmt.Sprintf("f%d", i+1), b.typed(value)}
	}
	return recordOf(outputs, e.Pos)
}

// recordOf returns some outputs as one value.
func recordOf(outputs []output, pos sqlerr.Pos) *expr.Expr {
	names, values := make([]string, len(outputs)), make([]*expr.Expr, len(outputs))
	for i, o := range outputs {
		names[i], values[i] = o.name, o.value
	}
	row := expr.Row(names, values, pos)
	if len(row.Type.Shape) > maxShapeSize {
		panic(errorAt(pos, pgerrcode.TooManyColumns, "a row has too many fields, counting those of the rows within it"))
	}
	return row
}

// maxShapeSize leaves room for many times maxColumns, and stops rows of rows from doubling without end.
const maxShapeSize = 1 << 20

// spread returns the outputs that t.* or (x).* stands for, or false if e is neither.
func (b *block) spread(e ast.Expr) ([]output, bool) {
	switch e := e.(type) {
	case *ast.Star:
		return b.star(e), true
	case *ast.Field:
		if e.Name == "" {
			return fieldOutputs(b.once(b.expr(e.Arg))), true
		}
	}
	return nil, false
}

func fieldOutputs(record *expr.Expr) (outputs []output) {
	names, values, known := expr.Fields(record)
	if record.Type.Kind != vector.Record {
		panic(errorAt(record.Pos, pgerrcode.WrongObjectType, "type %s is not composite", record.Type.Kind))
	}
	if !known {
		panic(errorAt(record.Pos, pgerrcode.WrongObjectType, "record type has not been registered"))
	}
	for i, value := range values {
		outputs = append(outputs, output{names[i], value})
	}
	return outputs
}

// field binds (x).name.
func (b *block) field(e *ast.Field) *expr.Expr {
	if e.Name == "" {
		panic(errorAt(e.Pos, pgerrcode.FeatureNotSupported, `row expansion via "*" is not supported here`))
	}
	record := b.expr(e.Arg)
	if record.Type.Kind != vector.Record {
		panic(errorAt(e.Pos, pgerrcode.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", e.Name, record.Type.Kind))
	}
	names, values, _ := expr.Fields(record)
	i := slices.Index(names, e.Name)
	if i < 0 {
		panic(errorAt(e.Pos, pgerrcode.UndefinedColumn, "could not identify column %q in record data type", e.Name).Suggest(e.Name, names))
	}
	if slices.Contains(names[i+1:], e.Name) {
		panic(errorAt(e.Pos, pgerrcode.AmbiguousColumn, "column reference %q is ambiguous", e.Name))
	}
	return values[i]
}

// A padding is the side of an outer join that may be missing. A missing row is NULL, which a row of NULLs is not.
type padding struct {
	side   *logical.Node  // nil if the join has no place for a marker
	marker logical.Column // true where the side is there; added when a whole row is first read
}

// notePadding tells the fields of an outer join, of which the first are the left side's, that they may be missing.
func (b *block) notePadding(join *ast.Join, leftFields int) {
	note := func(fields []field, input int) {
		p := &padding{}
		if !join.Asof && lookupTable(join) == nil {
			p.side = b.node.Inputs[input]
		}
		for i := range fields {
			if fields[i].padding == nil {
				fields[i].padding = p
			}
		}
	}
	switch left, right := b.fields[:leftFields], b.fields[leftFields:]; join.Kind {
	case ast.LeftJoin:
		note(right, 1)
	case ast.RightJoin:
		note(left, 1)
	case ast.FullJoin:
		note(left, 0)
		note(right, 1)
	}
}

// wholeRow binds a table's name, or table.*, as a value.
func (b *block) wholeRow(star *ast.Star) *expr.Expr {
	outputs := b.star(star)
	row, level := recordOf(outputs, star.Pos), b.levelOf(star)
	i := slices.IndexFunc(level.fields, func(f field) bool { return f.table == star.Table })
	if i < 0 || level.fields[i].padding == nil {
		return row
	}
	first := level.fields[i]
	p := first.padding
	if p.marker == 0 && p.side != nil {
		p.marker = b.NewColumn(star.Table, vector.Bool.Type())
		unmarked := *p.side
		*p.side = *logical.New(&logical.Map{Columns: []logical.Column{p.marker}, Exprs: []*expr.Expr{expr.Bool(true)}}, &unmarked)
	}
	if p.marker == 0 || level.node != nil && level.grouping == nil && !level.node.Outputs().Has(p.marker) {
		panic(sqlerr.Unsupported("the whole row of this side of an outer join").At(star.Pos).WithHint("Write ROW(%s.*).", star.Table))
	}
	if level.fieldOf(p.marker) == nil { // so that GROUP BY treats it as it does the table's columns
		level.fields = append(slices.Clip(level.fields), field{table: star.Table, name: "*", column: p.marker, hidden: true, key: first.key})
	}
	return logical.Case(b.readAt(p.marker, star.Pos), row, expr.Null(row.Type))
}

// resultType is that of an aggregate or window function. Records keep the shape of its argument's.
func resultType(result vector.Kind, args []*expr.Expr) vector.Type {
	t := result.Type()
	if result.Element() == vector.Record {
		t.Shape = args[slices.IndexFunc(args, func(e *expr.Expr) bool { return e.Type.Kind.Element() == vector.Record })].Type.Shape
	}
	return t
}
