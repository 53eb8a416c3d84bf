package session

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/setting"
)

func (s *Session) identity() permit.Identity {
	return permit.Identity{Login: s.login, UserName: s.Setting(setting.User), RoleName: s.Setting(setting.Role)}
}

// setIdentity is SET ROLE or SET SESSION AUTHORIZATION.
func (s *Session) setIdentity(name, value string, local bool) error {
	id := s.identity()
	if id.RoleName = value; name == setting.User {
		id.UserName, id.RoleName = value, setting.NoRole
	}
	_, current, err := id.Resolve(s.authority())
	if err != nil {
		return err
	}
	s.values.Impose(name, value, local)
	s.values.Impose(setting.Role, id.RoleName, local)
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
	if p := s.permitted; p != nil && p.Lapsed == nil { // it may have been renamed
		return p.Current.Name
	}
	if role := s.Setting(setting.Role); role != setting.NoRole {
		return role
	}
	return s.SessionUser()
}

// SessionUser returns the name under which the client connected, unless a superuser has changed that.
func (s *Session) SessionUser() string { return s.Setting(setting.User) }
