// Package access carries out the statements on roles, memberships, grants and owners.
//
// All of those are parts of catalog objects, so they commit and roll back as any definition does.
// Package permit enforces them.
package access

import (
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/parser/ast"
)

type editor struct{ *define.Editor }

// Change carries out a statement.
func Change(definitions *define.Editor, statement *ast.Access) error {
	e := editor{definitions}
	switch action := statement.Action.(type) {
	case *ast.DefineRole:
		return e.defineRole(action)
	case *ast.RenameRole:
		return e.renameRole(action)
	case *ast.SetForRole:
		return e.setForRole(action)
	case *ast.DropRole:
		return e.dropRoles(action)
	case *ast.GrantRole:
		return e.grantRoles(action)
	case *ast.Grant:
		return e.grant(action)
	case *ast.DefaultGrant:
		return e.grantByDefault(action)
	case *ast.SetOwner:
		return e.setOwner(action)
	}
	return e.disown(statement.Action.(*ast.Disown))
}
