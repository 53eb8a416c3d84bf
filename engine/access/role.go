package access

import (
	"cmp"
	"maps"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/password"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// flagsOf returns a role's Boolean attributes, by their key words.
func flagsOf(r *catalog.Role) map[string]*bool {
	return map[string]*bool{
		"SUPERUSER": &r.Superuser, "LOGIN": &r.Login, "INHERIT": &r.Inherit, "CREATEROLE": &r.CreateRole,
		"CREATEDB": &r.CreateDB, "REPLICATION": &r.Replication, "BYPASSRLS": &r.BypassRLS,
	}
}

// guardedFlags can be given only by a role that has them.
var guardedFlags = []string{"SUPERUSER", "CREATEDB", "REPLICATION", "BYPASSRLS"}

func (e editor) defineRole(d *ast.DefineRole) (err error) {
	wasOpen := e.Catalog().Keyholder() == nil
	switch {
	case d.Create:
		err = e.createRole(d, &catalog.Object{Kind: ast.Role, Name: string(d.Name), Role: &catalog.Role{Inherit: true}})
	case e.IsGuest(d.Name): // so that \password works at once, under any name
		err = e.createRole(d, catalog.NewSuperuser(0, e.Permits().Login.Name))
	case len(d.Memberships) == 0:
		err = e.alterRole(d)
	}
	for i := 0; err == nil && i < len(d.Memberships); i++ {
		err = e.grantRoles(d.Memberships[i])
	}
	if keyholder := e.Catalog().Keyholder(); err == nil && wasOpen && keyholder != nil {
		return e.Notice(sqlerr.Notice("every new connection will need a password").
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

func (e editor) createRole(d *ast.DefineRole, o *catalog.Object) error {
	me, denied := e.Permits().Current, permit.ErrDenied("permission denied to create role")
	if !me.Role.Superuser && !me.Role.CreateRole {
		return denied.WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	for _, flag := range guardedFlags {
		if d.Flags[flag] && !me.Role.Superuser && !*flagsOf(me.Role)[flag] {
			return denied.WithDetail("Only roles with the %[1]s attribute may create roles with the %[1]s attribute.", flag)
		}
	}
	if err := cmp.Or(checkRoleName(o.Name), e.setAttributes(o.Role, d)); err != nil {
		return err
	}
	if err := e.Create(o); err != nil || me.Role.Superuser {
		return err
	}
	old := e.Catalog().ByID(me.ID)
	creator := old.DraftRole()
	creator.Role.MemberOf = append(creator.Role.MemberOf, catalog.Membership{Role: o.ID, Admin: true})
	return e.Apply(catalog.Change{Old: old, New: creator})
}

// manage returns a role that the session may alter, rename or drop, as verb says. With orSelf, its own will do.
func (e editor) manage(name ast.RoleName, verb string, orSelf bool) (*catalog.Object, error) {
	o, err := e.Role(name)
	if err != nil {
		return nil, err
	}
	switch me, denied := e.Permits().Current, permit.ErrDenied("permission denied to %s role", verb); {
	case o.IsBuiltIn() && o.ID != catalog.FounderID && verb != "drop":
		return nil, sqlerr.New(pgerrcode.ReservedName, "role name %q is reserved", o.Name).WithDetail("Cannot alter reserved roles.")
	case me.Role.Superuser:
	case o.Role.Superuser:
		return nil, denied.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case orSelf && o.ID == me.ID:
	case !me.Role.CreateRole || !e.Rights().Administers(o.ID):
		return nil, denied.WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on role %q may %s this role.", o.Name, verb)
	}
	return o, nil
}

func (e editor) alterRole(d *ast.DefineRole) error {
	onlyPassword := len(d.Flags) == 0 && d.ConnectionLimit == nil && d.ValidUntil == nil
	old, err := e.manage(d.Name, "alter", onlyPassword)
	if err != nil {
		return err
	}
	me, denied := e.Permits().Current, permit.ErrDenied("permission denied to alter role")
	for _, flag := range guardedFlags {
		if _, written := d.Flags[flag]; written && !me.Role.Superuser && !*flagsOf(me.Role)[flag] {
			return denied.WithDetail("Only roles with the %[1]s attribute may change the %[1]s attribute.", flag)
		}
	}
	o := old.DraftRole()
	if err := e.setAttributes(o.Role, d); err != nil {
		return err
	}
	if o.ID == catalog.FounderID && !o.Role.Superuser {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "%s", denied.Message).WithDetail("The bootstrap superuser must have the SUPERUSER attribute.")
	}
	return e.Apply(catalog.Change{Old: old, New: o})
}

func (e editor) setAttributes(r *catalog.Role, d *ast.DefineRole) error {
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
		until, err := form.TextParser(vector.TimestampTZ.Type(), e.Zone())(nil, []byte(*d.ValidUntil))
		if err != nil {
			return err
		}
		r.ValidUntil = &until
	}
	return e.setPassword(r, d)
}

func (e editor) setPassword(r *catalog.Role, d *ast.DefineRole) error {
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
		return e.Notice(sqlerr.Notice("empty string is not a valid password, clearing password"))
	}
	return nil
}

func (e editor) renameRole(rename *ast.RenameRole) error {
	if p := e.Permits(); string(rename.Name) == p.User.Name || string(rename.Name) == p.Current.Name {
		return sqlerr.New(pgerrcode.FeatureNotSupported, "session user cannot be renamed")
	}
	old, err := e.manage(rename.Name, "rename", false)
	if err := cmp.Or(err, checkRoleName(string(rename.NewName))); err != nil {
		return err
	}
	o := old.Draft()
	o.Name = string(rename.NewName)
	return e.Apply(catalog.Change{Old: old, New: o})
}

func (e editor) setForRole(statement *ast.SetForRole) error {
	old, err := e.manage(statement.Name, "alter", true)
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
	return e.Apply(catalog.Change{Old: old, New: o})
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
