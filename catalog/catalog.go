package catalog

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/tidwall/btree"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Catalog is all objects at one moment. It never changes, and shares most of its memory with the one
// that it was made from. The zero Catalog is empty.
type Catalog struct {
	byID btree.Map[ID, shared]
	// byName has the keys of nameKey, and links those of linkKey.
	byName, links btree.Map[string, ID]
	// path has the schemas in which a name with none is looked for. If it is nil, that is publicSchema.
	path []string

	keyholder *Object
	// derived has the results of Derived.
	derived *sync.Map
}

// shared hides an object's Copy method, which the tree would call whenever it copies a node.
type shared struct{ object *Object }

// Objects of one class need different names.
const (
	schemaClass   = "s"
	relationClass = "r"
	functionClass = "f"
	roleClass     = "u"
)

func nameKey(schema, class, name string) string { return schema + "\x00" + class + name + "\x00" }

func (o *Object) nameKey() string {
	switch o.Kind {
	case ast.Schema:
		return nameKey("", schemaClass, o.Name)
	case ast.Role:
		return nameKey("", roleClass, o.Name)
	case ast.Function:
		return nameKey(o.Schema, functionClass, o.Name) + fmt.Sprintf("%d", o.Function.Params)
	}
	return nameKey(o.Schema, relationClass, o.Name)
}

// How an object is linked to one without which it cannot exist.
const (
	ownedBy    = 'o'
	needing    = 'n'
	mentioning = 'm' // a role
)

// linkKey is big-endian, so that an object's dependents are together, and oldest first.
func linkKey(prerequisite ID, link byte, dependent ID) string {
	key := append(binary.BigEndian.AppendUint64(make([]byte, 0, 17), prerequisite), link)
	if dependent != 0 {
		key = binary.BigEndian.AppendUint64(key, dependent)
	}
	return string(key)
}

func (o *Object) linkKeys() (keys []string) {
	for _, id := range o.Needs {
		keys = append(keys, linkKey(id, needing, o.ID))
	}
	for _, id := range o.roles() {
		keys = append(keys, linkKey(id, mentioning, o.ID))
	}
	if o.Owner != 0 {
		keys = append(keys, linkKey(o.Owner, ownedBy, o.ID))
	}
	return keys
}

// under returns the objects whose keys have a prefix.
func (c *Catalog) under(keys *btree.Map[string, ID], prefix string) (objects []*Object) {
	keys.Ascend(prefix, func(key string, id ID) bool {
		within := strings.HasPrefix(key, prefix)
		if within {
			objects = append(objects, c.ByID(id))
		}
		return within
	})
	return objects
}

// ByID returns an object, or nil.
func (c *Catalog) ByID(id ID) *Object {
	s, _ := c.byID.Get(id)
	return s.object
}

func (c *Catalog) byKey(key string) *Object {
	id, _ := c.byName.Get(key)
	return c.ByID(id)
}

// Searching returns the same objects, with the schemas in which to look for names that have none.
func (c *Catalog) Searching(path []string) *Catalog {
	searching := *c
	searching.path = path
	return &searching
}

var defaultPath = []string{publicSchema}

// schemasFor returns those in which to look for a name that was written with the given one, or with none.
func (c *Catalog) schemasFor(written string) []string {
	switch {
	case IsTemporary(written):
		return c.ownTemporary(written)
	case written != "":
		return []string{written}
	case c.path == nil:
		return defaultPath
	}
	return c.path
}

// Path returns the schemas of the search path and, with implicit, before them those that are searched anyway.
func (c *Catalog) Path(implicit bool) []string {
	path := slices.Clone(c.schemasFor(""))
	if implicit && !slices.Contains(path, PostgresSchema) {
		return slices.Insert(path, slices.IndexFunc(path[:min(len(path), 1)], IsTemporary)+1, PostgresSchema)
	}
	return path
}

// Schema returns one, or nil.
func (c *Catalog) Schema(name string) *Object {
	if name == ast.TemporarySchema && c.ownTemporary(name) != nil {
		name = c.ownTemporary(name)[0]
	}
	return c.byKey(nameKey("", schemaClass, name))
}

// CurrentSchema returns the first on the path that exists and is not temporary, or nil.
func (c *Catalog) CurrentSchema() *Object {
	for _, name := range c.schemasFor("") {
		if schema := c.Schema(name); schema != nil && !IsTemporary(name) {
			return schema
		}
	}
	return nil
}

// Named returns an object that is no schema or function, or nil. With no schema, it searches the path.
func (c *Catalog) Named(schema, name string) *Object {
	if schema == "" && strings.HasPrefix(name, "pg_") && !slices.Contains(c.path, PostgresSchema) { // then that comes first
		if o := c.Named(PostgresSchema, name); o != nil {
			return o
		}
	}
	for _, schema := range c.schemasFor(schema) {
		if o := c.byKey(nameKey(schema, relationClass, name)); o != nil {
			return o
		}
	}
	return nil
}

// Functions returns those of a name. One hides any with the same parameters later on the path.
// A temporary one must be named with its schema.
func (c *Catalog) Functions(schema, name string) (functions []*Object) {
	for _, searched := range c.schemasFor(schema) {
		for _, f := range c.under(&c.byName, nameKey(searched, functionClass, name)) {
			if WithParams(functions, f.Function.Params) == nil && (schema != "" || !f.IsTemporary()) {
				functions = append(functions, f)
			}
		}
	}
	return functions
}

// IsVisible reports whether a relation or function is the one that its name means with no schema.
func (c *Catalog) IsVisible(o *Object) bool {
	if o.Function != nil {
		return slices.Contains(c.Functions("", o.Name), o)
	}
	if first := c.schemasFor(""); len(first) > 0 && first[0] == o.Schema && !strings.HasPrefix(o.Name, "pg_") {
		return true
	}
	return c.Named("", o.Name) == o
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
	for _, schema := range c.schemasFor(name.Schema) {
		for _, o := range c.under(&c.byName, schema+"\x00"+relationClass) {
			names = append(names, o.Name)
		}
	}
	return nil, sqlerr.New(pgerrcode.UndefinedTable, "relation %q does not exist", written).At(name.Pos).Suggest(name.Name, names)
}

// Objects returns them all but the stand-ins and Globals, oldest first.
func (c *Catalog) Objects() []*Object {
	return c.where(func(o *Object) bool { return o.Replaces == 0 && !o.isGlobal() })
}

func (c *Catalog) where(wanted func(*Object) bool) (objects []*Object) {
	for _, s := range c.byID.Scan {
		if wanted(s.object) {
			objects = append(objects, s.object)
		}
	}
	return objects
}

// Dependents returns the objects that need the given one, belong to it or are in it.
func (c *Catalog) Dependents(id ID) []*Object {
	if o := c.ByID(id); o != nil && o.Kind == ast.Schema {
		return c.members(o.Name)
	}
	return slices.Concat(c.under(&c.links, linkKey(id, ownedBy, 0)), c.under(&c.links, linkKey(id, needing, 0)))
}

func (c *Catalog) members(schema string) []*Object { return c.under(&c.byName, schema+"\x00") }

// Lookups returns a relation's indexes, with the Key of a view as one more.
func (c *Catalog) Lookups(id ID) []*Object {
	indexes := c.Indexes(id)
	if o := c.ByID(id); o != nil && o.Key != nil {
		indexes = append(indexes, &Object{Name: o.Name + "_key", Index: o.Key})
	}
	return indexes
}

// Indexes returns those of a relation.
func (c *Catalog) Indexes(id ID) []*Object {
	return slices.DeleteFunc(c.under(&c.links, linkKey(id, ownedBy, 0)), func(o *Object) bool { return o.Index == nil })
}
