package expr

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// isTied reports whether a parameter's kind depends on the call's other arguments.
func isTied(param vector.Kind) bool { return param == kernel.Same || takesArrays(param) }

func takesArrays(param vector.Kind) bool {
	return param == kernel.SameArray || param == kernel.AnyArray
}

// accepts reports whether an argument, taken by itself, suits a parameter.
func accepts(param, arg vector.Kind) bool {
	switch {
	case takesArrays(param):
		return arg.AsArray().IsArray() || arg == vector.Unknown
	case param == kernel.AsText:
		return !arg.AsArray().IsArray()
	}
	return kernel.IsPolymorphic(param) || CanCast(arg, param, Implicit)
}

// elementsAgree reports whether the arguments of a function over arrays have one kind of element.
func elementsAgree(params, args []vector.Kind) bool {
	if !slices.ContainsFunc(params, takesArrays) {
		return true
	}
	var elements []*Expr
	for i, param := range params {
		switch arg := args[i].AsArray(); {
		case param == kernel.Same && arg.IsArray():
			return false
		case !isTied(param) || arg == vector.Unknown:
		case param == kernel.AnyArray && len(elements) > 0 && elements[0].Type.Kind != arg.Element():
			return false
		default:
			elements = append(elements, &Expr{Type: arg.Element().Type()})
		}
	}
	_, err := CommonType("", elements)
	return err == nil
}

// tiedType returns what kernel.Same, and an element of the polymorphic arrays, stand for in a call.
func tiedType(f *kernel.Function, args []*Expr) (vector.Type, error) {
	var tied []*Expr
	for i, arg := range args {
		if takesArrays(f.Param(i)) {
			tied = append(tied, &Expr{Type: unmodified(elementOf(arg.Type)), Pos: arg.Pos})
		} else if f.Param(i) == kernel.Same {
			tied = append(tied, arg)
		}
	}
	if tied == nil {
		return vector.Type{}, nil
	}
	if slices.Contains(f.Params, kernel.AnyArray) && !slices.ContainsFunc(tied, func(e *Expr) bool { return e.Type.Kind != vector.Unknown }) {
		return vector.Type{}, kernel.ErrUnknownArgument
	}
	t, err := CommonType(strings.ToUpper(f.Name), tied)
	if err == nil && f.Is(kernel.Compares) && !t.Kind.Comparable() {
		err = sqlerr.New(pgerrcode.UndefinedFunction, "could not identify a comparison function for type %s", t.Kind.Element())
	}
	return t, err
}

// settle returns the type that a parameter or result has, given the call's tiedType.
func settle(k vector.Kind, tied vector.Type) vector.Type {
	switch {
	case k == kernel.Same:
		return tied
	case takesArrays(k):
		return unmodified(tied).Array()
	}
	return k.Type()
}

func unmodified(t vector.Type) vector.Type { return vector.Type{Kind: t.Kind, Shape: t.Shape} }
