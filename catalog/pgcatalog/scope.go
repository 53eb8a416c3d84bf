package pgcatalog

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/ddl"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser/ast"
)

// A Scope is the catalog as one statement sees it. A function that ReadsCatalog gets it from Of.
type Scope struct {
	*catalog.Catalog
	User, Database string
	// OmitsMatviews hides the rows that addAbout added for materialized views.
	OmitsMatviews bool
	// Storage and Statement, which is for the functions that the engine defines, are set only for a Volatile function.
	Storage   Storage
	Statement any
}

// Storage measures what the engine keeps.
type Storage interface {
	// Measure returns how many rows a relation has, and how many bytes its log takes.
	Measure(*catalog.Object) (rows, bytes int64)
}

// Of returns the scope of a call.
func Of(c *kernel.Call) *Scope { return c.Catalog.(*Scope) }

func (s *Scope) writer() ddl.Writer { return ddl.Writer{Catalog: s.Catalog} }

func (s *Scope) rights() catalog.Rights {
	if role := s.Role(s.User); role != nil {
		return s.RightsOf(role.ID)
	}
	return s.RightsOf(catalog.GuestID)
}

func (s *Scope) ownerName(o *catalog.Object) string { return roleName(s.Catalog, s.OwnerOf(o)) }

// acl is NULL for the grants that acldefault gives. The first schemas have more.
func (s *Scope) acl(o *catalog.Object) []string {
	return aclItems(s.Catalog, either(o.Kind == ast.Schema && o.ID <= catalog.FirstUserID, o.ACL(), o.Access.Grants))
}

func (s *Scope) namespace(o *catalog.Object) uint32 { return s.Schema(o.Schema).OID() }

// objects returns those of some kinds, oldest first.
func (s *Scope) objects(kinds ...ast.ObjectKind) (found []*catalog.Object) {
	for _, o := range catalog.Derived(s.Catalog, "objects", s.Objects) {
		for _, kind := range kinds {
			if o.Kind == kind {
				found = append(found, o)
			}
		}
	}
	return found
}

// readable returns the relations that have rows. A sink is not one.
func (s *Scope) readable() []*catalog.Object {
	return s.objects(ast.Table, ast.Stream, ast.View, ast.MaterializedView)
}

// classes returns the objects of pg_class.
func (s *Scope) classes() []*catalog.Object { return append(s.readable(), s.objects(ast.Index)...) }

// class returns the object of pg_class that has an OID, or nil.
func (s *Scope) class(oid uint32) *catalog.Object {
	if o := s.ByOID(oid); o != nil && relkind(o) != "" {
		return o
	}
	return nil
}

// isOthersTemporary reports whether a schema has the temporary objects of another session.
func (s *Scope) isOthersTemporary(schema string) bool {
	return catalog.IsTemporary(schema) && s.Schema(schema) != s.Schema(ast.TemporarySchema)
}
