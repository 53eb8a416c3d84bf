package bind

import (
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// values binds a VALUES list. With targets, it is an INSERT's, and each cell is assigned to its column.
func (b *Binder) values(rows [][]ast.Expr, env environment, targets []catalog.Column) relation {
	requireSameLength(rows)
	v := valuesBinder{
		block: b.newBlock(env, source{}), rows: rows,
		constants: &vector.Batch{Len: len(rows)}, computed: map[int]map[int]*expr.Expr{},
	}
	var r relation
	for c := range rows[0] {
		var t vector.Type
		if targets == nil {
			t = v.unifyColumn(c)
		} else {
			t = v.assignColumn(c, targets[c])
		}
		name := fmt.Sprintf("column%d", c+1)
		r.outputs = append(r.outputs, output{name, b.readAt(b.NewColumn(name, t), rows[0][c].Position())})
	}
	if targets != nil && len(v.computed) > 0 && !v.isMixed {
		v.fillInVariables()
	}
	r.node = v.plan(outputColumns(r.outputs))
	return r
}

func requireSameLength(rows [][]ast.Expr) {
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			panic(errorAt(row[0].Position(), pgerrcode.SyntaxError, "VALUES lists must all be the same length"))
		}
	}
}

// A valuesBinder puts constant cells straight into vectors, a column at a time.
type valuesBinder struct {
	*block
	rows      [][]ast.Expr
	constants *vector.Batch              // NULL where a cell is computed
	computed  map[int]map[int]*expr.Expr // by row and column
	isMixed   bool                       // some of those are not variables
}

func (v *valuesBinder) unifyColumn(c int) vector.Type {
	cells := make([]*expr.Expr, len(v.rows))
	for row := range cells {
		cells[row] = v.within("VALUES", v.rows[row][c])
	}
	t := must(expr.CommonType("VALUES", cells))
	v.constants.Columns = append(v.constants.Columns, vector.New(t.Kind))
	for row, cell := range cells {
		v.put(row, c, must(v.Cast(cell, t, expr.Implicit, cell.Pos)))
	}
	return t
}

func (v *valuesBinder) assignColumn(c int, target catalog.Column) vector.Type {
	column := &vector.Vector{Kind: target.Type.Kind, Words: make([]int64, 0, len(v.rows))}
	v.constants.Columns = append(v.constants.Columns, column)
	parse := form.TextParser(target.Type, v.Zone)
	var text []byte
	for row, cells := range v.rows {
		// Most cells are literals that spell a value of the column's type. Any error is left to the general path.
		if literal, ok := cells[c].(*ast.Literal); ok && spells(literal, column.Kind) {
			text = append(text[:0], literal.Text...)
			if word, err := parse(column, text); err == nil {
				column.AppendWord(word)
				continue
			}
		}
		v.put(row, c, v.assigned(cells[c], target, "VALUES"))
	}
	return target.Type
}

func spells(literal *ast.Literal, kind vector.Kind) bool {
	return literal.Kind == ast.String || literal.Kind == ast.Number && (kind.IsInteger() || kind == vector.Numeric)
}

func (v *valuesBinder) put(row, c int, cell *expr.Expr) {
	if cell = must(expr.Fold(cell, v.Zone)); cell.Op == expr.OpConstant {
		v.constants.Columns[c].AppendRow(cell.Value, 0)
		return
	}
	if v.constants.Columns[c].AppendNull(); cell.Variable == nil {
		v.isMixed = true
	}
	if v.computed[row] == nil {
		v.computed[row] = map[int]*expr.Expr{}
	}
	v.computed[row][c] = cell
}

// fillInVariables has each execution write its values among the constants, so that the rows need no dataflow.
func (v *valuesBinder) fillInVariables() {
	for c, column := range v.constants.Columns {
		constants, variables := *column, make([]*vector.Vector, len(v.rows))
		for row := range variables {
			if cell := v.computed[row][c]; cell != nil {
				variables[row] = cell.Fixed()
			}
		}
		*column = vector.Vector{Kind: column.Kind}
		v.Variables.Then(func() {
			column.Reset()
			for row, variable := range variables {
				if variable != nil {
					column.AppendRow(variable, 0)
				} else {
					column.AppendRow(&constants, row)
				}
			}
		})
	}
	clear(v.computed)
}

// plan returns the rows in their order: each that has computed cells by itself, and the others in runs.
func (v *valuesBinder) plan(columns []logical.Column) *logical.Node {
	const mostComputedRows = 4
	if len(v.computed) == 0 {
		return logical.New(&logical.Values{Columns: columns, Rows: v.constants})
	}
	if len(v.computed) > mostComputedRows {
		v.Variables.Miss() // with their values known, most would be constants
	}
	union := &logical.Union{Columns: columns}
	var parts []*logical.Node
	for first, end := 0, 1; first < len(v.rows); first, end = end, end+1 {
		for v.computed[first] == nil && end < len(v.rows) && v.computed[end] == nil {
			end++
		}
		run := &logical.Values{Columns: v.Copies(columns), Rows: new(vector.Batch)}
		run.Rows.Gather(v.constants, vector.Identity(end)[first:])
		v.node = logical.New(run)
		cells := make([]*expr.Expr, len(columns))
		for c := range cells {
			if cells[c] = v.computed[first][c]; cells[c] == nil {
				cells[c] = v.Read(run.Columns[c])
			}
		}
		union.Sources = append(union.Sources, v.columns(cells...))
		parts = append(parts, v.node)
	}
	return logical.New(union, parts...)
}

// assigned binds a value for a column, which may be the keyword DEFAULT.
func (b *block) assigned(e ast.Expr, target catalog.Column, clause string) *expr.Expr {
	if isDefault(e) {
		return b.defaultOf(target)
	}
	return b.assign(b.within(clause, bytesFor(target.Type.Kind, e)), target.Column)
}

func (b *Binder) assign(e *expr.Expr, target vector.Column) *expr.Expr {
	if !expr.CanCast(e.Type.Kind, target.Type.Kind, expr.Assignment) {
		panic(sqlerr.New(pgerrcode.DatatypeMismatch, "column %q is of type %s but expression is of type %s", target.Name, target.Type.Kind, e.Type.Kind).
			WithHint("You will need to rewrite or cast the expression.").At(e.Pos))
	}
	return must(b.Cast(e, target.Type, expr.Assignment, e.Pos))
}
