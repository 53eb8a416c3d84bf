package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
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
	return Spec{Name: name, Args: candidates[chosen]}, nil
}

// kindsFor returns the function's argument kinds, with each AnyKind settled by the given ones.
func (f *Function) kindsFor(args []vector.Kind) []vector.Kind {
	kinds := slices.Clone(f.Args)
	for i := range min(len(kinds), len(args)) {
		if kinds[i] == AnyKind {
			kinds[i] = args[i]
		}
		if kinds[i] == vector.Unknown {
			kinds[i] = vector.Text
		}
	}
	return kinds
}
