// Package permit says who a session is, and what that lets its statements do.
//
// An Identity under one catalog comes to Permits, which a session keeps until either changes. A Guard asks them
// on behalf of one statement, and notes the objects that it uses, so that an endless statement can be checked again.
// Package catalog has the rules of roles and grants, and package access changes them.
package permit

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
)

// A Use is a statement's need of privileges on an object that it names.
type Use struct {
	Object *catalog.Object
	Wanted catalog.Privileges
}

// Permits are what an identity may do under one catalog. A session keeps them until either changes.
type Permits struct {
	Identity
	Catalog *catalog.Catalog

	User, Current *catalog.Object
	Rights        catalog.Rights
	// Lapsed says why the identity no longer holds. Then nothing is permitted.
	Lapsed  error
	allowed map[Use]bool
}

// New works out the permits of an identity.
func New(id Identity, c *catalog.Catalog) *Permits {
	p := &Permits{Identity: id, Catalog: c, Rights: c.RightsOf(catalog.PublicID), allowed: map[Use]bool{}}
	if p.User, p.Current, p.Lapsed = id.Resolve(c); p.Lapsed == nil {
		p.Rights = c.RightsOf(p.Current.ID)
	}
	return p
}

// Check refuses a use that they do not allow.
func (p *Permits) Check(u Use) error {
	if p.Lapsed != nil || p.allowed[u] {
		return p.Lapsed
	}
	o := u.Object
	if latest := p.Catalog.ByID(o.ID); latest != nil {
		o = latest
	}
	if schema := p.Catalog.Schema(o.Schema); schema != nil && !schema.IsTemporary() { // no other session can name that
		if err := p.Rights.Require(schema, catalog.Usage); err != nil {
			return err
		}
	}
	err := p.Rights.RequireUse(o, u.Wanted)
	p.allowed[u] = err == nil
	return err
}

// Usable returns the schemas of a search path in which the session may look.
func (p *Permits) Usable(path []string) []string {
	if p.Rights.Superuser {
		return path
	}
	return slices.DeleteFunc(slices.Clone(path), func(name string) bool {
		schema := p.Catalog.Schema(name)
		return schema != nil && !schema.IsTemporary() && p.Rights.Holds(schema)&catalog.Usage == 0
	})
}
