package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/password"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

func (x *execution) changeAccess(statement *ast.Access) error {
	switch action := statement.Action.(type) {
	case *ast.DefineRole:
		return x.defineRole(action)
	case *ast.RenameRole:
		return x.renameRole(action)
	case *ast.SetForRole:
		return x.setForRole(action)
	case *ast.DropRole:
		return x.dropRoles(action)
	case *ast.GrantRole:
		return x.grantRoles(action)
	case *ast.Grant:
		return x.grant(action)
	case *ast.DefaultGrant:
		return x.grantByDefault(action)
	case *ast.SetOwner:
		return x.setOwner(action)
	}
	return x.disown(statement.Action.(*ast.Disown))
}

// flagsOf returns a role's Boolean attributes, by their key words.
func flagsOf(r *catalog.Role) map[string]*bool {
	return map[string]*bool{
		"SUPERUSER": &r.Superuser, "LOGIN": &r.Login, "INHERIT": &r.Inherit, "CREATEROLE": &r.CreateRole,
		"CREATEDB": &r.CreateDB, "REPLICATION": &r.Replication, "BYPASSRLS": &r.BypassRLS,
	}
}

// guardedFlags can be given only by a role that has them.
var guardedFlags = []string{"SUPERUSER", "CREATEDB", "REPLICATION", "BYPASSRLS"}

func (x *execution) defineRole(d *ast.DefineRole) (err error) {
	wasOpen := x.txn.catalog.Keyholder() == nil
	switch {
	case d.Create:
		err = x.createRole(d, &catalog.Object{Kind: ast.Role, Name: string(d.Name), Role: &catalog.Role{Inherit: true}})
	case x.isGuest(d.Name): // so that \password works at once, under any name
		err = x.createRole(d, catalog.NewSuperuser(0, x.login.Name))
	case len(d.Memberships) == 0:
		err = x.alterRole(d)
	}
	for i := 0; err == nil && i < len(d.Memberships); i++ {
		err = x.grantRoles(d.Memberships[i])
	}
	if keyholder := x.txn.catalog.Keyholder(); err == nil && wasOpen && keyholder != nil {
		return x.notice(sqlerr.Notice("every new connection will need a password").
			WithDetail("The superuser %q is the only role that has one yet.", keyholder.Name))
	}
	return err
}

func checkRoleName(name string) error {
	if strings.HasPrefix(name, "pg_") || name == setting.NoRole || name == string(ast.Public) {
		return sqlerr.New(pgerrcode.ReservedName, "role name %q is reserved", name).WithDetail(`Role names starting with "pg_" are reserved.`)
	}
	return nil
}

func (x *execution) createRole(d *ast.DefineRole, o *catalog.Object) error {
	me, denied := x.permits().current, errDenied("permission denied to create role")
	if !me.Role.Superuser && !me.Role.CreateRole {
		return denied.WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	for _, flag := range guardedFlags {
		if d.Flags[flag] && !me.Role.Superuser && !*flagsOf(me.Role)[flag] {
			return denied.WithDetail("Only roles with the %[1]s attribute may create roles with the %[1]s attribute.", flag)
		}
	}
	if err := cmp.Or(checkRoleName(o.Name), x.setAttributes(o.Role, d)); err != nil {
		return err
	}
	if err := x.create(o); err != nil || me.Role.Superuser {
		return err
	}
	old := x.txn.catalog.ByID(me.ID)
	creator := old.DraftRole()
	creator.Role.MemberOf = append(creator.Role.MemberOf, catalog.Membership{Role: o.ID, Admin: true})
	return x.alter(catalog.Change{Old: old, New: creator})
}

// manage returns a role that the session may alter, rename or drop, as verb says. With orSelf, its own will do.
func (x *execution) manage(name ast.RoleName, verb string, orSelf bool) (*catalog.Object, error) {
	o, err := x.role(name)
	if err != nil {
		return nil, err
	}
	switch me, denied := x.permits().current, errDenied("permission denied to %s role", verb); {
	case o.IsBuiltIn() && o.ID != catalog.FounderID && verb != "drop":
		return nil, sqlerr.New(pgerrcode.ReservedName, "role name %q is reserved", o.Name).WithDetail("Cannot alter reserved roles.")
	case me.Role.Superuser:
	case o.Role.Superuser:
		return nil, denied.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case orSelf && o.ID == me.ID:
	case !me.Role.CreateRole || !x.rights().Administers(o.ID):
		return nil, denied.WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on role %q may %s this role.", o.Name, verb)
	}
	return o, nil
}

func (x *execution) alterRole(d *ast.DefineRole) error {
	onlyPassword := len(d.Flags) == 0 && d.ConnectionLimit == nil && d.ValidUntil == nil
	old, err := x.manage(d.Name, "alter", onlyPassword)
	if err != nil {
		return err
	}
	me, denied := x.permits().current, errDenied("permission denied to alter role")
	for _, flag := range guardedFlags {
		if _, written := d.Flags[flag]; written && !me.Role.Superuser && !*flagsOf(me.Role)[flag] {
			return denied.WithDetail("Only roles with the %[1]s attribute may change the %[1]s attribute.", flag)
		}
	}
	o := old.DraftRole()
	if err := x.setAttributes(o.Role, d); err != nil {
		return err
	}
	if o.ID == catalog.FounderID && !o.Role.Superuser {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "%s", denied.Message).WithDetail("The bootstrap superuser must have the SUPERUSER attribute.")
	}
	return x.alter(catalog.Change{Old: old, New: o})
}

func (x *execution) setAttributes(r *catalog.Role, d *ast.DefineRole) error {
	for flag, on := range d.Flags {
		*flagsOf(r)[flag] = on
	}
	switch limit := d.ConnectionLimit; {
	case limit == nil:
	case *limit < -1:
		return sqlerr.New(pgerrcode.InvalidParameterValue, "invalid connection limit: %d", *limit)
	case *limit == -1:
		r.ConnectionLimit = nil
	default:
		r.ConnectionLimit = limit
	}
	if d.ValidUntil != nil {
		until, err := form.TextParser(vector.TimestampTZ.Type(), x.Zone())(nil, []byte(*d.ValidUntil))
		if err != nil {
			return err
		}
		r.ValidUntil = &until
	}
	return x.setPassword(r, d)
}

func (x *execution) setPassword(r *catalog.Role, d *ast.DefineRole) error {
	if d.NoPassword {
		r.Verifier = ""
	}
	if d.Password == nil {
		return nil
	}
	verifier, err := password.New(*d.Password)
	if err != nil {
		return err
	}
	if r.Verifier = verifier.Stored(); verifier.Matches("") {
		r.Verifier = ""
		return x.notice(sqlerr.Notice("empty string is not a valid password, clearing password"))
	}
	return nil
}

func (x *execution) renameRole(rename *ast.RenameRole) error {
	if p := x.permits(); string(rename.Name) == p.user.Name || string(rename.Name) == p.current.Name {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "session user cannot be renamed")
	}
	old, err := x.manage(rename.Name, "rename", false)
	if err := cmp.Or(err, checkRoleName(string(rename.NewName))); err != nil {
		return err
	}
	o := old.Draft()
	o.Name = string(rename.NewName)
	return x.alter(catalog.Change{Old: old, New: o})
}

func (x *execution) setForRole(statement *ast.SetForRole) error {
	old, err := x.manage(statement.Name, "alter", true)
	if err != nil {
		return err
	}
	o, set := old.DraftRole(), statement.Set
	if o.Role.Settings = map[string]string{}; !set.Reset || set.Name != "all" {
		maps.Copy(o.Role.Settings, old.Role.Settings)
		err = setDefault(o.Role.Settings, set)
	}
	if err != nil {
		return err
	}
	return x.alter(catalog.Change{Old: old, New: o})
}

func setDefault(settings map[string]string, set *ast.Set) error {
	p, err := setting.Find(set.Name)
	switch {
	case err != nil:
	case set.Reset:
		delete(settings, p.Name)
	case setting.IsMode(p.Name):
		err = sqlerr.Unsupported("%s for a role", p.Name).WithHint("Set %s%s.", setting.DefaultPrefix, p.Name)
	default:
		settings[p.Name], err = p.Check(set.Value)
	}
	return err
}

func (x *execution) dropRoles(drop *ast.DropRole) (err error) {
	for i := 0; err == nil && i < len(drop.Names); i++ {
		switch name := drop.Names[i]; {
		case slices.Contains([]ast.RoleName{ast.Public, ast.CurrentUser, ast.SessionUser}, name):
			err = sqlerr.New(pgerrcode.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		case drop.IfExists && x.txn.catalog.Role(string(name)) == nil:
			err = x.notice(sqlerr.Notice("role %q does not exist, skipping", name))
		default:
			err = x.dropRole(name)
		}
	}
	return err
}

func (x *execution) dropRole(name ast.RoleName) error {
	o, err := x.manage(name, "drop", false)
	switch p := x.permits(); {
	case err != nil:
		return err
	case o.ID == p.current.ID || o.ID == p.user.ID || o.ID == p.login.ID:
		return sqlerr.New(pgerrcode.ObjectInUse, "current user cannot be dropped")
	case o.IsBuiltIn():
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", o.Name)
	}
	changes, reasons := []catalog.Change{{Old: o}}, []string(nil)
	for _, other := range x.txn.catalog.Mentioning(o.ID) {
		switch {
		case other.Role != nil:
			changes = append(changes, catalog.Change{Old: other, New: withoutMembership(other, o.ID)})
		case other.Access.Owner == o.ID:
			reasons = append(reasons, "owner of "+x.spell(other))
		default:
			reasons = append(reasons, "privileges for "+x.spell(other))
		}
	}
	if reasons != nil {
		return sqlerr.New(pgerrcode.DependentObjectsStillExist, "role %q cannot be dropped because some objects depend on it", o.Name).
			WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use REASSIGN OWNED and DROP OWNED first.")
	}
	return x.alter(changes...)
}

// spell is Object.String, with the client's name for the database.
func (x *execution) spell(o *catalog.Object) string {
	if o.Kind == ast.Database {
		return "database " + x.Database()
	}
	return o.String()
}
