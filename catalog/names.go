package catalog

import (
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/exec/udf"
)

// Names says what the names in stored SQL meant when it was written. So renaming, adding columns and
// overloads, and changing search_path all leave its meaning as it was.
type Names map[string]Binding

// A Binding is a relation with the names that its columns had, or the overloads of a function that were called.
type Binding struct {
	ID        ID       `json:",omitempty"`
	Columns   []string `json:",omitempty"`
	Functions []ID     `json:",omitempty"`
	// Go is set in place of Functions if the name is of one that a Go program has registered.
	Go *udf.Function `json:",omitempty"`
	// File is set in place of the others if the name is a path.
	File *plan.File `json:",omitempty"`
}

// Calls reports whether the SQL calls a function.
func (n Names) Calls(function ID) bool {
	for _, binding := range n {
		if slices.Contains(binding.Functions, function) {
			return true
		}
	}
	return false
}

func (n Names) hasFile() bool {
	for _, binding := range n {
		if binding.File != nil {
			return true
		}
	}
	return false
}
