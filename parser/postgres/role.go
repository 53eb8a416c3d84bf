package postgres

import (
	"cmp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

// access lowers a statement about roles, owners or privileges. It returns nil for any other.
func (l *lowerer) access(n *node) *ast.Access {
	switch n.kind {
	case "CreateRoleStmt":
		return &ast.Access{Tag: "CREATE ROLE", Action: l.createRole(n)}
	case "AlterRoleStmt":
		return l.alterRole(n)
	case "AlterRoleSetStmt":
		return &ast.Access{Tag: "ALTER ROLE", Action: l.setForRole(n)}
	case "DropRoleStmt":
		return &ast.Access{Tag: "DROP ROLE", Action: &ast.DropRole{Names: each(n.get("roles"), roleName), IfExists: n.flag("missing_ok")}}
	case "GrantRoleStmt":
		return &ast.Access{Tag: grantTag(n) + " ROLE", Action: l.grantRole(n)}
	case "GrantStmt":
		return &ast.Access{Tag: grantTag(n), Action: l.grant(n)}
	case "AlterDefaultPrivilegesStmt":
		return &ast.Access{Tag: "ALTER DEFAULT PRIVILEGES", Action: l.defaultGrant(n)}
	case "ReassignOwnedStmt":
		return &ast.Access{Tag: "REASSIGN OWNED", Action: &ast.Disown{Roles: each(n.get("roles"), roleName), Heir: roleName(n.get("newrole"))}}
	case "DropOwnedStmt":
		return &ast.Access{Tag: "DROP OWNED", Action: &ast.Disown{Roles: each(n.get("roles"), roleName), Cascade: cascades(n)}}
	case "AlterOwnerStmt":
		return l.alterOwner(n)
	case "AlterTableStmt":
		return l.alterTableOwner(n)
	case "RenameStmt":
		if n.peek("renameType").text == "OBJECT_ROLE" {
			n.accept()
			return &ast.Access{Tag: "ALTER ROLE", Action: &ast.RenameRole{Name: ast.RoleName(n.str("subname")), NewName: ast.RoleName(n.str("newname"))}}
		}
	}
	return nil
}

func roleName(n *node) ast.RoleName {
	switch n.str("roletype") {
	case "ROLESPEC_PUBLIC":
		return ast.Public
	case "ROLESPEC_SESSION_USER":
		return ast.SessionUser
	case "ROLESPEC_CURRENT_USER", "ROLESPEC_CURRENT_ROLE":
		return ast.CurrentUser
	}
	return ast.RoleName(n.str("rolename"))
}

func (l *lowerer) createRole(n *node) *ast.DefineRole {
	d := l.defineRole(ast.RoleName(n.str("role")), n.get("options"))
	if _, written := d.Flags["LOGIN"]; n.str("stmt_type") == "ROLESTMT_USER" && !written {
		d.Flags["LOGIN"] = true
	}
	d.Create = true
	return d
}

func (l *lowerer) alterRole(n *node) *ast.Access {
	d := l.defineRole(roleName(n.get("role")), n.get("options"))
	if removes := n.integer("action") < 0; len(d.Memberships) > 0 { // ALTER GROUP, which has no other options
		d.Memberships[0].Revoke = removes
	}
	return &ast.Access{Tag: "ALTER ROLE", Action: d}
}

// flagWords has the key word of each attribute that the grammar calls something else.
var flagWords = map[string]string{"canlogin": "login", "isreplication": "replication"}

func (l *lowerer) defineRole(role ast.RoleName, options *node) *ast.DefineRole {
	d, seen := &ast.DefineRole{Name: role, Flags: map[string]bool{}}, map[string]bool{}
	for option := range options.items() {
		word, arg := option.str("defname"), option.get("arg")
		if seen[word] {
			l.fail(option, pgerrcode.SyntaxError, "conflicting or redundant options")
		}
		switch seen[word] = true; word {
		case "password":
			if d.NoPassword = arg == nil; arg != nil {
				d.Password = new(name(arg))
			}
		case "connectionlimit":
			d.ConnectionLimit = new(arg.integer("ival"))
		case "validUntil":
			d.ValidUntil = new(name(arg))
		case "addroleto":
			d.Memberships = append(d.Memberships, &ast.GrantRole{Roles: each(arg.get("items"), roleName), Members: []ast.RoleName{role}})
		case "rolemembers", "adminmembers":
			grant := &ast.GrantRole{Roles: []ast.RoleName{role}, Members: each(arg.get("items"), roleName)}
			if word == "adminmembers" {
				grant.Options = map[string]bool{"admin": true}
			}
			d.Memberships = append(d.Memberships, grant)
		case "sysid":
			l.refuse(option, "SYSID")
		default:
			d.Flags[strings.ToUpper(cmp.Or(flagWords[word], word))] = arg.str("boolval") == "true"
		}
	}
	return d
}

func (l *lowerer) setForRole(n *node) *ast.SetForRole {
	if n.peek("role") == nil || n.peek("database") != nil {
		l.refuse(nil, "ALTER ROLE ALL or IN DATABASE")
	}
	return &ast.SetForRole{Name: roleName(n.get("role")), Set: l.set(n.get("setstmt"))}
}

func (l *lowerer) grantRole(n *node) *ast.GrantRole {
	n.get("behavior") // no membership depends on another
	grant := &ast.GrantRole{Revoke: !n.flag("is_grant"), Members: each(n.get("grantee_roles"), roleName), Options: map[string]bool{}}
	grant.Roles = each(n.get("granted_roles"), func(role *node) ast.RoleName { return ast.RoleName(role.str("priv_name")) })
	for option := range n.get("opt").items() {
		word := option.str("defname")
		if word != "admin" && word != "inherit" && word != "set" {
			l.fail(option, pgerrcode.SyntaxError, "unrecognized role option %q", word)
		}
		grant.Options[word] = option.get("arg").str("boolval") == "true"
	}
	return grant
}
