package define

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e *Editor) createFunction(create *ast.CreateFunction) error {
	f, err := bind.Signature(create)
	if err != nil {
		return err
	}
	if f.Schema, err = e.schemaFor(create.Name); err != nil {
		return err
	}
	old := catalog.WithParams(e.Binder.Catalog.Functions(f.Schema, f.Name), f.Function.Params)
	if old != nil && create.OrReplace {
		f.ID, f.Access, err = old.ID, old.Access, cmp.Or(e.RequireOwner(old), checkSameSignature(old, f))
		if f.KeepComments(old); err == nil {
			err = e.commitBeforeRebuilding(old)
		}
	} else { // with no body yet, so that a call of itself is found, and refused
		old, err = f, e.Create(f)
	}
	if err != nil {
		return err
	}
	defer e.onlyNaming()()
	if f, err = e.Binder.Body(*f, create.Body); err != nil {
		return err
	}
	return e.redefine(old, f, false)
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
