package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// A granting is a GRANT or REVOKE with its privileges and grantees looked up.
type granting struct {
	*ast.Grant
	privileges catalog.Privileges
	grantees   []catalog.ID
}

func (x *execution) newGranting(grant *ast.Grant) (g granting, err error) {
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
	if g.grantees, err = x.holders(roles); err != nil || len(roles) == len(grant.Grantees) {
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

func (x *execution) grant(grant *ast.Grant) error {
	objects, err := x.objectsNamed(grant.Objects)
	if err != nil {
		return err
	}
	g, err := x.newGranting(grant)
	for i := 0; err == nil && i < len(objects); i++ {
		err = x.grantOn(x.txn.catalog.ByID(objects[i].ID), g) // as it is now, in case it is named twice
	}
	return err
}

func (x *execution) grantOn(o *catalog.Object, g granting) error {
	grantor, options := x.rights().Grantor(o, g.privileges)
	switch {
	case options == 0 && x.rights().Holds(o) == 0:
		return errDenied("permission denied for %s %s", o.Noun(), cmp.Or(o.Name, x.Database()))
	case o.Index != nil:
		return sqlerr.New(pgerrcode.WrongObjectType, "%q is an index", o.Name)
	case o.IsBuiltIn() && o.Kind != ast.Database:
		return sqlerr.Unsupported("changing the privileges on %s", o)
	}
	if err := x.warnOfShortfall(o, g, options); err != nil || options == 0 {
		return err
	}
	next := o.Draft()
	edited := g.edit(o.ACL(), grantor, options)
	if next.Access.Grants = x.txn.catalog.Upheld(edited, x.txn.catalog.OwnerOf(o)); !g.Revoke {
		next.Access.Grants = edited
	} else if !g.Cascade && !slices.Equal(next.Access.Grants, edited) {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
	}
	return x.alter(catalog.Change{Old: o, New: next})
}

// warnOfShortfall says that the session has the grant options for only some of the privileges, or for none.
func (x *execution) warnOfShortfall(o *catalog.Object, g granting, options catalog.Privileges) error {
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
	return x.notice(sqlerr.New(code, "%s privileges %s for %q", how, deed, cmp.Or(o.Name, x.Database())))
}

// objectsNamed finds those of a GRANT or an OWNER TO.
func (x *execution) objectsNamed(named ast.Objects) (objects []*catalog.Object, err error) {
	for i := range named.Names {
		o, err := x.objectNamed(named, i)
		if err == nil {
			err = x.permit(o, 0)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	for _, name := range named.InSchemas {
		schema := x.txn.catalog.Schema(name)
		if schema == nil {
			return nil, errNoSchema(name)
		}
		if err := x.permit(schema, catalog.Usage); err != nil {
			return nil, err
		}
		objects = append(objects, slices.DeleteFunc(x.txn.catalog.Dependents(schema.ID), func(o *catalog.Object) bool {
			return catalog.PrivilegeKind(o.Kind) != named.Kind || o.Kind == ast.Sink
		})...)
	}
	return objects, nil
}

func (x *execution) objectNamed(named ast.Objects, i int) (*catalog.Object, error) {
	switch name := named.Names[i]; named.Kind {
	case ast.Database: // all names mean the one
		return x.txn.catalog.ByID(catalog.DatabaseID), nil
	case ast.Schema:
		return x.findObject(ast.Schema, name, nil)
	case ast.Function:
		return x.findObject(ast.Function, name, named.Params[i])
	case ast.Counter:
		return nil, sqlerr.Unsupported("a sequence").At(name.Pos).WithHint("A serial column needs no privilege of its own.")
	}
	return x.binder.Catalog.Relation(named.Names[i])
}

func (x *execution) grantByDefault(d *ast.DefaultGrant) error {
	g, err := x.newGranting(&d.Grant)
	if err != nil {
		return err
	}
	if d.Kind == ast.Schema && d.InSchemas != nil {
		return sqlerr.New(pgerrcode.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	creators, err := x.holders(d.Creators)
	if d.Creators == nil {
		creators = []catalog.ID{x.creator()}
	}
	places := []catalog.ID{catalog.DatabaseID}
	if d.InSchemas != nil {
		places = nil
	}
	for _, name := range d.InSchemas {
		schema, err := x.schemaToChange(ast.Name{Schema: name})
		if err != nil {
			return err
		}
		places = append(places, schema.ID)
	}
	for _, creator := range creators {
		for i := 0; err == nil && i < len(places); i++ {
			err = x.editDefaults(x.txn.catalog.ByID(places[i]), creator, g)
		}
	}
	return err
}

// editDefaults changes those that the database or a schema holds.
func (x *execution) editDefaults(place *catalog.Object, creator catalog.ID, g granting) error {
	if !x.rights().Inherits(creator) {
		return errDenied("permission denied to change default privileges")
	}
	var unsaid catalog.ACL
	if place.Kind == ast.Database {
		unsaid = catalog.InitialACL(g.Kind, creator)
	}
	acl := place.DefaultGrants(creator, g.Kind)
	if acl == nil {
		acl = unsaid
	}
	next := place.Draft()
	next.Access.Defaults = slices.DeleteFunc(slices.Clone(place.Access.Defaults), func(d catalog.DefaultGrants) bool {
		return d.Creator == creator && d.Kind == g.Kind
	})
	if acl = g.edit(acl, creator, g.privileges); !slices.Equal(acl, unsaid) {
		next.Access.Defaults = append(next.Access.Defaults, catalog.DefaultGrants{Creator: creator, Kind: g.Kind, Grants: acl})
	}
	return x.alter(catalog.Change{Old: place, New: next})
}
