package catalog

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Function is the signature of a SQL function. Its body is the object's Query.
type Function struct {
	Params     []vector.Kind
	ParamNames []string // empty for a parameter with none
	Returns    vector.Kind
	Strict     bool `json:",omitempty"`
}

// WithParams returns the first of some functions that takes exactly the given kinds, or nil.
func WithParams(functions []*Object, params []vector.Kind) *Object {
	if i := slices.IndexFunc(functions, func(f *Object) bool { return slices.Equal(f.Function.Params, params) }); i >= 0 {
		return functions[i]
	}
	return nil
}

// Signature spells a function's name and parameters as messages do.
func Signature(name string, params []vector.Kind) string {
	names := make([]string, len(params))
	for i, kind := range params {
		names[i] = kind.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// WithoutCalls returns a table or stream without the defaults and checks that call a function which is gone.
func (o *Object) WithoutCalls(gone func(ID) bool) (*Object, error) {
	calls := func(names Names) bool {
		return slices.ContainsFunc(o.Needs, func(id ID) bool { return gone(id) && names.Calls(id) })
	}
	rest := o.Draft()
	rest.Needs = slices.DeleteFunc(rest.Needs, gone)
	rest.Checks = slices.DeleteFunc(rest.Checks, func(check Check) bool { return calls(check.Names) })
	for i, column := range o.Columns {
		if !calls(column.Names) {
			continue
		}
		if column.Generated != "" {
			return nil, sqlerr.Unsupported("dropping a function that generated column %q of %s calls", column.Name, o)
		}
		rest.Columns[i].Default, rest.Columns[i].Names = "", nil
	}
	return rest, nil
}
