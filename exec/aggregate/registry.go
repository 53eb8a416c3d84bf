package aggregate

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// The arguments that accept many kinds. As a result, each follows the call's last argument.
const (
	AnyKind  = kernel.Any
	AnyArray = kernel.AnyArray
)

// A Function is one form of an aggregate.
type Function struct {
	Name        string
	Args        []vector.Kind
	Result      vector.Kind
	Description string
	OrderedSet  bool

	build          builder
	takesNulls     bool // otherwise a row with a NULL argument is left out, and so are the OrderKinds
	ignoresRepeats bool // DISTINCT changes nothing
}

type builder func(Spec) accumulator

var byName = func() map[string][]*Function {
	index := make(map[string][]*Function)
	for i := range functions {
		index[functions[i].Name] = append(index[functions[i].Name], &functions[i])
	}
	return index
}()

// Functions returns every form of every aggregate that SQL can name, with those of one name together.
func Functions() []Function { return slices.Clone(functions) }

// Exists reports whether SQL has an aggregate of this name.
func Exists(name string) bool { return byName[name] != nil }

// IsOrderedSet reports whether the aggregate is called with WITHIN GROUP. It is resolved with its direct
// arguments, which are constant within a group, and then the ordered one, which its Spec's Order names.
func IsOrderedSet(name string) bool { return Exists(name) && byName[name][0].OrderedSet }

// DependsOnOrder reports whether the order of the rows shows in the aggregate's value, WITHIN GROUP apart.
func DependsOnOrder(name string) bool { return Exists(name) && byName[name][0].takesNulls }

func admits(param, arg vector.Kind) bool {
	return param == arg || param == AnyKind || param == AnyArray && arg.IsArray()
}

func (s Spec) function() *Function {
	if s.Go != nil {
		return goFunction(s.Go)
	}
	switch s.Name {
	case keepRows.Name:
		return &keepRows
	case countDistinct.Name:
		return &countDistinct
	}
	for _, f := range byName[s.Name] {
		if slices.EqualFunc(f.Args, s.Args, admits) {
			return f
		}
	}
	panic(fmt.Sprintf("aggregate: %s%v was not resolved", s.Name, s.Args))
}

// KeepsValues reports whether a group's state grows with its rows, even if none is ever retracted.
func (s Spec) KeepsValues() bool {
	f := s.function()
	return s.Distinct && !f.ignoresRepeats || f.OrderedSet || f.takesNulls && f.Result != AnyKind
}
