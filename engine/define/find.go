package define

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

// Find returns the object that a name means where a statement wants some kind. params is nil unless it gives a function's.
func Find(c *catalog.Catalog, kind ast.ObjectKind, name ast.Name, params []ast.TypeName) (*catalog.Object, error) {
	switch {
	case kind == ast.Schema && c.Schema(name.Name) == nil:
		return nil, ErrNoSchema(name.Name)
	case kind == ast.Schema:
		return c.Schema(name.Name), nil
	case name.Schema != "" && c.Schema(name.Schema) == nil:
		return nil, ErrNoSchema(name.Schema)
	case kind == ast.Function:
		return findFunction(c, name, params)
	}
	return c.Relation(name)
}

func findFunction(c *catalog.Catalog, name ast.Name, params []ast.TypeName) (*catalog.Object, error) {
	functions := c.Functions(name.Schema, name.Name)
	switch {
	case params == nil && len(functions) == 1:
		return functions[0], nil
	case params == nil && len(functions) == 0:
		return nil, sqlerr.New(pgerrcode.UndefinedFunction, "could not find a function named %q", name.Name)
	case params == nil:
		return nil, sqlerr.New(pgerrcode.AmbiguousFunction, "function name %q is not unique", name.Name).
			WithHint("Specify the argument list to select the function unambiguously.")
	}
	kinds, err := bind.Kinds(params)
	f := catalog.WithParams(functions, kinds)
	if f == nil && err == nil {
		err = sqlerr.New(pgerrcode.UndefinedFunction, "function %s does not exist", catalog.Signature(name.Name, kinds))
	}
	return f, err
}

// ErrNoSchema says that there is none of a name.
func ErrNoSchema(name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidSchemaName, "schema %q does not exist", name)
}

// CheckTarget refuses to drop or alter an object that is built in, or not of the kind that the statement says.
func CheckTarget(o *catalog.Object, kind ast.ObjectKind, verb string) error {
	if o.IsBuiltIn() {
		return sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied: %q is a system catalog", o.Name)
	}
	return CheckKind(o, kind, verb)
}

// CheckKind refuses an object that is not of the kind that a statement says after its verb.
func CheckKind(o *catalog.Object, kind ast.ObjectKind, verb string) error {
	if o.Kind == kind || o.Kind == ast.Stream && kind == ast.Table { // CREATE TABLE can make a stream
		return nil
	}
	article := "a"
	if kind == ast.Index {
		article = "an"
	}
	return sqlerr.New(pgerrcode.WrongObjectType, "%q is not %s %s", o.Name, article, strings.ToLower(string(kind))).
		WithHint("Use %s %s.", verb, o.Kind)
}
