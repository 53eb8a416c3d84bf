// Package kernel is what a scalar function is written against.
//
// A Function is a signature and a Kernel, which computes a batch. Few kernels are written as loops:
// a driver such as Words or Texts makes one from the rule for a single row, and owns NULLs and errors.
// Prepared adds work that is done once for a pattern or unit, and Pairs gives the hottest
// operators a loop into which their rule is inlined.
package kernel

import "github.com/streamsql/streamsql/vector"

// A Kernel fills in c.Out for c.Rows. It keeps no state of its own: many goroutines share it.
type Kernel func(c *Call) error

// Traits are what the planner and the evaluator may assume of a function.
type Traits uint16

// The traits.
const (
	Safe         Traits = 1 << iota // it raises no error
	Cheap                           // it takes a few nanoseconds a row: less than picking out the rows that need it
	SeesNulls                       // a NULL argument does not make the result NULL
	Volatile                        // equal arguments may give different results
	Listed                          // it reads constant arguments from Call.Constants only, so they are not broadcast
	Internal                        // it has no name in SQL, and no entry in the manual
	ReturnsSet                      // its result is an array, whose elements SQL sees as rows
	Compares                        // its polymorphic arguments must be Comparable
	ReadsCatalog                    // it asks Call.Catalog, so its value belongs to one statement

	Trivial = Safe | Cheap
)

// Parameters that take more than one kind. They never are the kind of a value.
const (
	Any       vector.Kind = 255 - iota // any kind, as it is
	AsText                             // any kind but an array, which is cast to text first
	AnyArray                           // any array: all such arguments are of one kind, which may be the result's
	SameArray                          // any array, whose elements count as Same
	Same                               // any kind: all such arguments are cast to their common type, which may be the result's
)

// IsPolymorphic reports whether k stands for more than one kind.
func IsPolymorphic(k vector.Kind) bool { return k >= Same }

// A Function is one overload of a function or an operator.
type Function struct {
	Name     string
	Params   []vector.Kind
	Optional int  // how many of the last parameters may be left out
	Variadic bool // the last parameter repeats
	// ParamNames, if set, lets a call give arguments by name. One that it skips is zero.
	ParamNames []string
	Result     vector.Kind
	Doc        string
	Traits     Traits
	// SafeIf, if set, reports whether these constant arguments (nil for the others) rule out an error.
	SafeIf func(constants []*vector.Vector) bool
	Kernel Kernel
	// Columns, if set, are what a function that ReturnsSet gives in place of its own result.
	Columns []Column
}

// Is reports whether the function has all of the traits.
func (f *Function) Is(traits Traits) bool { return f.Traits&traits == traits }

// Takes reports whether the function may be called with n arguments.
func (f *Function) Takes(n int) bool {
	return n >= len(f.Params)-f.Optional && (n <= len(f.Params) || f.Variadic)
}

// Param returns the kind that the function wants for its argument i.
func (f *Function) Param(i int) vector.Kind { return f.Params[min(i, len(f.Params)-1)] }

// Run makes c.Out the function's value for n rows of c.Args.
func (f *Function) Run(c *Call, n int) error {
	out := &c.Out
	out.Resize(n)
	out.Kind = c.Type.Kind
	if !f.Is(SeesNulls) {
		for _, arg := range c.Args {
			out.Nulls.Union(arg.Nulls)
		}
	}
	c.first, c.end = 0, n
	if err := f.Kernel(c); err != nil {
		return err
	}
	for row := range out.Nulls.All() {
		out.Words[row] = 0
	}
	return nil
}
