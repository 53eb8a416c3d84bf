package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// allRows reports whether each is written as a row, and so is compared field by field. Others are compared as values.
func allRows(list ...ast.Expr) bool {
	for _, e := range list {
		if _, isRow := e.(*ast.Row); !isRow {
			return false
		}
	}
	return true
}

// fieldValues binds the fields of a row.
func (b *block) fieldValues(row *ast.Row) (values []*expr.Expr) {
	for _, e := range row.Fields {
		outputs, isSpread := b.spread(e)
		if !isSpread {
			values = append(values, b.expr(e))
		}
		for _, o := range outputs {
			values = append(values, o.value)
		}
	}
	return values
}

// sides binds those of a comparison: as their fields if all are written as rows, and otherwise as rows of one.
func (b *block) sides(list ...ast.Expr) (sides [][]*expr.Expr) {
	byField := allRows(list...)
	for _, e := range list {
		if byField {
			sides = append(sides, b.fieldValues(e.(*ast.Row)))
		} else {
			sides = append(sides, []*expr.Expr{b.expr(e)})
		}
	}
	return sides
}

// reusable binds the sides of a shorthand that will repeat them.
func (b *block) reusable(list ...ast.Expr) [][]*expr.Expr {
	sides := b.sides(list...)
	for _, fields := range sides {
		for i, f := range fields {
			fields[i] = b.once(f)
		}
	}
	return sides
}

func requireSameWidth(left, right []*expr.Expr, pos sqlerr.Pos) {
	if len(left) != len(right) {
		panic(errorAt(pos, pgerrcode.SyntaxError, "unequal number of entries in row expressions"))
	}
	if len(left) == 0 {
		panic(sqlerr.Unsupported("comparing rows of zero length").At(pos))
	}
}

// compareRows compares field by field: the first pair that is not equal decides.
func (b *Binder) compareRows(operator string, left, right []*expr.Expr, pos sqlerr.Pos) *expr.Expr {
	requireSameWidth(left, right, pos)
	last := len(left) - 1
	test := b.operate(operator, pos, left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		switch operator {
		case "=":
			test = expr.And(b.operate("=", pos, left[i], right[i]), test)
		case "<>":
			test = expr.Or(b.operate("<>", pos, left[i], right[i]), test)
		case "<", "<=", ">", ">=":
			test = expr.Or(b.operate(operator[:1], pos, left[i], right[i]), expr.And(b.operate("=", pos, left[i], right[i]), test))
		default:
			panic(sqlerr.Unsupported("the operator %s on rows", operator).At(pos))
		}
	}
	return test
}

func (b *block) notDistinct(e *ast.DistinctFrom) *expr.Expr {
	sides := b.sides(e.Left, e.Right)
	left, right := sides[0], sides[1]
	requireSameWidth(left, right, e.Pos)
	tests := make([]*expr.Expr, len(left))
	for i := range tests {
		tests[i] = must(b.NotDistinct(left[i], right[i], e.Pos))
	}
	return expr.And(tests...)
}

// operator binds a prefix or infix one.
func (b *block) operator(call *ast.Call) *expr.Expr {
	if len(call.Args) == 1 || !allRows(call.Args[0]) {
		return b.operate(call.Name, call.Pos, b.exprs(call.Args)...)
	}
	if link, ok := call.Args[1].(*ast.SubLink); ok && link.Kind == ast.ScalarRow {
		left := b.reusable(call.Args[0])[0]
		_, right, _ := expr.Fields(b.rowSubquery(link, len(left)))
		return b.compareRows(call.Name, left, right, call.Pos)
	}
	sides := b.reusable(call.Args...)
	return b.compareRows(call.Name, sides[0], sides[1], call.Pos)
}
