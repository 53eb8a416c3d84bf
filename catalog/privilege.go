package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

// Privileges is a set of them. The values are stored.
type Privileges uint16

// The privileges, in the order in which an ACL shows them.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
	Maintain
)

// PrivilegeLetters has the letter by which an ACL shows each privilege.
const PrivilegeLetters = "arwdDxtXUCTcm"

var privilegeNames = []string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT", "MAINTAIN",
}

// PrivilegeNamed returns the one that a key word means, in either case, or none.
func PrivilegeNamed(word string) Privileges {
	if word = strings.ToUpper(word); word == "TEMP" {
		return Temporary
	}
	if i := slices.Index(privilegeNames, word); i >= 0 {
		return 1 << i
	}
	return 0
}

// Each yields the privileges of the set, with their key words.
func (p Privileges) Each() iter.Seq2[Privileges, string] {
	return func(yield func(Privileges, string) bool) {
		for i, name := range privilegeNames {
			if p&(1<<i) != 0 && !yield(1<<i, name) {
				return
			}
		}
	}
}

// PrivilegeKind returns the kind by which GRANT knows objects of the given one.
func PrivilegeKind(kind ast.ObjectKind) ast.ObjectKind {
	switch kind {
	case ast.Stream, ast.View, ast.MaterializedView, ast.Sink:
		return ast.Table
	}
	return kind
}

// AllPrivileges returns those that objects of a kind have.
func AllPrivileges(kind ast.ObjectKind) Privileges {
	switch PrivilegeKind(kind) {
	case ast.Table:
		return Insert | Select | Update | Delete | Truncate | References | Trigger | Maintain
	case ast.Function:
		return Execute
	case ast.Schema:
		return Usage | Create
	case ast.Database:
		return Create | Temporary | Connect
	case ast.Counter:
		return Select | Update | Usage
	}
	return 0
}

// Access says who owns an object, and who may use it.
type Access struct {
	// Owner is a role. Zero means FounderID.
	Owner ID `json:",omitempty"`
	// Grants is nil until the first GRANT or REVOKE. Read it through Object.ACL.
	Grants ACL `json:",omitzero"`
	// Defaults are those for new objects in a schema or, on the database, anywhere.
	Defaults []DefaultGrants `json:",omitempty"`
}

func (a Access) owner() ID { return cmp.Or(a.Owner, FounderID) }

// DefaultGrants are given to the objects of one kind that Creator makes. The database's take the
// place of InitialACL, and a schema's are added.
type DefaultGrants struct {
	Creator ID
	Kind    ast.ObjectKind
	Grants  ACL
}

// A Grant is all that one role has given another. Options are those of the Privileges that Grantee may pass on.
type Grant struct {
	Grantee, Grantor    ID
	Privileges, Options Privileges
}

// An ACL is the grants on an object. It is never changed in place.
type ACL []Grant

// InitialACL returns the grants that an object has if nobody has said otherwise.
func InitialACL(kind ast.ObjectKind, owner ID) ACL {
	public := map[ast.ObjectKind]Privileges{ast.Function: Execute, ast.Database: Temporary | Connect}[kind]
	return ACL{}.With(Grant{Grantor: owner, Privileges: public}).With(Grant{Grantee: owner, Grantor: owner, Privileges: AllPrivileges(kind)})
}

// ACL returns the grants in force. All may read what is built in, and look in the public schema.
func (o *Object) ACL() ACL {
	if o.Access.Grants != nil {
		return o.Access.Grants
	}
	owner := o.Access.owner()
	acl := InitialACL(o.Kind, owner)
	if o.ID <= FirstUserID {
		return acl.With(Grant{Grantor: owner, Privileges: AllPrivileges(o.Kind) & (Select | Usage)})
	}
	return acl
}

// With returns the grants with one more.
func (acl ACL) With(g Grant) ACL {
	if g.Privileges == 0 {
		return acl
	}
	next := slices.Clone(acl)
	for i, old := range next {
		if old.Grantee == g.Grantee && old.Grantor == g.Grantor {
			next[i].Privileges, next[i].Options = old.Privileges|g.Privileges, old.Options|g.Options
			return next
		}
	}
	return append(next, g)
}

// Without returns the grants less the Privileges and Options of g. It is never nil.
func (acl ACL) Without(g Grant) ACL {
	next := ACL{}
	for _, old := range acl {
		if old.Grantee == g.Grantee && old.Grantor == g.Grantor {
			old.Privileges, old.Options = old.Privileges&^g.Privileges, old.Options&^(g.Privileges|g.Options)
		}
		next = next.With(old)
	}
	return next
}

func (acl ACL) roles() (ids []ID) {
	for _, g := range acl {
		ids = append(ids, g.Grantee, g.Grantor)
	}
	return ids
}

// GivenTo returns a draft of the object with another owner, who takes the last one's place in its grants.
func (o *Object) GivenTo(owner ID) *Object {
	next, last := o.Draft(), o.Access.owner()
	if next.Access.Owner = owner; o.Access.Grants == nil {
		return next
	}
	next.Access.Grants = ACL{}
	for _, g := range o.Access.Grants {
		for _, role := range []*ID{&g.Grantee, &g.Grantor} {
			if *role == last {
				*role = owner
			}
		}
		next.Access.Grants = next.Access.Grants.With(g)
	}
	return next
}

// DefaultGrants returns those that a schema or the database holds for a creator and a kind, or nil.
func (o *Object) DefaultGrants(creator ID, kind ast.ObjectKind) ACL {
	for _, d := range o.Access.Defaults {
		if d.Creator == creator && d.Kind == kind {
			return d.Grants
		}
	}
	return nil
}

// NewAccess returns that of an object which a role is creating.
func (c *Catalog) NewAccess(o *Object, owner ID) Access {
	if o.Index != nil || o.Role != nil || o.Kind == ast.Schema && o.IsTemporary() {
		return Access{}
	}
	kind := PrivilegeKind(o.Kind)
	access := Access{Owner: owner, Grants: c.ByID(DatabaseID).DefaultGrants(owner, kind)}
	if schema := c.Schema(o.Schema); schema != nil {
		for _, g := range schema.DefaultGrants(owner, kind) {
			if access.Grants == nil {
				access.Grants = InitialACL(kind, owner)
			}
			access.Grants = access.Grants.With(g)
		}
	}
	return access
}
