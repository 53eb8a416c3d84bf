package session

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// An identity is who a session is, and who it has asked to act as.
type identity struct {
	// login is the role as it was when the session began.
	login *catalog.Object
	// user and role are the values of their settings.
	user, role string
}

func (s *Session) identity() identity {
	return identity{s.login, s.Setting(setting.User), s.Setting(setting.Role)}
}

// resolve returns the session user and the current one. Unlike in PostgreSQL, the right to have
// become them must last, so that a REVOKE or DROP ROLE takes effect on sessions that are open.
func (id identity) resolve(c *catalog.Catalog) (user, current *catalog.Object, err error) {
	if user = id.login; user.ID != catalog.GuestID {
		user = c.ByID(user.ID)
	}
	switch {
	case user == nil:
		return nil, nil, errDenied("permission denied: role %q has been dropped", id.login.Name)
	case id.user == id.login.Name:
	case c.Role(id.user) == nil:
		return nil, nil, errNoRoleToSet(id.user)
	case !user.Role.Superuser:
		return nil, nil, errDenied("permission denied to set session authorization %q", id.user)
	default:
		user = c.Role(id.user)
	}
	switch {
	case id.role == setting.NoRole || id.role == user.Name:
		return user, user, nil
	case c.Role(id.role) == nil:
		return nil, nil, errNoRoleToSet(id.role)
	case !c.RightsOf(user.ID).CanBecome(c.Role(id.role).ID):
		return nil, nil, errDenied("permission denied to set role %q", id.role)
	}
	return user, c.Role(id.role), nil
}

func errDenied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InsufficientPrivilege, format, args...)
}

func errNoRoleToSet(name string) error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "role %q does not exist", name)
}

// setIdentity is SET ROLE or SET SESSION AUTHORIZATION.
func (s *Session) setIdentity(name, value string, local bool) error {
	id := s.identity()
	if id.role = value; name == setting.User {
		id.user, id.role = value, setting.NoRole
	}
	_, current, err := id.resolve(s.authority())
	if err != nil {
		return err
	}
	s.values.Impose(name, value, local)
	s.values.Impose(setting.Role, id.role, local)
	s.values.Impose(setting.IsSuperuser, onOrOff(current.Role.Superuser), local)
	return nil
}

// startAs gives a new session the settings of its role, which those of the start-up message then override.
func (s *Session) startAs(role *catalog.Role) error {
	s.values.Impose(setting.IsSuperuser, onOrOff(role.Superuser), false)
	for name, value := range role.Settings {
		if err := s.values.Set(name, value, false); err != nil {
			return err
		}
	}
	return nil
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// User returns the name of the role that the session acts as.
func (s *Session) User() string {
	if p := s.permitted; p != nil && p.lapsed == nil { // it may have been renamed
		return p.current.Name
	}
	if role := s.Setting(setting.Role); role != setting.NoRole {
		return role
	}
	return s.SessionUser()
}

// SessionUser returns the name under which the client connected, unless a superuser has changed that.
func (s *Session) SessionUser() string { return s.Setting(setting.User) }

// nameOf returns the name that is written, or that a key word stands for.
func (x *execution) nameOf(role ast.RoleName) string {
	switch role {
	case ast.CurrentUser:
		return x.permits().current.Name
	case ast.SessionUser:
		return x.permits().user.Name
	}
	return string(role)
}

// isGuest reports whether a name is the session's own, and no role's.
func (x *execution) isGuest(role ast.RoleName) bool {
	name := x.nameOf(role)
	return x.login.ID == catalog.GuestID && name == x.login.Name && x.txn.catalog.Role(name) == nil
}

func (x *execution) role(name ast.RoleName) (*catalog.Object, error) {
	if o := x.txn.catalog.Role(x.nameOf(name)); o != nil {
		return o, nil
	}
	return nil, sqlerr.New(pgerrcode.UndefinedObject, "role %q does not exist", x.nameOf(name))
}

// holder returns the role that owns or is granted things under a name. What is a guest's is the founder's.
func (x *execution) holder(name ast.RoleName) (catalog.ID, error) {
	if x.isGuest(name) {
		return catalog.FounderID, nil
	}
	o, err := x.role(name)
	return cmp.Or(o, x.login).ID, err
}

func (x *execution) holders(names []ast.RoleName) (ids []catalog.ID, err error) {
	ids = make([]catalog.ID, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		ids[i], err = x.holder(names[i])
	}
	return ids, err
}

// creator returns the role that owns what the session creates.
func (x *execution) creator() catalog.ID {
	if id := x.rights().Role; id != catalog.GuestID {
		return id
	}
	return catalog.FounderID
}
