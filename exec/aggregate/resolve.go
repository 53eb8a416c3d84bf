package aggregate

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// Resolve picks the form that PostgreSQL would. The Spec's Args are the kinds to cast the arguments to.
func Resolve(name string, args []vector.Kind) (Spec, error) {
	candidates := make([][]vector.Kind, len(byName[name]))
	for i, f := range byName[name] {
		candidates[i] = f.kindsFor(args)
	}
	chosen, err := expr.ChooseOverload(name, candidates, args)
	if err != nil {
		return Spec{}, err
	}
	f := byName[name][chosen]
	return Spec{Name: name, Args: candidates[chosen]}, cmp.Or(f.requireType(args), f.check(candidates[chosen]))
}

// requireType refuses a literal with no type where the result's form would follow from it.
func (f *Function) requireType(args []vector.Kind) error {
	last := len(args) - 1
	switch {
	case last < 0 || args[last] != vector.Unknown || f.Args[last] != AnyKind:
	case f.Name == "array_agg":
		return sqlerr.New(pgerrcode.AmbiguousFunction, "function array_agg(unknown) is not unique")
	case f.Result == AnyKind || f.Result == AnyArray || f.Name == "json_agg" || f.Name == "jsonb_agg":
		return sqlerr.New(pgerrcode.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	}
	return nil
}

// check refuses the arguments that fit a form but cannot be aggregated by it.
func (f *Function) check(args []vector.Kind) error {
	if len(args) == 0 {
		return nil
	}
	switch value, param := args[len(args)-1], f.Args[len(args)-1]; {
	case f.Result == AnyArray && param == AnyKind && value.IsArray():
		return array.ErrDimensions
	case (f.OrderedSet || param == AnyArray) && !value.Comparable():
		return sqlerr.New(pgerrcode.UndefinedFunction, "could not identify an ordering operator for type %s", value)
	}
	return nil
}

// kindsFor returns the function's argument kinds, with AnyKind and AnyArray settled by the given ones.
func (f *Function) kindsFor(args []vector.Kind) []vector.Kind {
	kinds := slices.Clone(f.Args)
	for i := range min(len(kinds), len(args)) {
		if admits(kinds[i], args[i]) {
			kinds[i] = args[i]
		}
		if kinds[i] == vector.Unknown {
			kinds[i] = vector.Text
		}
	}
	return kinds
}
