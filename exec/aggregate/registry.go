package aggregate

import (
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// AnyKind is a Function's argument that accepts every kind.
const AnyKind = vector.Unknown

// A Function is one form of an aggregate.
type Function struct {
	Name        string
	Args        []vector.Kind
	Result      vector.Kind
	Description string

	build          builder
	takesNulls     bool // otherwise a row with a NULL argument is left out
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

func (s Spec) function() *Function {
	if s.Name == keepRows.Name {
		return &keepRows
	}
	for _, f := range byName[s.Name] {
		if slices.EqualFunc(f.Args, s.Args, func(want, got vector.Kind) bool { return want == got || want == AnyKind }) {
			return f
		}
	}
	panic(fmt.Sprintf("aggregate: %s%v was not resolved", s.Name, s.Args))
}
