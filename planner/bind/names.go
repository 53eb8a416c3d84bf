package bind

import (
	"github.com/streamsql/streamsql/parser/ast"
)

// columnName returns what PostgreSQL calls a select-list item that has no alias. The item must have been bound.
func (b *block) columnName(e ast.Expr) string {
	name, _ := b.nameOf(e)
	return name
}

// nameOf also says whether the name is strong: one that an enclosing cast or CASE keeps.
func (b *block) nameOf(e ast.Expr) (name string, strong bool) {
	switch e := e.(type) {
	case *ast.ColumnRef:
		return e.Name, true
	case *ast.Call:
		if !e.Operator {
			return e.Name, true
		}
	case *ast.Field:
		return e.Name, true
	case *ast.Star:
		return e.Table, true
	case *ast.Row:
		return "row", true
	case *ast.Array:
		return "array", true
	case *ast.Subscript:
		return b.nameOf(e.Arg)
	case *ast.Cast:
		return b.strongNameOr(e.Arg, e.Type.Name)
	case *ast.Case:
		return b.strongNameOr(e.Else, "case")
	case *ast.SubLink:
		for _, d := range b.deferred {
			if d.subquery != nil && d.subquery.link == e && d.subquery.name != "" {
				return d.subquery.name, true
			}
		}
	}
	return "?column?", false
}

func (b *block) strongNameOr(e ast.Expr, weak string) (string, bool) {
	if name, strong := b.nameOf(e); strong {
		return name, true
	}
	return weak, false
}
