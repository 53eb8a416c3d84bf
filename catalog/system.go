package catalog

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// The schemas that are part of the engine.
const (
	SystemSchema      = "streamsql"
	PostgresSchema    = "pg_catalog"
	InformationSchema = "information_schema"
)

// builtIns are in every catalog. Their IDs are PostgreSQL's OIDs, where it has the same objects.
var builtIns = []*Object{
	{ID: 2, Kind: ast.Schema, Name: SystemSchema},
	{ID: 11, Kind: ast.Schema, Name: PostgresSchema},
	{ID: 13000, Kind: ast.Schema, Name: InformationSchema},
}

// DeclareBuiltIn puts a relation in every catalog. It is for a package's initialization.
func DeclareBuiltIn(id ID, qualifiedName string, columns []vector.Column) *Object {
	o := &Object{ID: id, Kind: ast.Table}
	o.Schema, o.Name, _ = strings.Cut(qualifiedName, ".")
	for _, column := range columns {
		o.Columns = append(o.Columns, Column{Column: column})
	}
	builtIns = append(builtIns, o)
	return o
}

// BuiltIn returns the catalog of a new data directory. Its publicSchema is an ordinary one, which may be dropped.
func BuiltIn() *Catalog {
	c, err := Restore([]*Object{{ID: FirstUserID, Kind: ast.Schema, Name: publicSchema}})
	if err != nil {
		panic(err) // two built-in objects have one name
	}
	return c
}

// Restore returns the catalog that has some objects besides the built-in ones.
func Restore(objects []*Object) (*Catalog, error) {
	var changes []Change
	unchanged := slices.DeleteFunc(globals(), func(o *Object) bool {
		return slices.ContainsFunc(objects, func(stored *Object) bool { return stored.ID == o.ID })
	})
	for _, list := range [][]*Object{builtIns, unchanged, objects} {
		for _, o := range list {
			changes = append(changes, Change{New: o})
		}
	}
	return new(Catalog).Apply(changes...)
}

// IsBuiltIn reports whether the object is part of the engine.
func (o *Object) IsBuiltIn() bool { return o.ID < FirstUserID }

// publicOID is that of the first schema in PostgreSQL.
const publicOID = 2200

// OID is the object's number in pg_catalog.
func (o *Object) OID() uint32 {
	if o.ID == FirstUserID {
		return publicOID
	}
	return uint32(o.ID)
}

// ByOID returns an object that is no stand-in, or nil.
func (c *Catalog) ByOID(oid uint32) *Object {
	id := ID(oid)
	if oid == publicOID {
		id = FirstUserID
	}
	if o := c.ByID(id); o != nil && o.OID() == oid && o.Replaces == 0 {
		return o
	}
	return nil
}
