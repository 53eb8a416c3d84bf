package pgcatalog

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// roleName returns that of a role, as pg_get_userbyid does.
func roleName(c *catalog.Catalog, role catalog.ID) string {
	if o := c.ByID(role); o != nil && o.Role != nil {
		return o.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", role)
}

// aclItems returns grants as the value of an aclitem[] column. Nil, which means the default, gives NULL.
func aclItems(c *catalog.Catalog, acl catalog.ACL) []string {
	if acl == nil {
		return nil
	}
	items := make([]string, len(acl))
	for i, g := range acl {
		var letters []byte
		for place, letter := range []byte(catalog.PrivilegeLetters) {
			if g.Privileges&(1<<place) != 0 {
				letters = append(letters, letter)
			}
			if g.Options&(1<<place) != 0 {
				letters = append(letters, '*')
			}
		}
		items[i] = fmt.Sprintf("%s=%s/%s", aclName(c, g.Grantee), letters, aclName(c, g.Grantor))
	}
	return items
}

func aclName(c *catalog.Catalog, role catalog.ID) string {
	if role == catalog.PublicID {
		return ""
	}
	name := roleName(c, role)
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

var aclItem = regexp.MustCompile(`^("(?:[^"]|"")*"|[^="]*)=([a-zA-Z*]*)/(.+)$`)

// parseACLItem is the inverse of aclItems, for one grant.
func (s *Scope) parseACLItem(item string) (g catalog.Grant, err error) {
	parts := aclItem.FindStringSubmatch(item)
	if parts == nil {
		return g, sqlerr.New(pgerrcode.InvalidTextRepresentation, "invalid input syntax for type aclitem: %q", item)
	}
	for i, letter := range parts[2] {
		if place := strings.IndexRune(catalog.PrivilegeLetters, letter); place >= 0 {
			g.Privileges |= 1 << place
			g.Options |= either[catalog.Privileges](strings.HasPrefix(parts[2][i+1:], "*"), 1<<place, 0)
		}
	}
	for into, name := range map[*catalog.ID]string{&g.Grantee: parts[1], &g.Grantor: parts[3]} {
		if strings.HasPrefix(name, `"`) {
			name = strings.ReplaceAll(strings.TrimSuffix(name[1:], `"`), `""`, `"`)
		}
		if o := s.Role(name); o != nil {
			*into = o.ID
		} else if name != "" {
			return g, sqlerr.New(pgerrcode.UndefinedObject, "role %q does not exist", name)
		}
	}
	return g, nil
}

var aclKinds = map[string]ast.ObjectKind{"r": ast.Table, "f": ast.Function, "n": ast.Schema, "d": ast.Database, "s": ast.Counter}

func (f functions) defineACLs() {
	f.define("acldefault(char, oid) _aclitem", "The grants of a new object of some kind and owner.", func(c call) any {
		return aclItems(c.Scope.Catalog, catalog.InitialACL(aclKinds[c.text(0)], catalog.ID(c.oid(1))))
	})
	exploded := f.DefineRows("aclexplode(_aclitem) _text", "A row for each privilege in some grants.", kernel.ReadsCatalog, nil)
	column := func(name, result string, value func(g catalog.Grant, privilege catalog.Privileges, word string) any) {
		f.Column(exploded, name, result, rule(func(c call) any {
			items, values := c.Elements(0), []any{}
			for i := range items.Words {
				g, err := c.parseACLItem(string(items.Bytes(i)))
				if err != nil {
					return err
				}
				for privilege, word := range g.Privileges.Each() {
					values = append(values, value(g, privilege, word))
				}
			}
			return values
		}))
	}
	column("grantor", "_oid", func(g catalog.Grant, _ catalog.Privileges, _ string) any { return g.Grantor })
	column("grantee", "_oid", func(g catalog.Grant, _ catalog.Privileges, _ string) any { return g.Grantee })
	column("privilege_type", "_text", func(_ catalog.Grant, _ catalog.Privileges, word string) any { return word })
	column("is_grantable", "_bool", func(g catalog.Grant, privilege catalog.Privileges, _ string) any { return g.Options&privilege != 0 })
}
