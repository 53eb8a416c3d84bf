package define

import (
	"cmp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e *Editor) createSchema(create *ast.CreateSchema) error {
	owner, err := e.Holder(cmp.Or(create.Owner, ast.CurrentUser))
	if err != nil {
		return err
	}
	if err := cmp.Or(e.RequireOnDatabase(catalog.Create), e.RequireBecoming(owner)); err != nil {
		return err
	}
	name := cmp.Or(create.Name.Name, e.NameOf(create.Owner))
	switch {
	case strings.HasPrefix(name, "pg_"):
		return sqlerr.New(pgerrcode.ReservedName, "unacceptable schema name %q", name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case create.IfNotExists && e.Binder.Catalog.Schema(name) != nil:
		return e.Notice(sqlerr.New(pgerrcode.DuplicateSchema, "schema %q already exists, skipping", name))
	}
	return e.Create(&catalog.Object{Kind: ast.Schema, Name: name, Access: catalog.Access{Owner: owner}})
}

// schemaFor returns the schema in which an object of some name is to be created.
func (e *Editor) schemaFor(name ast.Name) (string, error) {
	if e.namesTemporary(name) {
		return e.temporarySchema(name)
	}
	schema, err := e.SchemaToChange(name)
	if err != nil {
		return "", err
	}
	if e.Rights().Holds(cmp.Or(e.Permits().Catalog.ByID(schema.ID), schema))&catalog.Create == 0 {
		return "", schema.ErrDenied().At(name.Pos)
	}
	return schema.Name, nil
}

// SchemaToChange returns the lasting schema that a new name is in.
func (e *Editor) SchemaToChange(name ast.Name) (*catalog.Object, error) {
	schema := e.Binder.Catalog.Schema(name.Schema)
	if name.Schema == "" {
		schema = e.Binder.Catalog.CurrentSchema()
	}
	switch {
	case schema == nil && name.Schema == "":
		return nil, sqlerr.New(pgerrcode.InvalidSchemaName, "no schema has been selected to create in").At(name.Pos)
	case schema == nil:
		return nil, ErrNoSchema(name.Schema).At(name.Pos)
	case schema.IsBuiltIn():
		return nil, schema.ErrDenied().At(name.Pos)
	}
	return schema, nil
}

// claim returns the schema for a new relation or index. If its name is taken there and the statement allows
// that, it says so and returns none.
func (e *Editor) claim(name ast.Name, ifNotExists bool) (schema string, err error) {
	if schema, err = e.schemaFor(name); err != nil || e.Binder.Catalog.Named(schema, name.Name) == nil {
		return schema, err
	}
	if ifNotExists {
		return "", e.Notice(sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists, skipping", name.Name))
	}
	return "", sqlerr.New(pgerrcode.DuplicateTable, "relation %q already exists", name.Name)
}
