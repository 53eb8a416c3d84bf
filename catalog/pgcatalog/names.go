package pgcatalog

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// NameOf implements kernel.Catalog.
func (s *Scope) NameOf(class vector.Kind, oid uint32) (name string, found bool) {
	o := s.ByOID(oid)
	switch {
	case o == nil:
	case class.Name() == "regnamespace" && o.Kind == ast.Schema:
		return parser.QuoteIdent(o.Name), true
	case class.Name() == "regclass" && o.Kind != ast.Schema && o.Kind != ast.Function:
		return s.spell(o), true
	}
	return "", false
}

// spell returns the shortest name that finds a relation.
func (s *Scope) spell(o *catalog.Object) string {
	if s.Named("", o.Name) == o {
		return parser.QuoteIdent(o.Name)
	}
	return parser.QuoteIdent(o.Schema) + "." + parser.QuoteIdent(o.Name)
}

// OIDOf implements kernel.Catalog.
func (s *Scope) OIDOf(class vector.Kind, name string) (uint32, error) {
	switch class.Name() {
	case "regnamespace":
		if o := s.Schema(name); o != nil {
			return o.OID(), nil
		}
		return 0, sqlerr.New(pgerrcode.InvalidSchemaName, "schema %q does not exist", name)
	case "regclass":
		o, err := s.Relation(ast.Name{Name: name})
		if err != nil {
			return 0, err
		}
		return o.OID(), nil
	}
	return 0, sqlerr.Unsupported("a name as %s", class)
}
