package ast

// The kinds of object that only statements about access name.
const (
	Role     ObjectKind = "ROLE"
	Database ObjectKind = "DATABASE"
	// Counter is a sequence. There are none, but recipes for granting access mention them.
	Counter ObjectKind = "SEQUENCE"
)

// A RoleName is a role's name, or one of the constants, which no role can have.
type RoleName string

// The key words that stand for roles.
const (
	Public      RoleName = "public"
	CurrentUser RoleName = "\x00current_user"
	SessionUser RoleName = "\x00session_user"
)

// An Access is a statement about roles, owners or privileges.
type Access struct {
	Tag string
	// Action is a pointer to one of the structs below, other than Objects.
	Action any
}

// DefineRole is CREATE ROLE, or ALTER ROLE with attributes.
type DefineRole struct {
	Name   RoleName
	Create bool
	// Flags are those written, by their key words in capitals: NOLOGIN makes "LOGIN" false.
	Flags           map[string]bool
	ConnectionLimit *int
	ValidUntil      *string
	// Password is nil to keep it. PASSWORD NULL sets NoPassword.
	Password   *string
	NoPassword bool
	// Memberships come from IN ROLE, ROLE and ADMIN.
	Memberships []*GrantRole
}

// RenameRole is ALTER ROLE Name RENAME TO NewName.
type RenameRole struct{ Name, NewName RoleName }

// SetForRole is ALTER ROLE Name SET or RESET.
type SetForRole struct {
	Name RoleName
	Set  *Set
}

// DropRole removes roles.
type DropRole struct {
	Names    []RoleName
	IfExists bool
}

// GrantRole is GRANT Roles TO Members, or the REVOKE of that.
type GrantRole struct {
	Revoke         bool
	Roles, Members []RoleName
	// Options has "admin", "inherit" and "set", where they are written. A REVOKE with any takes only those away.
	Options map[string]bool
}

// Objects names some of one kind. Table stands for any relation.
type Objects struct {
	Kind  ObjectKind
	Names []Name
	// Params goes with the Names of functions, as in Drop.
	Params [][]TypeName
	// InSchemas takes the place of Names in ALL TABLES IN SCHEMA.
	InSchemas []string
}

// Grant is GRANT Privileges ON Objects TO Grantees, or the REVOKE of that.
type Grant struct {
	Revoke bool
	// Privileges are in lower case. There are none for ALL.
	Privileges []string
	Objects
	Grantees             []RoleName
	GrantOption, Cascade bool
}

// DefaultGrant is ALTER DEFAULT PRIVILEGES [FOR ROLE Creators] [IN SCHEMA InSchemas].
type DefaultGrant struct {
	Grant
	Creators []RoleName
}

// SetOwner is ALTER ... OWNER TO Owner, for one object.
type SetOwner struct {
	Objects
	IfExists bool
	Owner    RoleName
}

// Disown is REASSIGN OWNED BY Roles TO Heir or, with no Heir, DROP OWNED BY Roles.
type Disown struct {
	Roles   []RoleName
	Heir    RoleName
	Cascade bool
}

func (*Access) statement() {}
