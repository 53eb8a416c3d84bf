package access

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e editor) grantByDefault(d *ast.DefaultGrant) error {
	g, err := e.newGranting(&d.Grant)
	if err != nil {
		return err
	}
	if d.Kind == ast.Schema && d.InSchemas != nil {
		return sqlerr.New(pgerrcode.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	creators, err := e.Holders(d.Creators)
	if d.Creators == nil {
		creators = []catalog.ID{e.Creator()}
	}
	places := []catalog.ID{catalog.DatabaseID}
	if d.InSchemas != nil {
		places = nil
	}
	for _, name := range d.InSchemas {
		schema, err := e.SchemaToChange(ast.Name{Schema: name})
		if err != nil {
			return err
		}
		places = append(places, schema.ID)
	}
	for _, creator := range creators {
		for i := 0; err == nil && i < len(places); i++ {
			err = e.editDefaults(e.Catalog().ByID(places[i]), creator, g)
		}
	}
	return err
}

// editDefaults changes those that the database or a schema holds.
func (e editor) editDefaults(place *catalog.Object, creator catalog.ID, g granting) error {
	if !e.Rights().Inherits(creator) {
		return permit.ErrDenied("permission denied to change default privileges")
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
	return e.Apply(catalog.Change{Old: place, New: next})
}
