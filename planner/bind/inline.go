package bind

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// An inlined is a function's body, bound over a column for each argument that is not the same for all rows.
type inlined struct {
	body   *block
	params []logical.Column
	value  *expr.Expr
	// written is the call itself, by which GROUP BY knows it again.
	written *expr.Expr
}

// inlineCall returns a function's body over some arguments. If the body needs operators, that is a deferred.
func (b *block) inlineCall(f *catalog.Object, args []*expr.Expr, pos sqlerr.Pos) *expr.Expr {
	call, operands := &inlined{body: b.newBlock(environment{}, source{})}, []*expr.Expr(nil)
	call.written = b.asWritten(&expr.Expr{Op: expr.OpCall, Name: f.String(), Args: slices.Clone(args)})
	for i, arg := range args {
		if folded, err := expr.Fold(arg, b.Zone); err == nil && (folded.Op == expr.OpConstant || folded.Op == expr.OpParam) {
			args[i] = folded // a body may use it as a LIMIT, or to search an index
			continue
		}
		call.params, operands = append(call.params, b.NewColumn(f.Function.ParamNames[i], arg.Type)), append(operands, arg)
		args[i] = b.Read(call.params[len(call.params)-1])
	}
	b.enter(&expansion{object: f, names: f.Names, args: args}, func() { call.value = call.body.result(storedExprs.tree(f.Query), f.Function) })
	if f.Function.Strict && len(args) > 0 {
		nulls := make([]*expr.Expr, len(args))
		for i, arg := range args {
			nulls[i] = expr.IsNull(arg)
		}
		call.value = logical.Case(expr.Or(nulls...), expr.Null(call.value.Type), call.value)
	}
	if len(call.body.deferred) > 0 {
		return b.postpone(&deferred{pos: pos, operands: operands, call: call}, f.Name, call.value.Type)
	}
	for i, param := range call.params {
		if uses(call.value, param) > 1 {
			operands[i] = b.once(operands[i])
		}
	}
	return logical.Substitute(placedAt(call.value, pos), call.params, func(i int) *expr.Expr { return operands[i] })
}

// asWritten returns e with calls in place of the columns that stand for them. It is only for comparing.
func (b *block) asWritten(e *expr.Expr) *expr.Expr {
	if !slices.ContainsFunc(b.deferred, func(d *deferred) bool { return d.call != nil }) {
		return e
	}
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if d := b.deferredAs(e); d != nil && d.call != nil {
			return d.call.written
		}
		return nil
	})
}

func uses(e *expr.Expr, c logical.Column) (count int) {
	e.Walk(func(e *expr.Expr) {
		if e.Op == expr.OpColumn && e.Index == c {
			count++
		}
	})
	return count
}

// placedAt returns a copy of e in which every node has one position.
func placedAt(e *expr.Expr, pos sqlerr.Pos) *expr.Expr {
	placed := *e
	placed.Pos, placed.Args = pos, slices.Clone(e.Args)
	for i, arg := range e.Args {
		placed.Args[i] = placedAt(arg, pos)
	}
	return &placed
}

// callValue adds a call's arguments and the operators of its body to the block's node, and returns its value.
func (b *block) callValue(d *deferred, guards []*expr.Expr) *expr.Expr {
	args := &logical.Map{Columns: d.call.params}
	for _, operand := range d.operands {
		arg := b.resolve(b.regroup(operand), guards)
		if len(guards) > 0 {
			arg = logical.Case(expr.And(guards...), arg, expr.Null(arg.Type))
		}
		args.Exprs = append(args.Exprs, arg)
	}
	body := d.call.body
	if body.node = b.node; len(args.Columns) > 0 {
		body.node = logical.New(args, b.node)
	}
	value := body.resolve(d.call.value, guards)
	b.node = body.node
	return value
}
