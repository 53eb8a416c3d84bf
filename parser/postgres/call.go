package postgres

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) call(at ast.At, n *node) *ast.Call {
	call := &ast.Call{
		At:          at,
		Star:        n.flag("agg_star"),
		Distinct:    n.flag("agg_distinct"),
		WithinGroup: n.flag("agg_within_group"),
	}
	if call.Schema, call.Name = l.qualified(n, n.get("funcname")); call.Schema == catalogSchema {
		call.Schema = ""
	}
	l.arguments(call, n.get("args"))
	if last := len(call.Args) - 1; n.flag("func_variadic") {
		call.Args[last] = &ast.Variadic{At: ast.At{Pos: call.Args[last].Position()}, Array: call.Args[last]}
	}
	call.OrderBy = each(n.get("agg_order"), l.order)
	call.Filter = l.expr(n.get("agg_filter"))
	if over := n.get("over"); over != nil {
		call.Over = l.over(over)
	}
	return call
}

func (l *lowerer) arguments(call *ast.Call, args *node) {
	for arg := range args.items() {
		switch {
		case arg.is("NamedArgExpr"):
			if call.ArgNames == nil {
				call.ArgNames = make([]string, args.count())
			}
			name := arg.str("name")
			if slices.Contains(call.ArgNames, name) {
				l.fail(arg, pgerrcode.SyntaxError, "argument name %q used more than once", name)
			}
			call.ArgNames[len(call.Args)] = name
			arg.get("argnumber")
			arg = arg.get("arg")
		case call.ArgNames != nil:
			l.fail(arg, pgerrcode.SyntaxError, "positional argument cannot follow named argument")
		}
		call.Args = append(call.Args, l.expr(arg))
	}
}

var valueFunctionTypes = map[string]string{
	"current_time": "timetz", "current_timestamp": "timestamptz", "localtime": "time", "localtimestamp": "timestamp",
}

// valueFunction lowers CURRENT_DATE and its like. A precision becomes a cast.
func valueFunction(at ast.At, n *node) ast.Expr {
	name, hasPrecision := strings.CutSuffix(strings.ToLower(strings.TrimPrefix(n.str("op"), "SVFOP_")), "_n")
	call, precision := &ast.Call{At: at, Name: name}, n.integer("typmod")
	if !hasPrecision {
		return call
	}
	return &ast.Cast{At: at, Arg: call, Type: ast.TypeName{At: at, Name: valueFunctionTypes[name], Modifiers: []int{precision}}}
}
