package expr

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// Equal reports whether two trees are the same, wherever they were written.
func Equal(a, b *Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && a.Type == b.Type && a.Index == b.Index && a.Name == b.Name &&
		(a.Op != OpConstant || vector.Identical(a.Value, 0, b.Value, 0)) &&
		slices.EqualFunc(a.Args, b.Args, Equal)
}

// Walk visits every node, parents first.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Rewrite returns the tree with nodes replaced, from the top down. Where replace returns nil, the
// node stays and its arguments are rewritten. What does not change is shared.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	result := e
	for i, arg := range e.Args {
		result = e.withArg(result, i, arg.Rewrite(replace))
	}
	return result
}

// withArg sets an argument of draft, which is e until the first change and a copy of it afterwards.
func (e *Expr) withArg(draft *Expr, i int, arg *Expr) *Expr {
	if arg == e.Args[i] {
		return draft
	}
	if draft == e {
		draft = e.withArgs(slices.Clone(e.Args))
	}
	draft.Args[i] = arg
	return draft
}

func (e *Expr) withArgs(args []*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// CanFail reports whether some row might make the expression raise an error.
func (e *Expr) CanFail() bool {
	return e.contains(func(e *Expr) bool { return e.hasKernel() && !e.isSafe(e.function()) })
}

// Volatile reports whether the expression may give different results for equal rows.
func (e *Expr) Volatile() bool {
	return e.contains(func(e *Expr) bool {
		f := e.function()
		return f != nil && f.Is(kernel.Volatile)
	})
}

func (e *Expr) contains(matches func(*Expr) bool) bool {
	return matches(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.contains(matches) })
}

func (e *Expr) hasKernel() bool { return e.Op == OpCall || e.Op == OpCast }

// isSafe reports whether f, the node's own function, raises no error here.
func (e *Expr) isSafe(f *kernel.Function) bool {
	return f != nil && (f.Is(kernel.Safe) || f.SafeIf != nil && f.SafeIf(e.constantArgs()))
}

// constantArgs returns the value of each argument, or nil for one that is no constant.
func (e *Expr) constantArgs() []*vector.Vector {
	values := make([]*vector.Vector, len(e.Args))
	for i, arg := range e.Args {
		values[i] = arg.Value
	}
	return values
}

func (e *Expr) isNull() bool { return e.Op == OpConstant && e.Value.IsNull(0) }

func (e *Expr) isBool(b bool) bool {
	return e.Op == OpConstant && !e.Value.IsNull(0) && e.Value.Words[0] == vector.BoolWord(b)
}

// KindsOf returns the kind of each expression.
func KindsOf(exprs []*Expr) []vector.Kind {
	kinds := make([]vector.Kind, len(exprs))
	for i, e := range exprs {
		kinds[i] = e.Type.Kind
	}
	return kinds
}
