package postgres

import "github.com/streamsql/streamsql/parser/ast"

func grantTag(n *node) string {
	if n.flag("is_grant") {
		return "GRANT"
	}
	return "REVOKE"
}

func cascades(n *node) bool { return n.str("behavior") == "DROP_CASCADE" }

var grantedKinds = map[string]ast.ObjectKind{
	"OBJECT_TABLE": ast.Table, "OBJECT_FUNCTION": ast.Function, "OBJECT_ROUTINE": ast.Function,
	"OBJECT_SCHEMA": ast.Schema, "OBJECT_DATABASE": ast.Database, "OBJECT_SEQUENCE": ast.Counter,
}

func (l *lowerer) grant(n *node) *ast.Grant {
	grant := &ast.Grant{Revoke: !n.flag("is_grant"), Grantees: each(n.get("grantees"), roleName), GrantOption: n.flag("grant_option"), Cascade: cascades(n)}
	for privilege := range n.get("privileges").items() {
		if privilege.peek("cols") != nil {
			l.refuse(nil, "a privilege on columns")
		}
		grant.Privileges = append(grant.Privileges, privilege.str("priv_name"))
	}
	if grant.Kind = grantedKinds[n.str("objtype")]; grant.Kind == "" {
		l.refuse(nil, "%s on this kind of object", grantTag(n))
	}
	if n.str("targtype") == "ACL_TARGET_ALL_IN_SCHEMA" {
		grant.InSchemas = each(n.get("objects"), name)
		return grant
	}
	for object := range n.get("objects").items() {
		l.addObject(&grant.Objects, object)
	}
	return grant
}

func (l *lowerer) addObject(objects *ast.Objects, n *node) {
	var named ast.Name
	switch objects.Kind {
	case ast.Schema, ast.Database:
		named.Name = name(n)
	case ast.Function:
		named.Schema, named.Name = l.qualified(n, n.get("objname"))
		objects.Params = append(objects.Params, l.signature(n))
	default:
		named = l.relation(n)
	}
	objects.Names = append(objects.Names, named)
}

func (l *lowerer) defaultGrant(n *node) *ast.DefaultGrant {
	d := &ast.DefaultGrant{Grant: *l.grant(n.get("action"))}
	for option := range n.get("options").items() {
		if items := option.get("arg").get("items"); option.str("defname") == "schemas" {
			d.InSchemas = append(d.InSchemas, each(items, name)...)
		} else {
			d.Creators = append(d.Creators, each(items, roleName)...)
		}
	}
	return d
}

func (l *lowerer) alterOwner(n *node) *ast.Access {
	set := &ast.SetOwner{Objects: ast.Objects{Kind: grantedKinds[n.str("objectType")]}, Owner: roleName(n.get("newowner"))}
	if set.Kind == "" {
		l.refuseStatement()
	}
	l.addObject(&set.Objects, n.get("object"))
	return &ast.Access{Tag: "ALTER " + string(set.Kind), Action: set}
}

// alterTableOwner returns nil unless OWNER TO is the statement's one action.
func (l *lowerer) alterTableOwner(n *node) *ast.Access {
	command := n.peek("cmds").child
	if command.next != nil || command.peek("subtype").text != "AT_ChangeOwner" {
		return nil
	}
	set := &ast.SetOwner{Objects: ast.Objects{Kind: l.objectKind(n.str("objtype"))}, IfExists: n.flag("missing_ok"), Owner: roleName(command.get("newowner"))}
	n.get("cmds").accept()
	l.addObject(&set.Objects, n.get("relation"))
	return &ast.Access{Tag: "ALTER " + string(set.Kind), Action: set}
}
