package define

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A removal is all that one DROP takes away.
type removal struct {
	objects []*catalog.Object
	has     map[catalog.ID]bool
	// callers are the tables and streams whose defaults or checks call a function among the objects.
	callers []*catalog.Object
	// reasons says why each part that needs CASCADE does, and cascaded names those parts.
	reasons, cascaded []string
}

func (r *removal) add(o *catalog.Object) {
	if o != nil && !r.has[o.ID] {
		r.objects, r.has[o.ID] = append(r.objects, o), true
	}
}

// addDependents adds all that go with the objects.
func (r *removal) addDependents(c *catalog.Catalog) {
	for i := 0; i < len(r.objects); i++ {
		o := r.objects[i]
		for _, dependent := range c.Dependents(o.ID) {
			if r.has[dependent.ID] || o.Kind == ast.Schema && dependent.Owner != 0 {
				continue
			}
			part := dependent.String()
			if o.Kind != ast.Function || !dependent.IsWritable() && !dependent.IsConnected() {
				r.add(dependent)
			} else if part = "a default or check of " + part; !slices.Contains(r.callers, dependent) {
				r.callers = append(r.callers, dependent)
			}
			if dependent.Owner != o.ID {
				r.reasons, r.cascaded = append(r.reasons, fmt.Sprintf("%s depends on %s", part, o)), append(r.cascaded, part)
			}
		}
	}
}

func (r *removal) changes() (changes []catalog.Change, err error) {
	for _, caller := range r.callers {
		if r.has[caller.ID] {
			continue
		}
		rest, err := caller.WithoutCalls(func(id catalog.ID) bool { return r.has[id] })
		if err != nil {
			return nil, err
		}
		changes = append(changes, catalog.Change{Old: caller, New: rest})
	}
	for _, o := range r.objects {
		changes = append(changes, catalog.Change{Old: o})
	}
	return changes, nil
}

func (e *Editor) drop(drop *ast.Drop) (err error) {
	objects := make([]*catalog.Object, len(drop.Names))
	for i := range objects {
		if objects[i], err = e.dropTarget(drop, i); err != nil {
			return err
		}
	}
	return e.Remove(objects, drop.Cascade)
}

// Remove drops some objects, leaving out those that are nil.
func (e *Editor) Remove(objects []*catalog.Object, cascade bool) error {
	r := removal{has: map[catalog.ID]bool{}}
	for _, o := range objects {
		r.add(o)
	}
	if r.addDependents(e.Binder.Catalog); len(r.reasons) > 0 && !cascade {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", r.objects[0]).
			WithDetail("%s", strings.Join(r.reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	changes, err := r.changes()
	switch {
	case err != nil:
	case len(r.cascaded) == 1:
		err = e.Notice(sqlerr.Notice("drop cascades to %s", r.cascaded[0]))
	case len(r.cascaded) > 1:
		err = e.Notice(sqlerr.Notice("drop cascades to %d other objects", len(r.cascaded)).
			WithDetail("drop cascades to %s", strings.Join(r.cascaded, "\ndrop cascades to ")))
	}
	if err != nil {
		return err
	}
	return e.Apply(changes...)
}

var missingCodes = []string{pgerrcode.InvalidSchemaName, pgerrcode.UndefinedTable, pgerrcode.UndefinedObject, pgerrcode.UndefinedFunction}

// dropTarget returns one of the objects that a DROP names, or nil if it may be missing and is.
func (e *Editor) dropTarget(drop *ast.Drop, i int) (*catalog.Object, error) {
	o, err := e.findDropped(drop, i)
	switch {
	case err != nil && drop.IfExists && slices.Contains(missingCodes, sqlerr.From(err).Code):
		return nil, e.Notice(sqlerr.Notice("%s, skipping", sqlerr.From(err).Message))
	case err != nil:
		return nil, err
	case o.Index != nil && o.Index.Constraint && drop.Kind == ast.Index:
		return nil, sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop %s because a constraint requires it", o)
	}
	return o, cmp.Or(CheckTarget(o, drop.Kind, "DROP"), e.RequireDropper(o))
}

func (e *Editor) findDropped(drop *ast.Drop, i int) (*catalog.Object, error) {
	name := drop.Names[i]
	if drop.Kind == ast.Function {
		return Find(e.Binder.Catalog, drop.Kind, name, drop.Params[i])
	}
	if o, err := Find(e.Binder.Catalog, drop.Kind, name, nil); err == nil || sqlerr.From(err).Code != pgerrcode.UndefinedTable {
		return o, err
	}
	code := pgerrcode.UndefinedTable
	if drop.Kind == ast.Index {
		code = pgerrcode.UndefinedObject
	}
	return nil, sqlerr.New(code, "%s %q does not exist", strings.ToLower(string(drop.Kind)), name.Name)
}
