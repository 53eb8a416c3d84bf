package postgres

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) comment(n *node) *ast.Comment {
	objectType, object := n.str("objtype"), n.get("object")
	c := &ast.Comment{Kind: objectKinds[objectType], Text: n.str("comment")}
	switch {
	case c.Kind == ast.Schema:
		c.Name.Name = name(object)
	case c.Kind == ast.Function:
		c.Name.Schema, c.Name.Name = l.qualified(object, object.get("objname"))
		c.Params = l.signature(object)
	case c.Kind != "":
		c.Name.Schema, c.Name.Name = l.qualified(object, object.get("items"))
	case objectType == "OBJECT_COLUMN":
		c.Name, c.Column = l.relationPart(object)
	case objectType == "OBJECT_TABCONSTRAINT":
		c.Name, c.Constraint = l.relationPart(object)
	default:
		l.refuse(nil, "COMMENT ON this kind of object")
	}
	return c
}

// relationPart splits [schema.]relation.part.
func (l *lowerer) relationPart(object *node) (relation ast.Name, part string) {
	switch names := each(object.get("items"), name); len(names) {
	case 1:
		l.fail(nil, pgerrcode.SyntaxError, "column name must be qualified")
	case 2:
		return ast.Name{Name: names[0]}, names[1]
	case 3:
		return ast.Name{Schema: names[0], Name: names[1]}, names[2]
	}
	l.refuse(nil, "a cross-database reference")
	return relation, ""
}
