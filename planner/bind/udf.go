package bind

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// goFunction returns the Go program's function that a call means, or nil. That hides any other of its name,
// so a new built-in one breaks no program. Stored SQL goes on meaning what it did.
func (b *Binder) goFunction(call *ast.Call) *udf.Function {
	if len(b.GoFunctions) == 0 && b.inside == nil || call.Schema != "" {
		return nil
	}
	if names, stored := b.recalled(); stored {
		return names[functionKey(call)].Go
	}
	f := b.GoFunctions[call.Name]
	if f != nil {
		b.gathered()[functionKey(call)] = catalog.Binding{Go: f}
	}
	return f
}

func (b *Binder) isAggregate(call *ast.Call) bool {
	if f := b.goFunction(call); f != nil {
		return f.Aggregate
	}
	return aggregate.Exists(call.Name)
}

// passTo casts a call's arguments for a Go function.
func (b *Binder) passTo(f *udf.Function, call *ast.Call, args []*expr.Expr) {
	if len(call.ArgNames) > 0 {
		panic(sqlerr.Unsupported("calling %s with named arguments", f.Name).At(call.Pos))
	}
	mustAt(call.Pos, func() (int, error) {
		return expr.ChooseOverload(f.Name, [][]vector.Kind{f.Params}, expr.KindsOf(args))
	})
	b.castAll(args, f.Params)
}

func (b *Binder) goCall(f *udf.Function, call *ast.Call, args []*expr.Expr) *expr.Expr {
	requirePlain(call)
	b.passTo(f, call, args)
	return &expr.Expr{Op: expr.OpCall, Type: f.Result.Type(), Name: f.PlanName(), Go: f, Args: args, Pos: call.Pos}
}

// calledAggregate is newAggregate for one that a statement names, which may be the Go program's.
func (b *Binder) calledAggregate(call *ast.Call, args []*expr.Expr) *aggregateCall {
	f := b.goFunction(call)
	if f == nil {
		return b.newAggregate(call.Name, args, call.Pos)
	}
	b.passTo(f, call, args)
	spec := aggregate.Spec{Name: f.PlanName(), Args: f.Params, Go: f}
	return &aggregateCall{result: b.NewColumn(f.Name, f.Result.Type()), spec: spec, args: args, pos: call.Pos}
}
