package session

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) createFunction(create *ast.CreateFunction) error {
	f, err := bind.Signature(create)
	if err != nil {
		return err
	}
	if f.Schema, err = x.schemaFor(create.Name); err != nil {
		return err
	}
	old := catalog.WithParams(x.binder.Catalog.Functions(f.Schema, f.Name), f.Function.Params)
	if old != nil && create.OrReplace {
		f.ID, f.Access, err = old.ID, old.Access, cmp.Or(x.requireOwner(old), checkSameSignature(old, f))
		if f.KeepComments(old); err == nil {
			err = x.commitBeforeRebuilding(old)
		}
	} else { // with no body yet, so that a call of itself is found, and refused
		old, err = f, x.create(f)
	}
	if err != nil {
		return err
	}
	defer x.onlyNaming()()
	if f, err = x.binder.Body(*f, create.Body); err != nil {
		return err
	}
	return x.redefine(old, f, false)
}

func checkSameSignature(old, f *catalog.Object) error {
	const hint = "Use DROP FUNCTION %s first."
	signature := catalog.Signature(f.Name, f.Function.Params)
	if old.Function.Returns != f.Function.Returns {
		return sqlerr.New(pgerrcode.InvalidFunctionDefinition, "cannot change return type of existing function").WithHint(hint, signature)
	}
	for i, name := range old.Function.ParamNames {
		if name != "" && name != f.Function.ParamNames[i] {
			return sqlerr.New(pgerrcode.InvalidFunctionDefinition, "cannot change name of input parameter %q", name).WithHint(hint, signature)
		}
	}
	return nil
}

// findFunction returns the one that DROP names. params is nil if it gives none.
func (x *execution) findFunction(name ast.Name, params []ast.TypeName) (*catalog.Object, error) {
	functions := x.binder.Catalog.Functions(name.Schema, name.Name)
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
