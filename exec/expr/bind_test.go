package expr_test

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// A binder is just enough of a planner for tests to write expressions in SQL.
type binder struct {
	expr.Builder
	columns []vector.Column
}

func (b *binder) parse(sql string) (*expr.Expr, error) {
	tree, err := parser.ParseExpr(sql)
	if err != nil {
		return nil, err
	}
	return b.bind(tree)
}

func (b *binder) bind(tree ast.Expr) (*expr.Expr, error) {
	var args []*expr.Expr
	for _, operand := range operands(tree) {
		arg, err := b.bind(operand)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	switch n := tree.(type) {
	case *ast.Literal:
		return literal(n)
	case *ast.ColumnRef:
		i := slices.IndexFunc(b.columns, func(c vector.Column) bool { return c.Name == n.Name })
		return expr.Column(i, b.columns[i].Type), nil
	case *ast.Param:
		return b.Param(n.Number-1, n.Pos), nil
	case *ast.Call:
		if expr.IsSetFunction(n.Name) { // as the array of its first column
			columns, _, err := b.SetFunction(n.Name, args, n.Pos)
			return append(columns, nil)[0], err
		}
		if n.ArgNames != nil {
			return b.CallNamed(n.Name, args, n.ArgNames, n.Pos)
		}
		return b.Call(n.Name, n.Operator, args, n.Pos)
	case *ast.Cast:
		return b.cast(n, args[0])
	case *ast.Logic:
		return b.logic(n.Op, args)
	case *ast.Is:
		return map[string]func(*expr.Expr) *expr.Expr{"null": expr.IsNull, "true": expr.IsTrue, "false": expr.IsFalse}[n.What](args[0]), nil
	case *ast.DistinctFrom:
		same, err := b.NotDistinct(args[0], args[1], n.Pos)
		if err != nil {
			return nil, err
		}
		return expr.Not(same), nil
	case *ast.Between:
		return expr.And(args...), nil
	case *ast.In:
		return b.In(args[0], args[1:], n.Pos)
	case *ast.Array:
		return b.Array(args, n.Pos)
	case *ast.Quantified:
		return b.Quantified(n.Operator, n.All, args[0], args[1], n.Pos)
	case *ast.Subscript:
		if n.Slice {
			return b.Slice(args[0], args[1], append(args, nil)[2], n.Pos)
		}
		return b.Subscript(args[0], args[1], n.Pos)
	case *ast.Case:
		arms := len(n.Whens)
		return b.Case(args[:arms], args[arms:2*arms], append(args, nil)[2*arms])
	}
	return nil, fmt.Errorf("the test cannot bind a %T", tree)
}

func operands(tree ast.Expr) []ast.Expr {
	switch n := tree.(type) {
	case *ast.Call:
		return n.Args
	case *ast.Cast:
		return []ast.Expr{n.Arg}
	case *ast.Logic:
		return n.Args
	case *ast.Is:
		return []ast.Expr{n.Arg}
	case *ast.DistinctFrom:
		return []ast.Expr{n.Left, n.Right}
	case *ast.Between:
		return []ast.Expr{
			&ast.Call{Name: ">=", Operator: true, Args: []ast.Expr{n.Arg, n.Low}},
			&ast.Call{Name: "<=", Operator: true, Args: []ast.Expr{n.Arg, n.High}},
		}
	case *ast.In:
		return append([]ast.Expr{n.Arg}, n.List...)
	case *ast.Array:
		return n.Elements
	case *ast.Quantified:
		return []ast.Expr{n.Left, n.Array}
	case *ast.Subscript:
		return slices.DeleteFunc([]ast.Expr{n.Arg, n.Low, n.High}, func(e ast.Expr) bool { return e == nil })
	case *ast.Case:
		var conditions, results []ast.Expr
		for _, when := range n.Whens {
			conditions, results = append(conditions, when.Condition), append(results, when.Result)
		}
		if n.Else != nil {
			results = append(results, n.Else)
		}
		return append(conditions, results...)
	}
	return nil
}

func literal(n *ast.Literal) (*expr.Expr, error) {
	switch n.Kind {
	case ast.Number:
		return expr.Number(n.Text, n.Pos)
	case ast.String:
		return expr.String(n.Text, n.Pos), nil
	case ast.Boolean:
		return expr.Bool(n.Text == "true"), nil
	}
	return expr.Null(vector.Unknown.Type()), nil
}

func (b *binder) cast(n *ast.Cast, arg *expr.Expr) (*expr.Expr, error) {
	k, _ := vector.KindNamed(n.Type.Name)
	modifiers := append(slices.Clone(n.Type.Modifiers), 0, 0)
	t := vector.Type{Kind: k, Modified: len(n.Type.Modifiers) > 0, Precision: int32(modifiers[0]), Scale: int32(modifiers[1])}
	if n.Type.Array {
		t = t.Array()
	}
	if t.Kind == vector.Interval {
		return b.CastInterval(arg, t, n.Type.FirstField, n.Type.LastField, n.Pos)
	}
	return b.Cast(arg, t, expr.Explicit, n.Pos)
}

func (b *binder) logic(op ast.LogicOp, args []*expr.Expr) (_ *expr.Expr, err error) {
	for i, arg := range args {
		if args[i], err = b.Condition([]string{"AND", "OR", "NOT"}[op], arg); err != nil {
			return nil, err
		}
	}
	switch op {
	case ast.And:
		return expr.And(args...), nil
	case ast.Or:
		return expr.Or(args...), nil
	}
	return expr.Not(args[0]), nil
}
