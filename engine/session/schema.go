package session

import (
	"regexp"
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

func acceptSearchPath(value string) (string, error) {
	_, err := parseSearchPath(value, "")
	return value, err
}

// listItem is a name, which may be quoted, and the comma after it.
var listItem = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"]+))\s*(?:,|$)`)

// parseSearchPath returns the schemas in a value of search_path. They are never nil, which would mean the default.
func parseSearchPath(value, user string) ([]string, error) {
	schemas := []string{}
	for rest := strings.TrimSpace(value); rest != ""; {
		item := listItem.FindStringSubmatch(rest)
		if item == nil {
			return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "invalid list of schemas: %q", value)
		}
		name := strings.ReplaceAll(item[1], `""`, `"`) + strings.ToLower(item[2])
		if name == "$user" && user != catalog.SystemSchema { // a user of that name does not mean the engine's own schema
			name = user
		}
		if rest = rest[len(item[0]):]; name != "" {
			schemas = append(schemas, name)
		}
	}
	return schemas, nil
}

// User returns the name under which the client connected.
func (s *settings) User() string { return s.current["session_authorization"] }

// Database returns the name that the client asked for. All names mean the same objects.
func (s *settings) Database() string { return s.database }

// CurrentSetting returns a parameter's value, by any spelling of its name.
func (s *settings) CurrentSetting(name string) (string, error) {
	p, err := findParameter(name)
	value, isSet := s.current[p.name]
	if err == nil && !isSet {
		err = sqlerr.New(pgerrcode.UndefinedObject, "unrecognized configuration parameter %q", name)
	}
	return value, err
}
