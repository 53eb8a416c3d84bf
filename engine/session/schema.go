package session

import (
	"cmp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) createSchema(create *ast.CreateSchema) error {
	owner, err := x.holder(cmp.Or(create.Owner, ast.CurrentUser))
	if err != nil {
		return err
	}
	if err := cmp.Or(x.requireOnDatabase(catalog.Create), x.requireBecoming(owner)); err != nil {
		return err
	}
	name := cmp.Or(create.Name.Name, x.nameOf(create.Owner))
	switch {
	case strings.HasPrefix(name, "pg_"):
		return sqlerr.New(pgerrcode.ReservedName, "unacceptable schema name %q", name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case create.IfNotExists && x.binder.Catalog.Schema(name) != nil:
		return x.notice(sqlerr.New(pgerrcode.DuplicateSchema, "schema %q already exists, skipping", name))
	}
	return x.create(&catalog.Object{Kind: ast.Schema, Name: name, Access: catalog.Access{Owner: owner}})
}

// schemaFor returns the schema in which an object of some name is to be created.
func (x *execution) schemaFor(name ast.Name) (string, error) {
	if x.namesTemporary(name) {
		return x.temporarySchema(name)
	}
	schema, err := x.schemaToChange(name)
	if err != nil {
		return "", err
	}
	if x.rights().Holds(cmp.Or(x.authority().ByID(schema.ID), schema))&catalog.Create == 0 {
		return "", schema.ErrDenied().At(name.Pos)
	}
	return schema.Name, nil
}

// schemaToChange returns the lasting schema that a new name is in.
func (x *execution) schemaToChange(name ast.Name) (*catalog.Object, error) {
	schema := x.binder.Catalog.Schema(name.Schema)
	if name.Schema == "" {
		schema = x.binder.Catalog.CurrentSchema()
	}
	switch {
	case schema == nil && name.Schema == "":
		return nil, sqlerr.New(pgerrcode.InvalidSchemaName, "no schema has been selected to create in").At(name.Pos)
	case schema == nil:
		return nil, errNoSchema(name.Schema).At(name.Pos)
	case schema.IsBuiltIn():
		return nil, schema.ErrDenied().At(name.Pos)
	}
	return schema, nil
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
