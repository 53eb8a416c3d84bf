package access

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e editor) dropRoles(drop *ast.DropRole) (err error) {
	for i := 0; err == nil && i < len(drop.Names); i++ {
		switch name := drop.Names[i]; {
		case slices.Contains([]ast.RoleName{ast.Public, ast.CurrentUser, ast.SessionUser}, name):
			err = sqlerr.New(pgerrcode.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		case drop.IfExists && e.Catalog().Role(string(name)) == nil:
			err = e.Notice(sqlerr.Notice("role %q does not exist, skipping", name))
		default:
			err = e.dropRole(name)
		}
	}
	return err
}

func (e editor) dropRole(name ast.RoleName) error {
	o, err := e.manage(name, "drop", false)
	switch p := e.Permits(); {
	case err != nil:
		return err
	case o.ID == p.Current.ID || o.ID == p.User.ID || o.ID == p.Login.ID:
		return sqlerr.New(pgerrcode.ObjectInUse, "current user cannot be dropped")
	case o.IsBuiltIn():
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", o.Name)
	}
	changes, reasons := []catalog.Change{{Old: o}}, []string(nil)
	for _, other := range e.Catalog().Mentioning(o.ID) {
		switch {
		case other.Role != nil:
			changes = append(changes, catalog.Change{Old: other, New: withoutMembership(other, o.ID)})
		case other.Access.Owner == o.ID:
			reasons = append(reasons, "owner of "+e.spell(other))
		default:
			reasons = append(reasons, "privileges for "+e.spell(other))
		}
	}
	if reasons != nil {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "role %q cannot be dropped because some objects depend on it", o.Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use REASSIGN OWNED and DROP OWNED first.")
	}
	return e.Apply(changes...)
}

// spell is Object.String, with the client's name for the database.
func (e editor) spell(o *catalog.Object) string {
	if o.Kind == ast.Database {
		return "database " + e.Database()
	}
	return o.String()
}
