package session

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) setOwner(set *ast.SetOwner) error {
	o, err := x.objectNamed(set.Objects, 0)
	if err != nil && set.IfExists {
		return x.notice(sqlerr.Notice("relation %q does not exist, skipping", set.Names[0].Name))
	}
	if err != nil {
		return err
	}
	kind := set.Kind
	if kind == ast.Table { // as in PostgreSQL, ALTER TABLE gives away any relation
		kind = o.Kind
	}
	if kind != ast.Database {
		err = checkTarget(o, kind, "ALTER")
	}
	owner, unknown := x.holder(set.Owner)
	if err := cmp.Or(err, x.requireOwner(o), unknown); err != nil {
		return err
	}
	if o.Index != nil {
		return x.notice(sqlerr.New(pgerrcode.Warning, "cannot change owner of index %q", o.Name).WithHint("Change the ownership of the index's table instead."))
	}
	return x.give(o, owner)
}

// requireBecoming keeps a session from making a role the owner of what that role has not agreed to, or could not have made.
func (x *execution) requireBecoming(owner catalog.ID) error {
	if !x.rights().CanBecome(owner) {
		return errDenied("must be able to SET ROLE %q", x.txn.catalog.ByID(owner).Name)
	}
	return nil
}

func (x *execution) give(o *catalog.Object, owner catalog.ID) error {
	c := x.txn.catalog
	if c.OwnerOf(o) == owner {
		return nil
	}
	err := x.requireBecoming(owner)
	switch schema := c.Schema(o.Schema); {
	case err != nil || x.rights().Superuser:
	case schema == nil:
		err = x.requireOnDatabase(catalog.Create)
	default:
		err = c.RightsOf(owner).Require(schema, catalog.Create)
	}
	if err != nil {
		return err
	}
	return x.alter(catalog.Change{Old: o, New: o.GivenTo(owner)})
}

// disown is REASSIGN OWNED or DROP OWNED.
func (x *execution) disown(d *ast.Disown) error {
	roles, err := x.holders(d.Roles)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(roles, func(role catalog.ID) bool { return !x.rights().Inherits(role) }) {
		return errDenied("permission denied to drop or reassign objects").WithDetail("Only roles with the privileges of their owner may.")
	}
	c := x.txn.catalog
	owned := slices.DeleteFunc(c.Objects(), func(o *catalog.Object) bool {
		return o.IsBuiltIn() || o.Index != nil || !slices.Contains(roles, c.OwnerOf(o))
	})
	if d.Heir == "" {
		return x.dropOwned(roles, owned, d.Cascade)
	}
	if database := c.ByID(catalog.DatabaseID); slices.Contains(roles, database.Access.Owner) {
		owned = append(owned, database)
	}
	heir, err := x.holder(d.Heir)
	for i := 0; err == nil && i < len(owned); i++ {
		err = x.give(owned[i], heir)
	}
	return err
}

func (x *execution) dropOwned(roles []catalog.ID, owned []*catalog.Object, cascade bool) error {
	if slices.ContainsFunc(roles, func(role catalog.ID) bool { return role < catalog.FirstUserID }) {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop objects owned by a role that is required by the database system")
	}
	if err := x.remove(owned, cascade); err != nil {
		return err
	}
	for _, role := range roles {
		var changes []catalog.Change
		for _, o := range x.txn.catalog.Mentioning(role) {
			if o.Role == nil && o.Replaces == 0 {
				changes = append(changes, catalog.Change{Old: o, New: x.txn.catalog.WithoutGrantsTo(o, role)})
			}
		}
		if err := x.alter(changes...); err != nil {
			return err
		}
	}
	return nil
}
