package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

// TemporarySchema names the schema that has a session's temporary objects. Names are found in it only through a
// path that has it, and only that session's does.
func TemporarySchema(session uint32) string {
	return ast.TemporarySchema + "_" + strconv.FormatUint(uint64(session), 10)
}

// IsTemporary reports whether a schema's name is that of some session's, or stands for one's own.
func IsTemporary(schema string) bool { return strings.HasPrefix(schema, ast.TemporarySchema) }

// IsTemporary reports whether the object ends with a session.
func (o *Object) IsTemporary() bool {
	return IsTemporary(o.Schema) || o.Kind == ast.Schema && IsTemporary(o.Name)
}

// ownTemporary returns the temporary schema on the path, if that is the one written.
func (c *Catalog) ownTemporary(written string) []string {
	i := slices.IndexFunc(c.path, IsTemporary)
	if i < 0 || written != ast.TemporarySchema && written != c.path[i] {
		return nil
	}
	return c.path[i : i+1]
}
