package pgcatalog

import (
	"maps"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

// Nothing here shows a password, or whether there is one.
func init() {
	define(12000, "pg_catalog.pg_roles", `rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool, rolcanlogin bool,
		rolreplication bool, rolconnlimit int4, rolpassword text =********, rolvaliduntil timestamptz, rolbypassrls bool, rolconfig _text,
		oid oid`, eachRole(func(r *Rows, o *catalog.Object, role *catalog.Role) {
		r.Add(o.Name, role.Superuser, role.Inherit, role.CreateRole, role.CreateDB, role.Login, role.Replication,
			valueOr(role.ConnectionLimit, -1), valueOr(role.ValidUntil, nil), role.BypassRLS, settingsOf(role), o.OID())
	})).changing = true
	define(12014, "pg_catalog.pg_user", userColumns, eachRole(addUser)).changing = true
	define(12010, "pg_catalog.pg_group", "groname name, grosysid oid, grolist _oid", listGroups)
	define(1261, "pg_catalog.pg_auth_members", `oid oid, roleid oid, member oid, grantor oid =10, admin_option bool, inherit_option bool,
		set_option bool`, func(s *Scope, r *Rows) {
		for _, o := range s.Roles() {
			for i, m := range o.Role.MemberOf {
				r.Add(partOID(o, i), m.Role, o.OID(), m.Admin, m.Inherit, m.Set)
			}
		}
	})
	define(2964, "pg_catalog.pg_db_role_setting", "setdatabase oid =0, setrole oid, setconfig _text", func(s *Scope, r *Rows) {
		for _, o := range s.Roles() {
			if len(o.Role.Settings) > 0 {
				r.Add(o.OID(), settingsOf(o.Role))
			}
		}
	})
	define(826, "pg_catalog.pg_default_acl", "oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype char, defaclacl _aclitem", listDefaultGrants)
	authID := define(1260, "pg_catalog.pg_authid", `oid oid, rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool,
		rolcanlogin bool, rolreplication bool, rolbypassrls bool, rolconnlimit int4, rolpassword text =********, rolvaliduntil timestamptz`,
		eachRole(func(r *Rows, o *catalog.Object, role *catalog.Role) {
			r.Add(o.OID(), o.Name, role.Superuser, role.Inherit, role.CreateRole, role.CreateDB, role.Login, role.Replication, role.BypassRLS,
				valueOr(role.ConnectionLimit, -1), valueOr(role.ValidUntil, nil))
		}))
	shadow := define(12005, "pg_catalog.pg_shadow", userColumns, eachRole(addUser))
	for _, l := range []*listing{authID, shadow} {
		l.changing, l.Access.Grants = true, catalog.InitialACL(ast.Table, catalog.FounderID)
	}
}

const userColumns = `usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool, usebypassrls bool,
	passwd text =********, valuntil timestamptz, useconfig _text`

func addUser(r *Rows, o *catalog.Object, role *catalog.Role) {
	if role.Login {
		r.Add(o.Name, o.OID(), role.CreateDB, role.Superuser, role.Replication, role.BypassRLS, valueOr(role.ValidUntil, nil), settingsOf(role))
	}
}

// eachRole lists the roles, and with them a user who has none.
func eachRole(add func(*Rows, *catalog.Object, *catalog.Role)) func(*Scope, *Rows) {
	return func(s *Scope, r *Rows) {
		roles := s.Roles()
		if s.Role(s.User) == nil {
			roles = append(roles, catalog.NewSuperuser(catalog.GuestID, s.User))
		}
		for _, o := range roles {
			add(r, o, o.Role)
		}
	}
}

func valueOr[T any](value *T, otherwise any) any {
	if value == nil {
		return otherwise
	}
	return *value
}

func settingsOf(role *catalog.Role) (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(role.Settings)) {
		settings = append(settings, name+"="+role.Settings[name])
	}
	return settings
}

func listGroups(s *Scope, r *Rows) {
	for _, group := range s.Roles() {
		members := []uint32{}
		for _, o := range s.Mentioning(group.ID) {
			if o.Role != nil {
				members = append(members, o.OID())
			}
		}
		if !group.Role.Login {
			r.Add(group.Name, group.OID(), members)
		}
	}
}

var defaultGrantCodes = map[ast.ObjectKind]string{ast.Table: "r", ast.Function: "f", ast.Schema: "n", ast.Counter: "S"}

func listDefaultGrants(s *Scope, r *Rows) {
	for _, o := range append(s.objects(ast.Schema), s.ByID(catalog.DatabaseID)) {
		for i, d := range o.Access.Defaults {
			r.Add(partOID(o, i), d.Creator, either(o.Kind == ast.Schema, o.OID(), 0), defaultGrantCodes[d.Kind], aclItems(s.Catalog, d.Grants))
		}
	}
}
