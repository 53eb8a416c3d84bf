package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Catalog is all objects at one moment. It never changes. The zero Catalog is empty.
type Catalog struct {
	byID       map[ID]*Object
	byName     map[qualifiedName]*Object
	dependents map[ID][]ID
}

type qualifiedName struct{ schema, name string }

func (o *Object) qualifiedName() qualifiedName { return qualifiedName{o.Schema, o.Name} }

// prerequisites lists the objects without which o cannot exist.
func (o *Object) prerequisites() []ID {
	if o.Owner != 0 {
		return append(slices.Clone(o.Needs), o.Owner)
	}
	return o.Needs
}

// ByID returns an object, or nil.
func (c *Catalog) ByID(id ID) *Object { return c.byID[id] }

// Named returns an object, or nil.
func (c *Catalog) Named(schema, name string) *Object {
	return c.byName[qualifiedName{cmp.Or(schema, PublicSchema), name}]
}

// Relation returns the object that a statement names.
func (c *Catalog) Relation(name ast.Name) (*Object, error) {
	if o := c.Named(name.Schema, name.Name); o != nil {
		return o, nil
	}
	written := name.Name
	if name.Schema != "" {
		written = name.Schema + "." + name.Name
	}
	var names []string
	for _, o := range c.Objects() {
		names = append(names, o.Name)
	}
	names = slices.DeleteFunc(names, func(other string) bool { return other == name.Name })
	return nil, sqlerr.New(pgerrcode.UndefinedTable, "relation %q does not exist", written).At(name.Pos).Suggest(name.Name, names)
}

// Objects returns them all, oldest first, so that each follows those it reads.
func (c *Catalog) Objects() []*Object {
	return slices.SortedFunc(maps.Values(c.byID), func(a, b *Object) int { return cmp.Compare(a.ID, b.ID) })
}

// Dependents returns the objects that need or belong to the given one.
func (c *Catalog) Dependents(id ID) []*Object {
	objects := make([]*Object, len(c.dependents[id]))
	for i, dependent := range c.dependents[id] {
		objects[i] = c.byID[dependent]
	}
	return objects
}

// Indexes returns those of a relation.
func (c *Catalog) Indexes(id ID) []*Object {
	var indexes []*Object
	for _, dependent := range c.dependents[id] {
		if o := c.byID[dependent]; o.Index != nil {
			indexes = append(indexes, o)
		}
	}
	return indexes
}

// A Change creates, alters or drops one object. Old is nil in the first case, and New in the last.
type Change struct{ Old, New *Object }

// ErrChanged is the error of a transaction whose objects another has changed.
var ErrChanged = sqlerr.New(pgerrcode.SerializationFailure, "could not serialize access due to a concurrent change of definitions").
	WithHint("Run the transaction again.")

// Apply returns the catalog after some changes, or an error if they were made for another.
func (c *Catalog) Apply(changes ...Change) (*Catalog, error) {
	if len(changes) == 0 {
		return c, nil
	}
	next := &Catalog{map[ID]*Object{}, map[qualifiedName]*Object{}, map[ID][]ID{}}
	maps.Copy(next.byID, c.byID)
	maps.Copy(next.byName, c.byName)
	maps.Copy(next.dependents, c.dependents)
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
	return next, nil
}

func (c *Catalog) apply(change Change) error {
	if old := change.Old; old != nil {
		if c.byID[old.ID] != old {
			return ErrChanged
		}
		delete(c.byID, old.ID)
		delete(c.byName, old.qualifiedName())
		for _, id := range old.prerequisites() {
			c.dependents[id] = slices.DeleteFunc(slices.Clone(c.dependents[id]), func(other ID) bool { return other == old.ID })
			if len(c.dependents[id]) == 0 {
				delete(c.dependents, id)
			}
		}
	}
	if o := change.New; o != nil {
		if c.byName[o.qualifiedName()] != nil {
			return sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists", o.Name)
		}
		c.byID[o.ID], c.byName[o.qualifiedName()] = o, o
		for _, id := range o.prerequisites() {
			c.dependents[id] = append(slices.Clip(c.dependents[id]), o.ID)
		}
	}
	return nil
}

// supports reports whether a change has left no object without one that it needs.
func (c *Catalog) supports(change Change) bool {
	id := cmp.Or(change.New, change.Old).ID
	o := c.byID[id]
	if o == nil {
		return len(c.dependents[id]) == 0
	}
	return !slices.ContainsFunc(o.prerequisites(), func(needed ID) bool { return c.byID[needed] == nil })
}
