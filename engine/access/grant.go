package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A granting is a GRANT or REVOKE with its privileges and grantees looked up.
type granting struct {
	*ast.Grant
	privileges catalog.Privileges
	grantees   []catalog.ID
}

func (e editor) newGranting(grant *ast.Grant) (g granting, err error) {
	all := catalog.AllPrivileges(grant.Kind)
	if g = (granting{Grant: grant}); grant.Privileges == nil {
		g.privileges = all
	}
	for _, word := range grant.Privileges {
		privilege := catalog.PrivilegeNamed(word)
		if privilege == 0 {
			return g, sqlerr.New(pgerrcode.SyntaxError, "unrecognized privilege type %q", word)
		}
		if g.privileges |= privilege; privilege&all == 0 {
			return g, sqlerr.New(pgerrcode.InvalidGrantOperation, "invalid privilege type %s for %s", strings.ToUpper(word), strings.ToLower(string(grant.Kind)))
		}
	}
	roles := slices.DeleteFunc(slices.Clone(grant.Grantees), func(name ast.RoleName) bool { return name == ast.Public })
	if g.grantees, err = e.Holders(roles); err != nil || len(roles) == len(grant.Grantees) {
		return g, err
	}
	if grant.GrantOption && !grant.Revoke {
		return g, sqlerr.New(pgerrcode.InvalidGrantOperation, "grant options can only be granted to roles")
	}
	g.grantees = append(g.grantees, catalog.PublicID)
	return g, nil
}

// edit returns some grants after a grantor has given, or taken back, some privileges.
func (g granting) edit(acl catalog.ACL, grantor catalog.ID, privileges catalog.Privileges) catalog.ACL {
	for _, grantee := range g.grantees {
		grant := catalog.Grant{Grantee: grantee, Grantor: grantor, Privileges: privileges}
		switch {
		case g.Revoke && g.GrantOption:
			grant.Privileges, grant.Options = 0, privileges
		case g.GrantOption:
			grant.Options = privileges
		}
		if g.Revoke {
			acl = acl.Without(grant)
		} else {
			acl = acl.With(grant)
		}
	}
	return acl
}

func (e editor) grant(grant *ast.Grant) error {
	objects, err := e.objectsNamed(grant.Objects)
	if err != nil {
		return err
	}
	g, err := e.newGranting(grant)
	for i := 0; err == nil && i < len(objects); i++ {
		err = e.grantOn(e.Catalog().ByID(objects[i].ID), g) // as it is now, in case it is named twice
	}
	return err
}

func (e editor) grantOn(o *catalog.Object, g granting) error {
	grantor, options := e.Rights().Grantor(o, g.privileges)
	switch {
	case options == 0 && e.Rights().Holds(o) == 0:
		return permit.ErrDenied("permission denied for %s %s", o.Noun(), cmp.Or(o.Name, e.Database()))
	case o.Index != nil:
		return sqlerr.New(pgerrcode.WrongObjectType, "%q is an index", o.Name)
	case o.IsBuiltIn() && o.Kind != ast.Database:
		return sqlerr.Unsupported("changing the privileges on %s", o)
	}
	if err := e.warnOfShortfall(o, g, options); err != nil || options == 0 {
		return err
	}
	next := o.Draft()
	edited := g.edit(o.ACL(), grantor, options)
	if next.Access.Grants = e.Catalog().Upheld(edited, e.Catalog().OwnerOf(o)); !g.Revoke {
		next.Access.Grants = edited
	} else if !g.Cascade && !slices.Equal(next.Access.Grants, edited) {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
	}
	return e.Apply(catalog.Change{Old: o, New: next})
}

// warnOfShortfall says that the session has the grant options for only some of the privileges, or for none.
func (e editor) warnOfShortfall(o *catalog.Object, g granting, options catalog.Privileges) error {
	if options == g.privileges || options != 0 && g.Privileges == nil {
		return nil
	}
	code, how, deed := pgerrcode.PrivilegeNotGranted, "not all", "were granted"
	if g.Revoke {
		code, deed = pgerrcode.PrivilegeNotRevoked, "could be revoked"
	}
	if options == 0 {
		how = "no"
	}
	return e.Notice(sqlerr.New(code, "%s privileges %s for %q", how, deed, cmp.Or(o.Name, e.Database())))
}

// objectsNamed finds those of a GRANT or an OWNER TO.
func (e editor) objectsNamed(named ast.Objects) (objects []*catalog.Object, err error) {
	for i := range named.Names {
		o, err := e.objectNamed(named, i)
		if err == nil {
			err = e.Permit(o, 0)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	for _, name := range named.InSchemas {
		schema := e.Catalog().Schema(name)
		if schema == nil {
			return nil, define.ErrNoSchema(name)
		}
		if err := e.Permit(schema, catalog.Usage); err != nil {
			return nil, err
		}
		objects = append(objects, slices.DeleteFunc(e.Catalog().Dependents(schema.ID), func(o *catalog.Object) bool {
			return catalog.PrivilegeKind(o.Kind) != named.Kind || o.Kind == ast.Sink
		})...)
	}
	return objects, nil
}

func (e editor) objectNamed(named ast.Objects, i int) (*catalog.Object, error) {
	switch name := named.Names[i]; named.Kind {
	case ast.Database: // all names mean the one
		return e.Catalog().ByID(catalog.DatabaseID), nil
	case ast.Schema:
		return define.Find(e.Binder.Catalog, ast.Schema, name, nil)
	case ast.Function:
		return define.Find(e.Binder.Catalog, ast.Function, name, named.Params[i])
	case ast.Counter:
		return nil, sqlerr.Unsupported("a sequence").At(name.Pos).WithHint("A serial column needs no privilege of its own.")
	}
	return e.Binder.Catalog.Relation(named.Names[i])
}
