package pgcatalog

import (
	"iter"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

func init() {
	perUser := func(oid catalog.ID, name, columns string, list func(*Scope, *Rows)) {
		define(oid, "information_schema."+name, columns, list).changing = true
	}
	const parties, privilege = "grantor name, grantee name, ", ", privilege_type varchar, is_grantable varchar"
	const ofTables = parties + tableName + privilege + ", with_hierarchy varchar"
	perUser(13536, "table_privileges", ofTables, listTableGrants(true))
	perUser(13541, "role_table_grants", ofTables, listTableGrants(false))
	perUser(13406, "column_privileges", parties+tableName+", column_name name"+privilege, func(s *Scope, r *Rows) {
		for g := range s.grantsOn(s.readable(), columnPrivileges) {
			for _, column := range g.on.Columns {
				r.Add(g.grantor, g.grantee, g.on.Schema, g.on.Name, column.Name, g.word, g.grantable)
			}
		}
	})
	perUser(13473, "routine_privileges", parties+specificName+", routine_catalog name =database, routine_schema name, routine_name name"+privilege,
		func(s *Scope, r *Rows) {
			for g := range s.grantsOn(s.objects(ast.Function), catalog.Execute) {
				r.Add(g.grantor, g.grantee, g.on.Schema, specific(g.on), g.on.Schema, g.on.Name, g.word, g.grantable)
			}
		})
	perUser(13445, "enabled_roles", "role_name name", func(s *Scope, r *Rows) {
		rights := s.rights()
		eachRole(func(r *Rows, o *catalog.Object, _ *catalog.Role) {
			if rights.Inherits(o.ID) {
				r.Add(o.Name)
			}
		})(s, r)
	})
	perUser(13357, "applicable_roles", "grantee name, role_name name, is_grantable varchar", func(s *Scope, r *Rows) {
		rights := s.rights()
		for _, o := range s.Roles() {
			for i := 0; rights.Inherits(o.ID) && i < len(o.Role.MemberOf); i++ {
				r.Add(o.Name, roleName(s.Catalog, o.Role.MemberOf[i].Role), yesOrNo(o.Role.MemberOf[i].Admin))
			}
		}
	})
}

// A shownGrant is one privilege, in the words of information_schema.
type shownGrant struct {
	on                                *catalog.Object
	grantor, grantee, word, grantable string
	// own says that one of the user's roles has given or got it.
	own bool
}

// grantsOn yields those of some privileges that the user's roles have given or got, or that all roles have got.
func (s *Scope) grantsOn(objects []*catalog.Object, shown catalog.Privileges) iter.Seq[shownGrant] {
	return func(yield func(shownGrant) bool) {
		rights := s.rights()
		for _, o := range objects {
			for _, g := range o.ACL() {
				own, toAll := rights.Inherits(g.Grantor) || rights.Inherits(g.Grantee), g.Grantee == catalog.PublicID
				for privilege, word := range either(own || toAll, g.Privileges&shown, 0).Each() {
					grantee, grantable := either(toAll, "PUBLIC", roleName(s.Catalog, g.Grantee)), g.Options&privilege != 0 || g.Grantee == s.OwnerOf(o)
					if !yield(shownGrant{o, roleName(s.Catalog, g.Grantor), grantee, word, yesOrNo(grantable), own}) {
						return
					}
				}
			}
		}
	}
}

// listTableGrants leaves out MAINTAIN, which is not in the standard, and if asked what is only PUBLIC's.
func listTableGrants(public bool) func(*Scope, *Rows) {
	return func(s *Scope, r *Rows) {
		for g := range s.grantsOn(s.readable(), ^catalog.Maintain) {
			if public || g.own {
				r.Add(g.grantor, g.grantee, g.on.Schema, g.on.Name, g.word, g.grantable, yesOrNo(g.word == "SELECT"))
			}
		}
	}
}
