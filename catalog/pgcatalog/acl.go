package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/catalog"
)

// RoleName returns that of a role, as pg_get_userbyid does.
func RoleName(c *catalog.Catalog, role catalog.ID) string {
	if o := c.ByID(role); o != nil && o.Role != nil {
		return o.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", role)
}

// ACLItems returns grants as the value of an aclitem[] column. Nil, which means the default, gives NULL.
func ACLItems(c *catalog.Catalog, acl catalog.ACL) []string {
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
	name := RoleName(c, role)
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}
