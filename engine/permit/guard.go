package permit

import (
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
)

// A Session is what a Guard asks. Its answers may change while a statement runs.
type Session interface {
	// Permits follow the latest catalog, even under REPEATABLE READ.
	Permits() *Permits
	// Catalog is the transaction's own.
	Catalog() *catalog.Catalog
	Database() string
}

// A Guard refuses what one statement may not do.
type Guard struct {
	Session
	// Uses are the objects that the statement has named.
	Uses []Use
}

// Rights returns those of the role that the session acts as.
func (g *Guard) Rights() catalog.Rights { return g.Permits().Rights }

// Permit refuses the statement unless it may use an object that it names, and notes the use.
func (g *Guard) Permit(o *catalog.Object, wanted catalog.Privileges) error {
	u := Use{o, wanted}
	if !slices.Contains(g.Uses, u) {
		g.Uses = append(g.Uses, u)
	}
	return g.Permits().Check(u)
}

// RequireOwner refuses a session without the privileges of an object's owner.
func (g *Guard) RequireOwner(o *catalog.Object) error {
	if err := g.Permit(o, 0); err != nil || g.Rights().Owns(o) {
		return err
	}
	return ErrDenied("must be owner of %s %s", o.Noun(), o.Name)
}

// RequireSight refuses a session that neither owns an object nor has any privilege on it.
func (g *Guard) RequireSight(o *catalog.Object) error {
	if err := g.Permit(o, 0); err != nil || g.Rights().Sees(o) {
		return err
	}
	return o.ErrDenied()
}

// RequireDropper lets the owner of a schema drop what is in it, too.
func (g *Guard) RequireDropper(o *catalog.Object) error {
	if schema := g.Catalog().Schema(o.Schema); schema != nil && g.Rights().Owns(schema) {
		return nil
	}
	return g.RequireOwner(o)
}

// RequireOnDatabase refuses a session that lacks a privilege on the database.
func (g *Guard) RequireOnDatabase(wanted catalog.Privileges) error {
	if g.Rights().Holds(g.Permits().Catalog.ByID(catalog.DatabaseID))&wanted == 0 {
		return ErrDenied("permission denied for database %s", g.Database())
	}
	return nil
}

// RequireSuperuser guards what reaches outside the data directory. The deed follows "permission denied to".
func (g *Guard) RequireSuperuser(deed string) error {
	if g.Rights().Superuser {
		return nil
	}
	return ErrDenied("permission denied to %s", deed).WithDetail("Only roles with the SUPERUSER attribute may %s.", deed)
}

// RequireForOptions comes before a connector is opened, so that even its refusal says nothing of files or hosts.
func (g *Guard) RequireForOptions(options []ast.Option) error {
	if !slices.ContainsFunc(options, func(o ast.Option) bool { return o.Name == "connector" }) {
		return nil
	}
	return g.RequireSuperuser("use a connector")
}
