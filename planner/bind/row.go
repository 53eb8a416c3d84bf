package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// fieldsOf treats a plain value as a row of one.
func fieldsOf(e ast.Expr) []ast.Expr {
	if row, ok := e.(*ast.Row); ok {
		return row.Fields
	}
	return []ast.Expr{e}
}

// reusable binds the fields of a row that a shorthand will repeat.
func (b *block) reusable(e ast.Expr) []*expr.Expr {
	fields := b.exprs(fieldsOf(e))
	for i, f := range fields {
		fields[i] = b.once(f)
	}
	return fields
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
	left, right := b.exprs(fieldsOf(e.Left)), b.exprs(fieldsOf(e.Right))
	requireSameWidth(left, right, e.Pos)
	tests := make([]*expr.Expr, len(left))
	for i := range tests {
		tests[i] = must(b.NotDistinct(left[i], right[i], e.Pos))
	}
	return expr.And(tests...)
}

// rowOperator binds an operator whose left side is a row.
func (b *block) rowOperator(call *ast.Call) *expr.Expr {
	if link, ok := call.Args[1].(*ast.SubLink); ok {
		panic(sqlerr.Unsupported("comparing a row with a subquery, other than by IN, ANY or ALL,").At(link.Pos))
	}
	return b.compareRows(call.Name, b.reusable(call.Args[0]), b.reusable(call.Args[1]), call.Pos)
}
