package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// maxParams is the most parameters that a statement may have, as the protocol counts them in 16 bits.
const maxParams = 1<<16 - 1

// expr binds an expression over the rows of FROM. Its aggregates and deferred parts become columns that the
// block's node does not have yet.
func (b *block) expr(e ast.Expr) *expr.Expr {
	if b.intercept != nil {
		if bound := b.intercept(e); bound != nil {
			return bound
		}
	}
	switch e := e.(type) {
	case *ast.Literal:
		return literal(e)
	case *ast.ColumnRef:
		return b.columnRef(e)
	case *ast.Param:
		return b.param(e)
	case *ast.Call:
		return b.call(e)
	case *ast.Cast:
		return b.cast(e)
	case *ast.Logic:
		return b.logic(e)
	case *ast.Is:
		return b.is(e)
	case *ast.DistinctFrom:
		return expr.Not(b.notDistinct(e))
	case *ast.Between:
		return b.between(e)
	case *ast.In:
		return b.in(e)
	case *ast.Case:
		return b.caseExpr(e)
	case *ast.SubLink:
		return b.subLink(e)
	case *ast.Quantified:
		return must(b.Quantified(e.Operator, e.All, b.expr(e.Left), b.expr(e.Array), e.Pos))
	case *ast.Array:
		return must(b.Array(b.exprs(e.Elements), e.Pos))
	case *ast.Subscript:
		if e.Slice {
			return must(b.Slice(b.expr(e.Arg), b.optional(e.Low), b.optional(e.High), e.Pos))
		}
		return must(b.Subscript(b.expr(e.Arg), b.expr(e.Low), e.Pos))
	case *ast.Default:
		panic(errorAt(e.Pos, pgerrcode.SyntaxError, "DEFAULT is not allowed in this context"))
	case *ast.Row:
		return b.row(e)
	case *ast.Star:
		return b.wholeRow(e)
	case *ast.Variadic:
		panic(sqlerr.Unsupported("VARIADIC in this call").At(e.Pos))
	case *ast.Field:
		return b.field(e)
	}
	panic(fmt.Sprintf("no binding for %T", e))
}

func (b *block) exprs(list []ast.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(list))
	for i, e := range list {
		bound[i] = b.expr(e)
	}
	return bound
}

func (b *block) optional(e ast.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return b.expr(e)
}

func (b *Binder) operate(operator string, pos sqlerr.Pos, args ...*expr.Expr) *expr.Expr {
	return must(b.Call(operator, true, args, pos))
}

func literal(e *ast.Literal) (bound *expr.Expr) {
	switch e.Kind {
	case ast.Number:
		return must(expr.Number(e.Text, e.Pos))
	case ast.String:
		return expr.String(e.Text, e.Pos)
	case ast.Bytes:
		return bytesAsText(e)
	case ast.Boolean:
		bound = expr.Bool(e.Text == "true")
	default:
		bound = expr.Null(vector.Unknown.Type())
	}
	bound.Pos = e.Pos
	return bound
}

func (b *block) param(e *ast.Param) *expr.Expr {
	if b.inFunction() && e.Number >= 1 && e.Number <= len(b.inside.args) {
		return b.inside.args[e.Number-1]
	}
	if e.Number >= 1 && e.Number <= maxParams && b.Describing && b.inside == nil {
		return b.Param(e.Number-1, e.Pos)
	}
	if e.Number < 1 || e.Number > len(b.Args) || b.inside != nil {
		panic(errorAt(e.Pos, pgerrcode.UndefinedParameter, "there is no parameter $%d", e.Number))
	}
	value := expr.Constant(b.Args[e.Number-1])
	if b.Variables != nil {
		value = b.Variables.Param(e.Number - 1)
	}
	value.Pos = e.Pos
	return must(b.LookUp(value))
}

func (b *block) cast(e *ast.Cast) *expr.Expr {
	if _, isType := vector.KindNamed(e.Type.Name); !isType && b.Catalog != nil {
		if o, err := b.Catalog.Relation(ast.Name{Schema: e.Type.Schema, Name: e.Type.Name}); err == nil {
			panic(sqlerr.Unsupported("the row type of %s %q", o.Noun(), o.Name).At(e.Type.Pos))
		}
	}
	t := typeNamed(e.Type)
	if array, ok := e.Arg.(*ast.Array); ok && t.Kind.IsArray() {
		return must(b.ArrayOf(b.exprs(array.Elements), t, array.Pos))
	}
	if e.Type.LastField != "" {
		return must(b.CastInterval(b.expr(e.Arg), t, e.Type.FirstField, e.Type.LastField, e.Pos))
	}
	return must(b.Cast(b.expr(e.Arg), t, expr.Explicit, e.Pos))
}

func (b *block) logic(e *ast.Logic) *expr.Expr {
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = must(b.Condition([]string{ast.And: "AND", ast.Or: "OR", ast.Not: "NOT"}[e.Op], b.expr(arg)))
	}
	switch e.Op {
	case ast.And:
		return expr.And(args...)
	case ast.Or:
		return expr.Or(args...)
	}
	return expr.Not(args[0])
}

func (b *block) is(e *ast.Is) *expr.Expr {
	arg := b.expr(e.Arg)
	if what, ok := strings.CutPrefix(e.What, "json "); ok {
		return must(b.IsJSON(arg, what))
	}
	switch e.What {
	case "true":
		return expr.IsTrue(must(b.Condition("IS TRUE", arg)))
	case "false":
		return expr.IsFalse(must(b.Condition("IS FALSE", arg)))
	case "unknown":
		arg = must(b.Condition("IS UNKNOWN", arg))
	}
	return expr.NullTest(b.typed(arg), e.AnyField)
}

func (b *block) between(e *ast.Between) *expr.Expr {
	sides := b.reusable(e.Arg, e.Low, e.High)
	arg, low, high := sides[0], sides[1], sides[2]
	test := expr.And(b.compareRows(">=", arg, low, e.Pos), b.compareRows("<=", arg, high, e.Pos))
	if e.Symmetric {
		return expr.Or(test, expr.And(b.compareRows(">=", arg, high, e.Pos), b.compareRows("<=", arg, low, e.Pos)))
	}
	return test
}

func (b *block) in(e *ast.In) *expr.Expr {
	if !allRows(e.Arg) || !allRows(e.List...) {
		return must(b.In(b.once(b.expr(e.Arg)), b.exprs(e.List), e.Pos))
	}
	arg := b.reusable(e.Arg)[0]
	tests := make([]*expr.Expr, len(e.List))
	for i, item := range e.List {
		tests[i] = b.compareRows("=", arg, b.fieldValues(item.(*ast.Row)), e.Pos)
	}
	return expr.Or(tests...)
}

func (b *block) caseExpr(e *ast.Case) *expr.Expr {
	var operand *expr.Expr
	if e.Operand != nil {
		operand = b.once(b.typed(b.expr(e.Operand)))
	}
	known := len(b.deferred)
	var conditions, results []*expr.Expr
	for _, when := range e.Whens {
		condition := b.expr(when.Condition)
		if operand != nil {
			condition = b.operate("=", when.Condition.Position(), operand, condition)
		}
		conditions, results = append(conditions, must(b.Condition("CASE/WHEN", condition))), append(results, b.expr(when.Result))
	}
	result := must(b.Case(conditions, results, b.optional(e.Else)))
	if i := slices.IndexFunc(b.deferred[known:], func(d *deferred) bool { return d.set != nil }); i >= 0 {
		b.deferred[known+i].forbidIn("CASE")
	}
	return result
}
