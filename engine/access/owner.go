package access

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e editor) setOwner(set *ast.SetOwner) error {
	o, err := e.objectNamed(set.Objects, 0)
	if err != nil && set.IfExists {
		return e.Notice(sqlerr.Notice("relation %q does not exist, skipping", set.Names[0].Name))
	}
	if err != nil {
		return err
	}
	kind := set.Kind
	if kind == ast.Table { // as in PostgreSQL, ALTER TABLE gives away any relation
		kind = o.Kind
	}
	if kind != ast.Database {
		err = define.CheckTarget(o, kind, "ALTER")
	}
	owner, unknown := e.Holder(set.Owner)
	if err := cmp.Or(err, e.RequireOwner(o), unknown); err != nil {
		return err
	}
	if o.Index != nil {
		return e.Notice(sqlerr.New(pgerrcode.Warning, "cannot change owner of index %q", o.Name).WithHint("Change the ownership of the index's table instead."))
	}
	return e.give(o, owner)
}

func (e editor) give(o *catalog.Object, owner catalog.ID) error {
	c := e.Catalog()
	if c.OwnerOf(o) == owner {
		return nil
	}
	err := e.RequireBecoming(owner)
	switch schema := c.Schema(o.Schema); {
	case err != nil || e.Rights().Superuser:
	case schema == nil:
		err = e.RequireOnDatabase(catalog.Create)
	default:
		err = c.RightsOf(owner).Require(schema, catalog.Create)
	}
	if err != nil {
		return err
	}
	return e.Apply(catalog.Change{Old: o, New: o.GivenTo(owner)})
}

// disown is REASSIGN OWNED or DROP OWNED.
func (e editor) disown(d *ast.Disown) error {
	roles, err := e.Holders(d.Roles)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(roles, func(role catalog.ID) bool { return !e.Rights().Inherits(role) }) {
		return permit.ErrDenied("permission denied to drop or reassign objects").WithDetail("Only roles with the privileges of their owner may.")
	}
	c := e.Catalog()
	owned := slices.DeleteFunc(c.Objects(), func(o *catalog.Object) bool {
		return o.IsBuiltIn() || o.Index != nil || !slices.Contains(roles, c.OwnerOf(o))
	})
	if d.Heir == "" {
		return e.dropOwned(roles, owned, d.Cascade)
	}
	if database := c.ByID(catalog.DatabaseID); slices.Contains(roles, database.Access.Owner) {
		owned = append(owned, database)
	}
	heir, err := e.Holder(d.Heir)
	for i := 0; err == nil && i < len(owned); i++ {
		err = e.give(owned[i], heir)
	}
	return err
}

func (e editor) dropOwned(roles []catalog.ID, owned []*catalog.Object, cascade bool) error {
	if slices.ContainsFunc(roles, func(role catalog.ID) bool { return role < catalog.FirstUserID }) {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop objects owned by a role that is required by the database system")
	}
	if err := e.Remove(owned, cascade); err != nil {
		return err
	}
	for _, role := range roles {
		var changes []catalog.Change
		for _, o := range e.Catalog().Mentioning(role) {
			if o.Role == nil && o.Replaces == 0 {
				changes = append(changes, catalog.Change{Old: o, New: e.Catalog().WithoutGrantsTo(o, role)})
			}
		}
		if err := e.Apply(changes...); err != nil {
			return err
		}
	}
	return nil
}
