package session

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) createSchema(create *ast.CreateSchema) error {
	name := create.Name.Name
	switch {
	case strings.HasPrefix(name, "pg_"):
		return sqlerr.New(pgerrcode.ReservedName, "unacceptable schema name %q", name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case create.IfNotExists && x.binder.Catalog.Schema(name) != nil:
		return x.notice(sqlerr.New(pgerrcode.DuplicateSchema, "schema %q already exists, skipping", name))
	}
	return x.create(&catalog.Object{Kind: ast.Schema, Name: name})
}

// schemaFor returns the schema in which an object of some name is to be created.
func (x *execution) schemaFor(name ast.Name) (string, error) {
	if x.namesTemporary(name) {
		return x.temporarySchema(name)
	}
	schema := x.binder.Catalog.Schema(name.Schema)
	if name.Schema == "" {
		schema = x.binder.Catalog.CurrentSchema()
	}
	switch {
	case schema == nil && name.Schema == "":
		return "", sqlerr.New(pgerrcode.InvalidSchemaName, "no schema has been selected to create in").At(name.Pos)
	case schema == nil:
		return "", errNoSchema(name.Schema).At(name.Pos)
	case schema.IsBuiltIn():
		return "", sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied for schema %s", schema.Name).At(name.Pos)
	}
	return schema.Name, nil
}

func errNoSchema(name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidSchemaName, "schema %q does not exist", name)
}

// claim returns the schema for a new relation or index. If its name is taken there and the statement allows
// that, it says so and returns none.
func (x *execution) claim(name ast.Name, ifNotExists bool) (schema string, err error) {
	if schema, err = x.schemaFor(name); err != nil || x.binder.Catalog.Named(schema, name.Name) == nil {
		return schema, err
	}
	if ifNotExists {
		return "", x.notice(sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists, skipping", name.Name))
	}
	return "", sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists", name.Name)
}
