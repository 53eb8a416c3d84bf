package catalog

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Change creates, alters or drops one object. Old is nil in the first case, and New in the last.
type Change struct {
	Old, New *Object
	// Inlined has the views and functions whose text went into New. They must still be as they were.
	Inlined []*Object
}

// ErrChanged is the error of a transaction whose objects another has changed.
var ErrChanged = sqlerr.New(pgerrcode.SerializationFailure, "could not serialize access due to a concurrent change of definitions").
	WithHint("Run the transaction again.")

// Apply returns the catalog after some changes, or an error if they were made for another.
func (c *Catalog) Apply(changes ...Change) (*Catalog, error) {
	if len(changes) == 0 {
		return c, nil
	}
	next := *c // Copy writes to its receiver, which others may be reading
	next.byID, next.byName, next.links = *next.byID.Copy(), *next.byName.Copy(), *next.links.Copy()
	next.derived = new(sync.Map)
	for _, change := range changes {
		if err := next.apply(change); err != nil {
			return nil, err
		}
	}
	for _, change := range changes {
		if !next.supports(change) {
			return nil, ErrChanged
		}
	}
	if err := next.settleRoles(changes); err != nil {
		return nil, err
	}
	return &next, nil
}

func (c *Catalog) apply(change Change) error {
	if err := c.allows(change); err != nil {
		return err
	}
	if old := change.Old; old != nil {
		c.byID.Delete(old.ID)
		if old.Replaces == 0 {
			c.byName.Delete(old.nameKey())
		}
		for _, key := range old.linkKeys() {
			c.links.Delete(key)
		}
	}
	if o := change.New; o != nil {
		if o.Replaces == 0 {
			if _, taken := c.byName.Set(o.nameKey(), o.ID); taken {
				return o.errExists()
			}
		}
		c.byID.Set(o.ID, shared{o})
		for _, key := range o.linkKeys() {
			c.links.Set(key, o.ID)
		}
	}
	return nil
}

func (c *Catalog) allows(change Change) error {
	stale := func(o *Object) bool { return o != nil && c.ByID(o.ID) != o }
	if stale(change.Old) || slices.ContainsFunc(change.Inlined, stale) {
		return ErrChanged
	}
	if change.Old == nil || change.New == nil || !change.Old.RedefinedBy(change.New) {
		return nil
	}
	if running := c.runningOn(change.Old, map[ID]bool{}); running != nil {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot replace %s because %s runs its present definition", change.Old, running).
			WithHint("Drop %s, and create it again afterwards.", running)
	}
	return nil
}

// RedefinedBy reports whether a view or function may give other results in its next version.
func (o *Object) RedefinedBy(next *Object) bool {
	return o.isInlined() && (o.Query != next.Query || o.Zone != next.Zone || !maps.EqualFunc(o.Names, next.Names, sameBinding) ||
		o.Function != nil && o.Function.Strict != next.Function.Strict)
}

func sameBinding(a, b Binding) bool {
	return a.ID == b.ID && reflect.DeepEqual(a.File, b.File) && slices.Equal(a.Columns, b.Columns) && slices.Equal(a.Functions, b.Functions)
}

func (o *Object) isInlined() bool { return o.Kind == ast.View || o.Kind == ast.Function }

// runningOn returns an object whose plan or generated column has a view or function in it, or nil.
func (c *Catalog) runningOn(o *Object, seen map[ID]bool) *Object {
	for _, dependent := range c.Dependents(o.ID) {
		generates := func(column Column) bool { return column.Generated != "" && column.Names.Calls(o.ID) }
		if dependent.Plan != nil || slices.ContainsFunc(dependent.Columns, generates) {
			return dependent
		}
		if dependent.isInlined() && !seen[dependent.ID] {
			seen[dependent.ID] = true
			if running := c.runningOn(dependent, seen); running != nil {
				return running
			}
		}
	}
	return nil
}

func (o *Object) errExists() error {
	switch o.Kind {
	case ast.Schema:
		return sqlerr.New(pgerrcode.DuplicateSchema, "schema %q already exists", o.Name)
	case ast.Role:
		return sqlerr.New(pgerrcode.DuplicateObject, "role %q already exists", o.Name)
	case ast.Function:
		return sqlerr.New(pgerrcode.DuplicateFunction, "function %q already exists with same argument types", o.Name)
	}
	return sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists", o.Name)
}

// supports reports whether a change has left no object without one that it needs.
func (c *Catalog) supports(change Change) bool {
	changed := cmp.Or(change.New, change.Old)
	o := c.ByID(changed.ID)
	switch {
	case o == nil && changed.Kind == ast.Schema:
		return c.Schema(changed.Name) != nil || len(c.members(changed.Name)) == 0
	case o == nil:
		return len(c.Dependents(changed.ID))+len(c.Mentioning(changed.ID)) == 0
	case o.Kind != ast.Schema && !o.isGlobal() && c.Schema(o.Schema) == nil, o.Owner != 0 && c.ByID(o.Owner) == nil, !c.supportsRoles(o):
		return false
	}
	return !slices.ContainsFunc(o.Needs, func(needed ID) bool { return c.ByID(needed) == nil })
}
