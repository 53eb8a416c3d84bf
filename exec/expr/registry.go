package expr

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// registry is filled on first use, so that it costs a starting process nothing.
var registry struct {
	once       sync.Once
	extensions []func(*kernel.Set)
	byName     map[string][]*kernel.Function
	expansions map[*kernel.Function]expansion
}

// Extend has a package above this one define functions. It is called from an init function.
func Extend(define func(*kernel.Set)) { registry.extensions = append(registry.extensions, define) }

func functionsByName() map[string][]*kernel.Function {
	registry.once.Do(func() {
		shorthands := defineShorthands()
		registry.expansions = shorthands.expansions
		registry.byName = map[string][]*kernel.Function{}
		var extended kernel.Set
		for _, define := range registry.extensions {
			define(&extended)
		}
		for _, f := range slices.Concat(builtin.Functions(), shorthands.Functions, extended.Functions) {
			registry.byName[f.Name] = append(registry.byName[f.Name], f)
		}
	})
	return registry.byName
}

// Functions yields every overload of every function and operator, in order of name.
func Functions() iter.Seq[*kernel.Function] {
	return func(yield func(*kernel.Function) bool) {
		byName := functionsByName()
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			for _, f := range byName[name] {
				if !f.Is(kernel.Internal) && !yield(f) {
					return
				}
			}
		}
	}
}

// function returns what computes a call or cast. It is nil for other nodes, and for a call that
// was not made by a Builder of this version.
func (e *Expr) function() *kernel.Function {
	switch e.Op {
	case OpCast:
		if e.Name == nameComparison {
			return builtin.DateToCompare
		}
		return builtin.CastFunction(e.Args[0].Type.Kind, e.Type, e.Name != nameAssignment)
	case OpCall:
		if e.Go != nil {
			return e.Go.Scalar
		}
		for _, f := range functionsByName()[e.Name] {
			if f.Kernel != nil && takesAsTheyAre(f, e.Args) {
				return f
			}
		}
		return e.quantifiedFunction()
	}
	return nil
}

func takesAsTheyAre(f *kernel.Function, args []*Expr) bool {
	if !f.Takes(len(args)) {
		return false
	}
	for i, arg := range args {
		param, kind := f.Param(i), arg.Type.Kind
		switch {
		case param == kind, param == kernel.Any, param == kernel.Same:
		case takesArrays(param) && kind.IsArray():
		case kind.IsText() && (param == vector.Text || param == kernel.AsText):
		default:
			return false
		}
	}
	return true
}

func errNoKernel(e *Expr) error {
	return sqlerr.Unsupported("evaluating %s", e.Format(func(int) string { return "a column" }))
}
