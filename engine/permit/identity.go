package permit

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/sqlerr"
)

// An Identity is who a session is, and who it has asked to act as.
type Identity struct {
	// Login is the role as it was when the session began.
	Login *catalog.Object
	// UserName and RoleName are the values of their settings.
	UserName, RoleName string
}

// Resolve returns the session user and the current one. Unlike in PostgreSQL, the right to have
// become them must last, so that a REVOKE or DROP ROLE takes effect on sessions that are open.
func (id Identity) Resolve(c *catalog.Catalog) (user, current *catalog.Object, err error) {
	if user = id.Login; user.ID != catalog.GuestID {
		user = c.ByID(user.ID)
	}
	switch {
	case user == nil:
		return nil, nil, ErrDenied("permission denied: role %q has been dropped", id.Login.Name)
	case id.UserName == id.Login.Name:
	case c.Role(id.UserName) == nil:
		return nil, nil, errNoRoleToSet(id.UserName)
	case !user.Role.Superuser:
		return nil, nil, ErrDenied("permission denied to set session authorization %q", id.UserName)
	default:
		user = c.Role(id.UserName)
	}
	switch {
	case id.RoleName == setting.NoRole || id.RoleName == user.Name:
		return user, user, nil
	case c.Role(id.RoleName) == nil:
		return nil, nil, errNoRoleToSet(id.RoleName)
	case !c.RightsOf(user.ID).CanBecome(c.Role(id.RoleName).ID):
		return nil, nil, ErrDenied("permission denied to set role %q", id.RoleName)
	}
	return user, c.Role(id.RoleName), nil
}

// ErrDenied is 42501.
func ErrDenied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InsufficientPrivilege, format, args...)
}

func errNoRoleToSet(name string) error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "role %q does not exist", name)
}
