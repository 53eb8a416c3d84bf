package access

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e editor) grantRoles(grant *ast.GrantRole) error {
	for _, name := range grant.Roles {
		role, err := e.administered(name, grant.Revoke)
		for i := 0; err == nil && i < len(grant.Members); i++ {
			var member *catalog.Object
			if member, err = e.Role(grant.Members[i]); err == nil {
				err = e.grantRole(grant, role, member)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// administered returns a role whose members the session may choose.
func (e editor) administered(name ast.RoleName, revoke bool) (*catalog.Object, error) {
	role, err := e.Role(name)
	if err != nil || e.Rights().Superuser {
		return role, err
	}
	verb := map[bool]string{false: "grant", true: "revoke"}[revoke]
	switch denied := permit.ErrDenied("permission denied to %s role %q", verb, role.Name); {
	case role.Role.Superuser:
		return nil, denied.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !e.Rights().Administers(role.ID):
		return nil, denied.WithDetail("Only roles with the ADMIN option on role %q may %s this role.", role.Name, verb)
	}
	return role, nil
}

func (e editor) grantRole(grant *ast.GrantRole, role, member *catalog.Object) error {
	m := catalog.Membership{Role: role.ID, Inherit: member.Role.Inherit, Set: true}
	i := slices.IndexFunc(member.Role.MemberOf, func(m catalog.Membership) bool { return m.Role == role.ID })
	switch {
	case i >= 0:
		m = member.Role.MemberOf[i]
	case grant.Revoke:
		return e.Notice(sqlerr.New(pgerrcode.Warning, "role %q has not been granted membership in role %q", member.Name, role.Name))
	case slices.Contains(e.Catalog().Reach(role.ID, catalog.AnyMembership), member.ID):
		return sqlerr.New(pgerrcode.InvalidGrantOperation, "role %q is a member of role %q", role.Name, member.Name)
	}
	for option, on := range grant.Options {
		*map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set}[option] = on
	}
	if !grant.Revoke && i >= 0 && m == member.Role.MemberOf[i] {
		return e.Notice(sqlerr.Notice("role %q has already been granted membership in role %q", member.Name, role.Name))
	}
	next := withoutMembership(member, role.ID)
	if !grant.Revoke || len(grant.Options) > 0 {
		next.Role.MemberOf = append(next.Role.MemberOf, m)
	}
	return e.Apply(catalog.Change{Old: member, New: next})
}

func withoutMembership(member *catalog.Object, role catalog.ID) *catalog.Object {
	next := member.DraftRole()
	next.Role.MemberOf = slices.DeleteFunc(next.Role.MemberOf, func(m catalog.Membership) bool { return m.Role == role })
	return next
}
