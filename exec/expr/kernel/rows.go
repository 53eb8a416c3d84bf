package kernel

import "github.com/streamsql/streamsql/vector"

// A Column is one of those of a function that ReturnsSet.
type Column struct {
	Name string
	// Function takes the same arguments, and gives the column's values as an array.
	Function *Function
}

// DefineRows adds a function that returns rows. The signature's result and the kernel give the values of
// its one column as an array:
//
//	string_to_table(text, text) _text
//
// To name that column, or to have several, follow it with Column for each.
func (s *Set) DefineRows(signature, doc string, traits Traits, k Kernel) Set {
	return s.Define(signature, doc, traits|ReturnsSet, k)
}

// Column adds a named column to the functions that DefineRows returned, whose own kernel then goes unused.
// The kernel gives an array of the kind that result names, such as _text.
func (s *Set) Column(of Set, name, result string, k Kernel) {
	for _, f := range of.Functions {
		values := *f
		values.Name, values.Result, values.Kernel, values.Columns = f.Name+"."+name, parseKind(result, vector.Unknown), k, nil
		values.Traits = f.Traits&^ReturnsSet | Internal
		s.Functions, f.Columns = append(s.Functions, &values), append(f.Columns, Column{name, &values})
	}
}
