package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) drop(drop *ast.Drop) error {
	var named []*catalog.Object
	for _, name := range drop.Names {
		o, err := x.dropTarget(drop, name)
		if err != nil {
			return err
		}
		if o != nil && !slices.Contains(named, o) {
			named = append(named, o)
		}
	}
	all, reasons := x.withDependents(named)
	if len(reasons) > 0 && !drop.Cascade {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop %s %s because other objects depend on it", named[0].Noun(), named[0].Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	changes := make([]catalog.Change, len(all))
	for i, o := range all {
		changes[i].Old = o
		if i >= len(named) && o.Owner == 0 {
			if err := x.notice(sqlerr.Notice("drop cascades to %s %s", o.Noun(), o.Name)); err != nil {
				return err
			}
		}
	}
	return x.alter(changes...)
}

// dropTarget returns the object that a DROP names, or nil if it may be missing and is.
func (x *execution) dropTarget(drop *ast.Drop, name ast.Name) (*catalog.Object, error) {
	noun := strings.ToLower(string(drop.Kind))
	o := x.binder.Catalog.Named(name.Schema, name.Name)
	switch {
	case o == nil && drop.IfExists:
		return nil, x.notice(sqlerr.Notice("%s %q does not exist, skipping", noun, name.Name))
	case o == nil && drop.Kind == ast.Index:
		return nil, sqlerr.New(pgerrcode.UndefinedObject, "index %q does not exist", name.Name)
	case o == nil:
		return nil, sqlerr.New(pgerrcode.UndefinedTable, "%s %q does not exist", noun, name.Name)
	case o.IsBuiltIn():
		return nil, sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied: %q is a system catalog", o.Name)
	case o.Kind != drop.Kind && (o.Kind != ast.Stream || drop.Kind != ast.Table): // CREATE TABLE can make a stream
		return nil, sqlerr.New(pgerrcode.WrongObjectType, "%q is not a %s", o.Name, noun).WithHint("Use DROP %s to remove it.", o.Kind)
	case o.Index != nil && o.Index.Constraint:
		return nil, sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop index %s because a constraint requires it", o.Name)
	}
	return o, nil
}

// withDependents returns some objects and then all that go with them, and why each of those needs CASCADE.
func (x *execution) withDependents(named []*catalog.Object) (all []*catalog.Object, reasons []string) {
	all = slices.Clone(named)
	for i := 0; i < len(all); i++ {
		for _, dependent := range x.binder.Catalog.Dependents(all[i].ID) {
			if slices.Contains(all, dependent) {
				continue
			}
			if all = append(all, dependent); dependent.Owner != all[i].ID {
				reasons = append(reasons, fmt.Sprintf("%s %s depends on %s %s", dependent.Noun(), dependent.Name, all[i].Noun(), all[i].Name))
			}
		}
	}
	return all, reasons
}
