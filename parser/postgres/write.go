package postgres

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) write(n *node) ast.Write {
	table := n.get("relation")
	return ast.Write{
		With:      l.with(n.get("withClause")),
		Table:     l.relation(table),
		Alias:     table.get("alias").str("aliasname"),
		Returning: each(n.get("returningList"), l.target),
	}
}

func (l *lowerer) insert(n *node) *ast.Insert {
	insert := &ast.Insert{Write: l.write(n), Columns: each(n.get("cols"), l.targetColumn)}
	switch n.str("override") {
	case "OVERRIDING_SYSTEM_VALUE":
		insert.Overriding = true
	case "OVERRIDING_USER_VALUE":
		l.refuse(nil, "OVERRIDING USER VALUE")
	}
	if query := n.get("selectStmt"); query != nil {
		insert.Query = l.queryOf(query, l.valueOrDefault)
	}
	if clause := n.get("onConflictClause"); clause != nil {
		insert.OnConflict = l.onConflict(clause)
	}
	return insert
}

func (l *lowerer) targetColumn(n *node) ast.Ident {
	return ast.Ident{At: l.at(n), Name: n.str("name")}
}

func (l *lowerer) valueOrDefault(n *node) ast.Expr {
	if n.is("SetToDefault") {
		return &ast.Default{At: l.at(n)}
	}
	return l.expr(n)
}

func (l *lowerer) onConflict(n *node) *ast.OnConflict {
	target := n.get("infer")
	if n.str("action") == "ONCONFLICT_UPDATE" && target == nil {
		l.fail(n, pgerrcode.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name")
	}
	return &ast.OnConflict{
		At:         l.at(n),
		Columns:    each(target.get("indexElems"), func(n *node) ast.Ident { return l.conflictColumn(target, n) }),
		Constraint: target.str("conname"),
		Set:        each(n.get("targetList"), l.assignment),
		Where:      l.expr(n.get("whereClause")),
	}
}

func (l *lowerer) conflictColumn(target, n *node) ast.Ident {
	if n.str("ordering") != "SORTBY_DEFAULT" || n.str("nulls_ordering") != "SORTBY_NULLS_DEFAULT" {
		l.fail(target, pgerrcode.InvalidColumnReference, "a sort order is not allowed in ON CONFLICT clause")
	}
	return ast.Ident{At: l.at(target), Name: n.str("name")}
}

func (l *lowerer) update(n *node) *ast.Update {
	return &ast.Update{
		Write: l.write(n),
		Set:   each(n.get("targetList"), l.assignment),
		From:  l.fromList(n.get("fromClause")),
		Where: l.expr(n.get("whereClause")),
	}
}

func (l *lowerer) assignment(n *node) ast.Assignment {
	value := n.get("val")
	if value.is("MultiAssignRef") {
		value = l.assignedField(value)
	}
	return ast.Assignment{Column: l.targetColumn(n), Value: l.valueOrDefault(value)}
}

// assignedField picks one column's value in SET (a, b) = (1, 2). Each column has its own copy of the row.
func (l *lowerer) assignedField(n *node) (picked *node) {
	row := n.get("source")
	fields := row.get("args")
	switch {
	case !row.is("RowExpr"):
		l.refuse(row, "assigning anything but a list of values to a list of columns")
	case fields.count() != n.integer("ncolumns"):
		l.fail(row, pgerrcode.SyntaxError, "number of columns does not match number of values")
	}
	remaining := n.integer("colno")
	for field := range fields.items() {
		if remaining--; remaining == 0 {
			picked = field
		} else {
			field.accept()
		}
	}
	return picked
}

func (l *lowerer) copyFrom(n *node) *ast.CopyFrom {
	if n.flag("filename") {
		l.refuse(nil, "COPY from a file or program on the server")
	}
	return &ast.CopyFrom{
		Table:   l.relation(n.get("relation")),
		Columns: each(n.get("attlist"), l.ident),
		Options: each(n.get("options"), l.option),
	}
}
