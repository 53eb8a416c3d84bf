package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Call applies the function or operator that best fits the arguments, and casts them for it.
func (b *Builder) Call(name string, operator bool, args []*Expr, pos sqlerr.Pos) (*Expr, error) {
	kinds := KindsOf(args)
	best := resolve(name, operator, kinds)
	if len(best) == 1 && best[0].Is(kernel.ReturnsSet) {
		return nil, sqlerr.New(pgerrcode.FeatureNotSupported, "set-valued function called in context that cannot accept a set").At(pos)
	}
	if len(best) == 1 {
		e, err := b.apply(best[0], args, leftmost(pos, args))
		if err != nil {
			return nil, sqlerr.From(err).At(pos)
		}
		return e, nil
	}
	if k, ok := vector.KindNamed(name); ok && len(args) == 1 && CanCast(kinds[0], k, Explicit) {
		return b.Cast(args[0], k.Type(), Explicit, pos)
	}
	err := errOverload(name, operator, kinds, len(best))
	if byName := functionsByName(); !operator && byName[name] == nil {
		err = err.Suggest(name, slices.Sorted(maps.Keys(byName)))
	}
	return nil, err.At(pos)
}

// CallNamed is Call for a function some of whose arguments are named. The others have an empty name.
func (b *Builder) CallNamed(name string, args []*Expr, names []string, pos sqlerr.Pos) (*Expr, error) {
	overloads := functionsByName()[name]
	if len(overloads) != 1 || overloads[0].ParamNames == nil {
		return nil, sqlerr.Unsupported("calling %s with named arguments", name).At(pos)
	}
	f := overloads[0]
	placed := make([]*Expr, len(f.Params))
	for i, arg := range args {
		if names[i] != "" {
			i = slices.Index(f.ParamNames, names[i])
		}
		if i < 0 || i >= len(placed) || placed[i] != nil {
			return nil, errOverload(name, false, KindsOf(args), 0).
				WithHint("The parameters are %s.", strings.Join(f.ParamNames, ", ")).At(pos)
		}
		placed[i] = arg
	}
	for i, arg := range placed {
		if arg == nil {
			placed[i] = Word(f.Params[i], 0)
		}
	}
	return b.Call(name, false, placed, pos)
}

// leftmost returns where a node starts, which for an infix or postfix form is at its first argument.
func leftmost(pos sqlerr.Pos, args []*Expr) sqlerr.Pos {
	if len(args) > 0 && args[0].Pos != 0 && (pos == 0 || args[0].Pos < pos) {
		return args[0].Pos
	}
	return pos
}

// resolve returns the overloads that fit best.
func resolve(name string, operator bool, args []vector.Kind) []*kernel.Function {
	overloads, exact := functionsByName()[name], args
	if operator && len(args) == 2 {
		args, exact = operandKinds(args[0], args[1])
	}
	for i, f := range overloads {
		if slices.Equal(f.Params, exact) && !f.Is(kernel.Internal) {
			return overloads[i : i+1]
		}
	}
	var best []*kernel.Function
	functions, candidates := callable(name, len(args))
	for _, i := range bestOverloads(candidates, args) {
		best = append(best, functions[i])
	}
	return best
}

// callable returns the overloads that take so many arguments, and their parameters.
func callable(name string, args int) (functions []*kernel.Function, params [][]vector.Kind) {
	for _, f := range functionsByName()[name] {
		if f.Takes(args) && !f.Is(kernel.Internal) {
			functions, params = append(functions, f), append(params, paramsFor(f, args))
		}
	}
	return functions, params
}

// operandKinds returns the kinds by which an infix operator is chosen, and those that would be an exact match.
func operandKinds(left, right vector.Kind) (args, exact []vector.Kind) {
	args = []vector.Kind{left, right}
	switch {
	case left == vector.Unknown:
		return args, []vector.Kind{right, right}
	case right == vector.Unknown:
		return args, []vector.Kind{left, left}
	case left != right && slices.Contains(args, vector.Name) && builtin.CategoryOf(left) == builtin.CategoryOf(right):
		args = []vector.Kind{vector.Text, vector.Text} // so that the other is not cut to a name's length
	case left != right && slices.Contains(args, vector.Float4) && builtin.CategoryOf(left) == builtin.CategoryOf(right):
		// PostgreSQL has operators over two kinds of one category, which act as ours do on the wider kind.
		// Only here do they change the choice: a real meets any other number as double precision.
		args[slices.Index(args, vector.Float4)] = vector.Float8
	}
	return args, args
}

func paramsFor(f *kernel.Function, n int) []vector.Kind {
	if n <= len(f.Params) {
		return f.Params[:n]
	}
	return slices.Concat(f.Params, slices.Repeat([]vector.Kind{f.Param(n)}, n-len(f.Params)))
}

func (b *Builder) apply(f *kernel.Function, args []*Expr, pos sqlerr.Pos) (*Expr, error) {
	if b.Continuous && (f.Is(kernel.Volatile) || f.Is(kernel.ReadsCatalog)) {
		return nil, errContinuous(f.Name)
	}
	common, err := tiedType(f, args)
	if err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCall, Type: settle(f.Result, common), Name: f.Name, Args: make([]*Expr, len(args)), Pos: pos}
	if f.Is(kernel.ReadsCatalog) {
		if e.Catalog = b.Scope; f.Is(kernel.Volatile) { // it asks about the execution too
			b.Variables.Miss()
		}
	}
	for i, arg := range args {
		if f.Name == nameNullIf { // its comparison types the arguments
			e.Args[i] = arg
		} else if e.Args[i], err = b.pass(arg, f.Param(i), common); err != nil {
			return nil, err
		}
	}
	if f.Is(kernel.Compares) && f.Result == vector.Bool {
		if err := prepareComparison(e, args); err != nil {
			return nil, err
		}
	}
	if expand := registry.expansions[f]; expand != nil {
		return expand(b, e)
	}
	return e, nil
}

// prepareComparison checks and adjusts a comparison of the arguments as they were written.
func prepareComparison(e *Expr, written []*Expr) error {
	for i, arg := range e.Args {
		if written[i].Type.Kind == vector.Date && arg.Op == OpCast && arg != written[i] {
			arg.Name = nameComparison
		}
	}
	return requireSimilar(e.Args[0].Type, e.Args[1].Type)
}

// pass casts an argument for a parameter.
func (b *Builder) pass(arg *Expr, param vector.Kind, common vector.Type) (*Expr, error) {
	switch param {
	case kernel.Any:
		if arg.Op == OpParam && arg.Type.Kind == vector.Unknown {
			return nil, sqlerr.New(pgerrcode.IndeterminateDatatype, "could not determine data type of parameter $%d", arg.Index+1)
		}
		return arg, nil
	case kernel.AsText:
		return b.Cast(arg, vector.Text.Type(), Assignment, arg.Pos)
	}
	return b.Cast(arg, settle(param, common), Implicit, arg.Pos)
}

func errContinuous(name string) *sqlerr.Error {
	return sqlerr.Unsupported("%s() in a materialized view or continuous query", name).
		WithDetail("Its value changes while the rows do not, so no result could be kept up to date.")
}
