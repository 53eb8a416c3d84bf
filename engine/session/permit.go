package session

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

// A use is a statement's need of privileges on an object that it names.
type use struct {
	object *catalog.Object
	wanted catalog.Privileges
}

// permits are what an identity may do under one catalog. A session keeps them until either changes.
type permits struct {
	identity
	catalog *catalog.Catalog

	user, current *catalog.Object
	rights        catalog.Rights
	// lapsed says why the identity no longer holds. Then nothing is permitted.
	lapsed  error
	allowed map[use]bool
}

func newPermits(id identity, c *catalog.Catalog) *permits {
	p := &permits{identity: id, catalog: c, rights: c.RightsOf(catalog.PublicID), allowed: map[use]bool{}}
	if p.user, p.current, p.lapsed = id.resolve(c); p.lapsed == nil {
		p.rights = c.RightsOf(p.current.ID)
	}
	return p
}

func (p *permits) check(u use) error {
	if p.lapsed != nil || p.allowed[u] {
		return p.lapsed
	}
	o := u.object
	if latest := p.catalog.ByID(o.ID); latest != nil {
		o = latest
	}
	if schema := p.catalog.Schema(o.Schema); schema != nil && !schema.IsTemporary() { // no other session can name that
		if err := p.rights.Require(schema, catalog.Usage); err != nil {
			return err
		}
	}
	err := p.rights.RequireUse(o, u.wanted)
	p.allowed[u] = err == nil
	return err
}

// authority returns the catalog that says what is permitted: the latest, even under REPEATABLE READ.
func (s *Session) authority() *catalog.Catalog {
	if latest := s.runtime.State().Catalog; s.txn.catalog == nil || s.txn.snapshot != nil && latest != s.txn.base {
		if own, err := latest.Apply(s.txn.changes...); err == nil {
			return own
		}
		return latest // the transaction cannot commit
	}
	return s.txn.catalog
}

func (x *execution) permits() *permits {
	if c := x.authority(); x.permitted == nil || x.permitted.catalog != c {
		x.permitted = newPermits(x.identity(), c)
	}
	return x.permitted
}

func (x *execution) rights() catalog.Rights { return x.permits().rights }

// permit refuses the statement unless it may use an object that it names, and notes the use.
func (x *execution) permit(o *catalog.Object, wanted catalog.Privileges) error {
	u := use{o, wanted}
	if !slices.Contains(x.uses, u) {
		x.uses = append(x.uses, u)
	}
	return x.permits().check(u)
}

// onlyNaming has the binder ask for no more than the use of schemas, until restore. It is for SQL that is stored
// to be run later, and for SQL of the engine's own.
func (x *execution) onlyNaming() (restore func()) {
	binder, permit := x.binder, x.binder.Permit
	binder.Permit = func(o *catalog.Object, _ catalog.Privileges) error { return permit(o, 0) }
	return func() { binder.Permit = permit }
}

// usable returns the schemas of a search path in which the session may look.
func (x *execution) usable(path []string) []string {
	p := x.permits()
	if p.rights.Superuser {
		return path
	}
	return slices.DeleteFunc(slices.Clone(path), func(name string) bool {
		schema := p.catalog.Schema(name)
		return schema != nil && !schema.IsTemporary() && p.rights.Holds(schema)&catalog.Usage == 0
	})
}

func (x *execution) requireOwner(o *catalog.Object) error {
	if err := x.permit(o, 0); err != nil || x.rights().Owns(o) {
		return err
	}
	return errDenied("must be owner of %s %s", o.Noun(), o.Name)
}

// requireSight refuses a session that neither owns an object nor has any privilege on it.
func (x *execution) requireSight(o *catalog.Object) error {
	if err := x.permit(o, 0); err != nil || x.rights().Sees(o) {
		return err
	}
	return o.ErrDenied()
}

// requireDropper lets the owner of a schema drop what is in it, too.
func (x *execution) requireDropper(o *catalog.Object) error {
	if schema := x.txn.catalog.Schema(o.Schema); schema != nil && x.rights().Owns(schema) {
		return nil
	}
	return x.requireOwner(o)
}

func (x *execution) requireOnDatabase(wanted catalog.Privileges) error {
	if x.rights().Holds(x.authority().ByID(catalog.DatabaseID))&wanted == 0 {
		return errDenied("permission denied for database %s", x.Database())
	}
	return nil
}

// requireSuperuser guards what reaches outside the data directory. The deed follows "permission denied to".
func (x *execution) requireSuperuser(deed string) error {
	if x.rights().Superuser {
		return nil
	}
	return errDenied("permission denied to %s", deed).WithDetail("Only roles with the SUPERUSER attribute may %s.", deed)
}

// permitOptions comes before a connector is opened, so that even its refusal says nothing of files or hosts.
func (x *execution) permitOptions(options []ast.Option) error {
	if !slices.ContainsFunc(options, func(o ast.Option) bool { return o.Name == "connector" }) {
		return nil
	}
	return x.requireSuperuser("use a connector")
}

// whilePermitted runs an endless statement until it loses a right that it needed to start.
// Its context has ended by the time that anything committed with or after the loss can be read.
func (x *execution) whilePermitted(run func() error) error {
	ctx, cancel := context.WithCancelCause(x.ctx)
	defer cancel(nil)
	id, uses := x.identity(), slices.Clone(x.uses)
	defer x.runtime.Observe(func(c *catalog.Catalog) {
		p := newPermits(id, c)
		for _, u := range uses {
			if err := p.check(u); err != nil {
				cancel(err)
			}
		}
	})()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	outer := x.ctx
	x.ctx = ctx
	err := run()
	if x.ctx = outer; err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
