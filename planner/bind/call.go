package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func (b *block) call(call *ast.Call) *expr.Expr {
	switch {
	case call.Operator:
		return b.operator(call)
	case call.Schema != "" && !isSetFunction(call):
		return b.scalarCall(call)
	case call.Over != nil:
		return b.overCall(call)
	case b.isAggregate(call):
		return b.aggregateCall(call)
	case b.goFunction(call) != nil:
		return b.scalarCall(call)
	case ranking.Exists(call.Name) && !call.WithinGroup:
		panic(errorAt(call.Pos, pgerrcode.WrongObjectType, "window function %s requires an OVER clause", call.Name))
	case call.Name == "grouping":
		return b.groupingCall(call)
	case isSetFunction(call):
		return b.setCall(call)
	}
	if bound := b.windowBound(call); bound != nil {
		return bound
	}
	return b.scalarCall(call)
}

func (b *block) scalarCall(call *ast.Call) *expr.Expr {
	args := b.arguments(call)
	if f := b.goFunction(call); f != nil {
		return b.goCall(f, call, args)
	}
	if value := b.functionCall(call, args); value != nil {
		return value
	}
	if value := b.sessionCall(call, args); value != nil {
		return value
	}
	if value := b.clockCall(call); value != nil {
		return value
	}
	if len(call.ArgNames) > 0 {
		requirePlain(call)
		return must(b.CallNamed(call.Name, args, call.ArgNames, call.Pos))
	}
	result, err := b.Call(call.Name, false, args, call.Pos)
	if kind, isType := vector.KindNamed(call.Name); err != nil && isType && len(args) == 1 { // as in date(ts)
		result, err = b.Cast(args[0], kind.Type(), expr.Explicit, call.Pos)
	}
	if ours, known := foreignFunctions[call.Name]; err != nil && known {
		err = sqlerr.From(err).WithHint("Write %s.", ours)
	}
	must(result, err)
	requirePlain(call)
	return result
}

// arguments binds those of a scalar function.
func (b *block) arguments(call *ast.Call) (args []*expr.Expr) {
	for _, arg := range call.Args {
		if v, ok := arg.(*ast.Variadic); ok && expr.IsVariadic(call.Name) {
			return append(args, must(b.Spread(b.expr(v.Array)))...)
		}
		args = append(args, b.expr(arg))
	}
	return args
}

// requirePlain refuses what only an aggregate's call may have.
func requirePlain(call *ast.Call) {
	var clause string
	switch {
	case call.Star:
		clause = call.Name + "(*)"
	case call.Distinct:
		clause = "DISTINCT"
	case call.WithinGroup:
		clause = "WITHIN GROUP"
	case len(call.OrderBy) > 0:
		clause = "ORDER BY"
	case call.Filter != nil:
		clause = "FILTER"
	default:
		return
	}
	panic(errorAt(call.Pos, pgerrcode.WrongObjectType, "%s specified, but %s is not an aggregate function", clause, call.Name))
}

// castAll casts each argument to the kind that its function takes.
func (b *Binder) castAll(args []*expr.Expr, kinds []vector.Kind) {
	for i, arg := range args {
		if arg.Type.Kind != kinds[i] {
			args[i] = must(b.Cast(arg, kinds[i].Type(), expr.Implicit, arg.Pos))
		}
	}
}
