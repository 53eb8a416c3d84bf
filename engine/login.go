package engine

import (
	"cmp"
	"maps"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/password"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

const (
	// DefaultMaxConnections is used if a Config gives no limit.
	DefaultMaxConnections = 2000
	// reservedConnections are allowed to superusers beyond the limit, so that they can end others.
	reservedConnections = 3
)

// NeedsPassword reports whether any has been set. Once it is true, it stays so.
func (e *Engine) NeedsPassword() bool { return e.runtime.State().Catalog.Keyholder() != nil }

// MaxConnections is the most sessions that logins may have open.
func (e *Engine) MaxConnections() int { return e.seats.limit }

// Authenticate checks a user's password, if any is needed, and opens a session as that role.
// It is for protocols that are given the password itself. startup is as for NewSession.
func (e *Engine) Authenticate(user, given string, startup map[string]string) (*session.Session, error) {
	login := e.Login(user)
	if login.NeedsPassword() && !e.passwords.Matches(user, login.Verifier, given) {
		return nil, login.Refusal()
	}
	return login.Open(startup)
}

// A Login is one attempt to connect as a user.
type Login struct {
	// Verifier is what the client must satisfy. It is a decoy if no password would do, so that all refusals look alike.
	Verifier password.Verifier

	engine *Engine
	user   string
	needed bool
}

// Login starts one.
func (e *Engine) Login(user string) *Login {
	login, c := &Login{engine: e, user: user}, e.runtime.State().Catalog
	if login.needed = c.Keyholder() != nil; !login.needed {
		return login
	}
	keyholder, _ := password.Parse(c.Keyholder().Role.Verifier) // it was checked before it was stored
	login.Verifier = keyholder.Decoy(user)
	now := datetime.FromTime(e.runtime.Clock.Now())
	if o := c.Role(user); o != nil && o.Role.Verifier != "" && (o.Role.ValidUntil == nil || *o.Role.ValidUntil >= now) {
		login.Verifier, _ = password.Parse(o.Role.Verifier)
	}
	return login
}

// NeedsPassword reports whether the client must satisfy Verifier.
func (l *Login) NeedsPassword() bool { return l.needed }

// Refusal is the error of a client that has not.
func (l *Login) Refusal() error {
	return sqlerr.New(pgerrcode.InvalidPassword, "password authentication failed for user %q", l.user)
}

// Open starts the session of a client that has satisfied Verifier, or did not need to.
func (l *Login) Open(startup map[string]string) (*session.Session, error) {
	c := l.engine.runtime.State().Catalog
	role := c.Role(l.user)
	if c.Keyholder() != nil && (role == nil || role.Role.Verifier != l.Verifier.Stored()) { // it has changed meanwhile
		return nil, l.Refusal()
	}
	role = cmp.Or(role, catalog.NewSuperuser(catalog.GuestID, l.user))
	if !role.Role.Login {
		return nil, sqlerr.New(pgerrcode.InvalidAuthorizationSpecification, "role %q is not permitted to log in", l.user)
	}
	if c.RightsOf(role.ID).Holds(c.ByID(catalog.DatabaseID))&catalog.Connect == 0 {
		return nil, sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied for database %q", cmp.Or(startup["database"], l.user)).
			WithDetail("User does not have CONNECT privilege.")
	}
	leave, err := l.engine.seats.take(role)
	if err != nil {
		return nil, err
	}
	return l.engine.openSession(role, startup, leave)
}

// NewSession starts one with the parameters of a PostgreSQL start-up message, which may be none. It asks for no
// password and counts against no limit. It is as the role that "user" names or, if there is none, as a superuser.
func (e *Engine) NewSession(startup map[string]string) (*session.Session, error) {
	user := cmp.Or(startup["user"], catalog.FounderName)
	return e.openSession(cmp.Or(e.runtime.State().Catalog.Role(user), catalog.NewSuperuser(catalog.GuestID, user)), startup, func() {})
}

func (e *Engine) openSession(role *catalog.Object, startup map[string]string, leave func()) (*session.Session, error) {
	parameters := map[string]string{}
	maps.Copy(parameters, startup)
	parameters["user"] = role.Name
	s, err := session.New(e.runtime, role, parameters)
	if err != nil {
		leave()
		return nil, err
	}
	s.AfterClose = leave
	return s, nil
}

// SetFounderPassword gives the first superuser a password that never expires, lets it log in, and returns its name.
func (e *Engine) SetFounderPassword(text string) (user string, err error) {
	old := e.runtime.State().Catalog.ByID(catalog.FounderID)
	verifier, err := password.Parse(old.Role.Verifier)
	if err != nil || !verifier.Matches(text) {
		if verifier, err = password.New(text); err != nil {
			return "", err
		}
	}
	o := old.DraftRole()
	o.Role.Verifier, o.Role.Login, o.Role.ValidUntil = verifier.Stored(), true, nil
	return o.Name, e.runtime.Commit(&runtime.Commit{Changes: []catalog.Change{{Old: old, New: o}}})
}

// seats count the sessions that logins have open.
type seats struct {
	limit int

	mu     sync.Mutex
	taken  int
	byRole map[catalog.ID]int
}

func (s *seats) take(o *catalog.Object) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch role := o.Role; {
	case s.taken >= s.limit+reservedConnections, s.taken >= s.limit && (!role.Superuser || o.ID == catalog.GuestID):
		return nil, sqlerr.New(pgerrcode.TooManyConnections, "sorry, too many clients already").
			WithHint("The limit is %d, and is set by --max-connections.", s.limit)
	case !role.Superuser && role.ConnectionLimit != nil && s.byRole[o.ID] >= *role.ConnectionLimit:
		return nil, sqlerr.New(pgerrcode.TooManyConnections, "too many connections for role %q", o.Name)
	}
	s.taken++
	s.byRole[o.ID]++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.taken--
		s.byRole[o.ID]--
	}), nil
}
