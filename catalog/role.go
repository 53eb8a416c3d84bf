package catalog

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// The objects that are in no schema and always exist. A role's ID is its OID, and these roles have PostgreSQL's.
const (
	// PublicID stands for every role in a Grant.
	PublicID ID = 0
	// FounderID is the superuser that a new data directory has.
	FounderID ID = 10
	// GuestID is a user who has no role, and got in because no password had been set. It is never stored.
	GuestID ID = 98
	// DatabaseID holds the privileges on the one database, whatever a client calls it.
	DatabaseID ID = 99

	ReadAllStatsID  ID = 3375
	SignalBackendID ID = 4200
	ReadAllDataID   ID = 6181
	WriteAllDataID  ID = 6182
	MaintainID      ID = 6337
)

// FounderName is the name of FounderID, until that is renamed.
const FounderName = "streamsql"

// A Role is a user, or a group of them.
type Role struct {
	Superuser, Login, Inherit, CreateRole bool `json:",omitempty"`
	// These three are kept for tools that set them. There is nothing for them to allow.
	CreateDB, Replication, BypassRLS bool `json:",omitempty"`

	// Verifier is the password in SCRAM's stored form, or empty. It must never be shown.
	Verifier string `json:",omitempty"`
	// ValidUntil is when the password expires, as a timestamptz.
	ValidUntil      *int64 `json:",omitempty"`
	ConnectionLimit *int   `json:",omitempty"`

	MemberOf []Membership `json:",omitempty"`
	// Settings are those with which its sessions start.
	Settings map[string]string `json:",omitempty"`
}

// A Membership lets its holder have a role's privileges (Inherit), become it (Set), or grant it (Admin).
type Membership struct {
	Role                ID
	Inherit, Set, Admin bool `json:",omitempty"`
}

// globals returns the roles and the database of a new data directory.
func globals() []*Object {
	group := func(id ID, name string) *Object {
		return &Object{ID: id, Kind: ast.Role, Name: name, Role: &Role{Inherit: true}}
	}
	return []*Object{
		NewSuperuser(FounderID, FounderName), {ID: DatabaseID, Kind: ast.Database},
		group(ReadAllStatsID, "pg_read_all_stats"), group(SignalBackendID, "pg_signal_backend"),
		group(ReadAllDataID, "pg_read_all_data"), group(WriteAllDataID, "pg_write_all_data"), group(MaintainID, "pg_maintain"),
	}
}

// NewSuperuser returns a role that may do everything, and has no password.
func NewSuperuser(id ID, name string) *Object {
	role := &Role{Superuser: true, Login: true, Inherit: true, CreateRole: true, CreateDB: true, Replication: true, BypassRLS: true}
	return &Object{ID: id, Kind: ast.Role, Name: name, Role: role}
}

func (o *Object) isGlobal() bool { return o.Kind == ast.Role || o.Kind == ast.Database }

// Globals returns the roles and the database, which Objects leaves out.
func (c *Catalog) Globals() []*Object { return append(c.Roles(), c.ByID(DatabaseID)) }

// Roles returns them all, by name.
func (c *Catalog) Roles() []*Object { return c.under(&c.byName, "\x00"+roleClass) }

// Role returns one, or nil.
func (c *Catalog) Role(name string) *Object { return c.byKey(nameKey("", roleClass, name)) }

// DraftRole returns a next version of a role, whose attributes and memberships may be changed.
func (o *Object) DraftRole() *Object {
	next := o.Draft()
	next.Role = new(*o.Role)
	next.Role.MemberOf = slices.Clone(o.Role.MemberOf)
	return next
}

// OwnerOf returns the role that owns an object. An index has its relation's.
func (c *Catalog) OwnerOf(o *Object) ID {
	if o.Index != nil {
		o = c.ByID(o.Owner)
	}
	return o.Access.owner()
}

// Mentioning returns the objects that a role owns or has privileges on, and its members.
func (c *Catalog) Mentioning(role ID) []*Object {
	return c.under(&c.links, linkKey(role, mentioning, 0))
}

// roles returns those that must exist for as long as the object does. Some may be repeated.
func (o *Object) roles() []ID {
	ids := append(o.Access.Grants.roles(), o.Access.Owner)
	for _, d := range o.Access.Defaults {
		ids = append(append(ids, d.Creator), d.Grants.roles()...)
	}
	if o.Role != nil {
		for _, m := range o.Role.MemberOf {
			ids = append(ids, m.Role)
		}
	}
	return slices.DeleteFunc(ids, func(id ID) bool { return id == PublicID })
}

// Reach returns a role and all that it is a member of, through memberships that pass a test.
func (c *Catalog) Reach(role ID, passes func(Membership) bool) []ID {
	reached := []ID{role}
	for i := 0; i < len(reached); i++ {
		o := c.ByID(reached[i])
		if o == nil || o.Role == nil {
			continue
		}
		for _, m := range o.Role.MemberOf {
			if passes(m) && !slices.Contains(reached, m.Role) {
				reached = append(reached, m.Role)
			}
		}
	}
	return reached
}

// AnyMembership is the test for Reach that all pass.
func AnyMembership(Membership) bool { return true }

// Keyholder returns a superuser who can log in by a password that never expires.
// There is one from the moment that any password is set, and connections must then authenticate.
func (c *Catalog) Keyholder() *Object { return c.keyholder }

var errLockOut = sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "no administrator would be able to log in").
	WithDetail("Once any password is set every connection needs one, so a superuser with LOGIN must have a password that does not expire.").
	WithHint(`First give one to a superuser: use psql's \password, or ALTER ROLE %s PASSWORD '...'.`, FounderName)

// settleRoles finds the keyholder after roles have changed, and refuses to be left without one.
func (c *Catalog) settleRoles(changes []Change) error {
	if !slices.ContainsFunc(changes, func(change Change) bool { return cmp.Or(change.New, change.Old).Role != nil }) {
		return nil
	}
	needed := c.keyholder != nil
	for _, o := range c.Roles() {
		r := o.Role
		if r.Verifier != "" && r.Superuser && r.Login && r.neverExpires() {
			c.keyholder = o
			return nil
		}
		needed = needed || r.Verifier != ""
	}
	if needed {
		return errLockOut
	}
	return nil
}

func (r *Role) neverExpires() bool {
	return r.ValidUntil == nil || *r.ValidUntil > 0 && datetime.IsInfinite(*r.ValidUntil)
}

// supportsRoles reports whether the roles that an object mentions exist, and a role is no member of itself.
func (c *Catalog) supportsRoles(o *Object) bool {
	circular := func(m Membership) bool { return slices.Contains(c.Reach(m.Role, AnyMembership), o.ID) }
	return !slices.ContainsFunc(o.roles(), func(id ID) bool { return c.ByID(id) == nil }) &&
		(o.Role == nil || !slices.ContainsFunc(o.Role.MemberOf, circular))
}
