package permit

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// NameOf returns the name that is written, or that a key word stands for.
func (g *Guard) NameOf(role ast.RoleName) string {
	switch role {
	case ast.CurrentUser:
		return g.Permits().Current.Name
	case ast.SessionUser:
		return g.Permits().User.Name
	}
	return string(role)
}

// IsGuest reports whether a name is the session's own, and no role's.
func (g *Guard) IsGuest(role ast.RoleName) bool {
	name := g.NameOf(role)
	return g.Permits().Login.ID == catalog.GuestID && name == g.Permits().Login.Name && g.Catalog().Role(name) == nil
}

// Role returns the one that a name or key word means.
func (g *Guard) Role(name ast.RoleName) (*catalog.Object, error) {
	if o := g.Catalog().Role(g.NameOf(name)); o != nil {
		return o, nil
	}
	return nil, sqlerr.New(pgerrcode.UndefinedObject, "role %q does not exist", g.NameOf(name))
}

// Holder returns the role that owns or is granted things under a name. What is a guest's is the founder's.
func (g *Guard) Holder(name ast.RoleName) (catalog.ID, error) {
	if g.IsGuest(name) {
		return catalog.FounderID, nil
	}
	o, err := g.Role(name)
	return cmp.Or(o, g.Permits().Login).ID, err
}

// Holders is Holder for each of some names.
func (g *Guard) Holders(names []ast.RoleName) (ids []catalog.ID, err error) {
	ids = make([]catalog.ID, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		ids[i], err = g.Holder(names[i])
	}
	return ids, err
}

// Creator returns the role that owns what the session creates.
func (g *Guard) Creator() catalog.ID {
	if id := g.Rights().Role; id != catalog.GuestID {
		return id
	}
	return catalog.FounderID
}

// RequireBecoming keeps a session from making a role the owner of what that role has not agreed to, or could not have made.
func (g *Guard) RequireBecoming(owner catalog.ID) error {
	if !g.Rights().CanBecome(owner) {
		return ErrDenied("must be able to SET ROLE %q", g.Catalog().ByID(owner).Name)
	}
	return nil
}
