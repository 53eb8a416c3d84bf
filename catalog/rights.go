package catalog

import (
	"math/bits"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// Rights says what one role may do, as of one catalog.
type Rights struct {
	Role      ID
	Superuser bool

	catalog *Catalog
	// inherited has the role, then those whose privileges it has.
	inherited []ID
}

// RightsOf returns a role's. For PublicID, and for a role that does not exist, they are what all roles have.
func (c *Catalog) RightsOf(role ID) Rights {
	o := c.ByID(role)
	return Rights{
		Role: role, Superuser: role == GuestID || o != nil && o.Role != nil && o.Role.Superuser,
		catalog: c, inherited: c.Reach(role, func(m Membership) bool { return m.Inherit }),
	}
}

// Inherits reports whether the role has another's privileges.
func (r Rights) Inherits(role ID) bool { return r.Superuser || slices.Contains(r.inherited, role) }

// IsMember reports whether the role belongs to another, on whatever terms.
func (r Rights) IsMember(role ID) bool { return r.reaches(role, AnyMembership) }

// CanBecome reports whether the role may SET ROLE to another.
func (r Rights) CanBecome(role ID) bool {
	return r.reaches(role, func(m Membership) bool { return m.Set })
}

func (r Rights) reaches(role ID, passes func(Membership) bool) bool {
	return r.Superuser || slices.Contains(r.catalog.Reach(r.Role, passes), role)
}

// Administers reports whether the role may grant another.
func (r Rights) Administers(role ID) bool {
	return r.Superuser || slices.ContainsFunc(r.catalog.Reach(r.Role, AnyMembership), func(id ID) bool {
		o := r.catalog.ByID(id)
		return o != nil && o.Role != nil && slices.ContainsFunc(o.Role.MemberOf, func(m Membership) bool { return m.Role == role && m.Admin })
	})
}

// Owns reports whether the role may act as an object's owner.
func (r Rights) Owns(o *Object) bool { return r.Superuser || r.Inherits(r.catalog.OwnerOf(o)) }

// Holds returns the role's privileges on an object.
func (r Rights) Holds(o *Object) (held Privileges) {
	all := AllPrivileges(o.Kind)
	if r.Superuser {
		return all
	}
	for _, g := range o.ACL() {
		if g.Grantee == PublicID || r.Inherits(g.Grantee) {
			held |= g.Privileges
		}
	}
	for _, role := range r.inherited {
		switch role {
		case ReadAllDataID:
			held |= Select | Usage
		case WriteAllDataID:
			held |= Insert | Update | Delete | Usage
		case MaintainID:
			held |= Maintain
		}
	}
	return held & all
}

// Grantable returns the privileges on an object that the role may pass on.
func (r Rights) Grantable(o *Object) Privileges {
	if r.Owns(o) {
		return AllPrivileges(o.Kind)
	}
	return r.optionsIn(o.ACL())
}

// optionsIn returns the grant options that some grants give the role.
func (r Rights) optionsIn(acl ACL) (options Privileges) {
	for _, g := range acl {
		if slices.Contains(r.inherited, g.Grantee) {
			options |= g.Options
		}
	}
	return options
}

// Sees reports whether the role owns an object or has any privilege on it, as information_schema requires.
func (r Rights) Sees(o *Object) bool { return r.Owns(o) || r.Holds(o) != 0 }

// Require refuses a role that lacks any of some privileges.
func (r Rights) Require(o *Object, wanted Privileges) error {
	if wanted&^r.Holds(o) != 0 {
		return o.ErrDenied()
	}
	return nil
}

// ErrDenied is the error of a role that lacks a privilege on the object.
func (o *Object) ErrDenied() *sqlerr.Error {
	return sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied for %s %s", o.Noun(), o.Name)
}

// RequireUse is Require for a statement that reads, writes or calls an object. It also refuses what the SQL behind
// the object may not do: a view reads with its owner's rights, and a function with those of whoever runs it.
// A materialized view is always running, as its owner, so its rows are withheld while that role lacks a right.
func (r Rights) RequireUse(o *Object, wanted Privileges) error {
	if err := r.Require(o, wanted); err != nil || wanted&(Select|Execute) == 0 {
		return err
	}
	return r.requireBehind(o, map[[2]ID]bool{})
}

// RequireBehind checks that all the stored SQL behind a materialized view or sink may be run.
func (c *Catalog) RequireBehind(o *Object) error {
	return c.RightsOf(o.Access.owner()).requireBehind(o, map[[2]ID]bool{})
}

// requireBehind checks the stored SQL of an object that r runs. seen has pairs of an object and its runner.
func (r Rights) requireBehind(o *Object, seen map[[2]ID]bool) error {
	if len(o.Names) == 0 || seen[[2]ID{o.ID, r.Role}] {
		return nil
	}
	seen[[2]ID{o.ID, r.Role}] = true
	reader := r
	if o.Kind != ast.Function {
		reader = r.catalog.RightsOf(o.Access.owner())
	}
	if o.Plan != nil {
		r = reader
	}
	if !reader.Superuser && o.Names.hasFile() {
		return o.ErrDenied().WithDetail("It reads a file, as only roles with the SUPERUSER attribute may.")
	}
	for _, named := range r.catalog.NamedBy(o) {
		err := reader.Require(named, Select)
		if named.Kind == ast.Function {
			err = r.Require(named, Execute)
		}
		if err == nil {
			err = r.requireBehind(named, seen)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// NamedBy returns the relations and functions in an object's own SQL, oldest first.
func (c *Catalog) NamedBy(o *Object) (named []*Object) {
	var ids []ID
	for _, binding := range o.Names {
		ids = append(append(ids, binding.ID), binding.Functions...)
	}
	slices.Sort(ids)
	for _, id := range ids {
		if found := c.ByID(id); found != nil {
			named = append(named, found)
		}
	}
	return named
}

// ReadsAllBehind reports whether the role may itself read an object, and every relation from which its rows come.
func (r Rights) ReadsAllBehind(o *Object) bool {
	for queue, i := []*Object{o}, 0; i < len(queue) && !r.Superuser; i++ {
		if queue[i].Kind != ast.Function && r.Holds(queue[i])&Select == 0 || queue[i].Names.hasFile() {
			return false
		}
		for _, named := range r.catalog.NamedBy(queue[i]) {
			if !slices.Contains(queue, named) {
				queue = append(queue, named)
			}
		}
	}
	return true
}

// Grantor returns the role in whose name this one passes on privileges, and which of those wanted it can.
func (r Rights) Grantor(o *Object, wanted Privileges) (grantor ID, options Privileges) {
	if r.Owns(o) {
		return r.catalog.OwnerOf(o), wanted
	}
	for _, role := range r.inherited {
		own := Rights{inherited: []ID{role}}.optionsIn(o.ACL()) & wanted
		if bits.OnesCount16(uint16(own)) > bits.OnesCount16(uint16(options)) {
			grantor, options = role, own
		}
	}
	return grantor, options
}

// Upheld returns what is left of some grants without those that no chain of grant options leads to from the owner.
func (c *Catalog) Upheld(acl ACL, owner ID) ACL {
	for upheld := (ACL{}); ; {
		next := ACL{}
		for _, g := range acl {
			if g.Grantor != owner {
				options := c.RightsOf(g.Grantor).optionsIn(upheld)
				g.Privileges, g.Options = g.Privileges&options, g.Options&options
			}
			next = next.With(g)
		}
		if slices.Equal(next, upheld) {
			return upheld
		}
		upheld = next
	}
}

// WithoutGrantsTo returns a draft of an object whose grants and default grants no longer mention a role.
func (c *Catalog) WithoutGrantsTo(o *Object, role ID) *Object {
	without := func(acl ACL) ACL {
		return slices.DeleteFunc(slices.Clone(acl), func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
	}
	next := o.Draft()
	if next.Access.Defaults = nil; o.Access.Grants != nil && c.OwnerOf(o) != role {
		next.Access.Grants = c.Upheld(without(o.Access.Grants), c.OwnerOf(o))
	}
	for _, d := range o.Access.Defaults {
		if d.Grants = without(d.Grants); d.Creator != role && (len(d.Grants) > 0 || o.Kind == ast.Database) {
			next.Access.Defaults = append(next.Access.Defaults, d)
		}
	}
	return next
}
