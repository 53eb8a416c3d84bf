package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

// Package streaming has lifted IF NOT EXISTS, options and WITH DATA out of the statements that create
// relations, and fills them in afterwards.

func (l *lowerer) createTable(n *node) *ast.CreateRelation {
	create := &ast.CreateRelation{Kind: ast.Table, Name: l.relation(n.get("relation")), OnCommit: onCommit(n.str("oncommit"))}
	for element := range n.get("tableElts").items() {
		switch element.kind {
		case "ColumnDef":
			create.Columns = append(create.Columns, l.column(element, create.Name, &create.Constraints))
		case "Constraint":
			l.constraint(element, nil, &create.Constraints)
		default:
			l.refuseKind(element)
		}
	}
	return create
}

func (l *lowerer) createView(n *node) *ast.CreateQuery {
	if l.source.Has(1, "recursive") || l.source.Has(1, "or", "replace", "recursive") {
		l.refuse(nil, "CREATE RECURSIVE VIEW")
	}
	return &ast.CreateQuery{
		Kind:      ast.View,
		Name:      l.relation(n.get("view")),
		OrReplace: n.flag("replace"),
		Columns:   each(n.get("aliases"), name),
		Query:     l.query(n.get("query")),
	}
}

func (l *lowerer) createTableAs(n *node) *ast.CreateQuery {
	n.get("objtype") // materialized views arrive as views
	into, query := n.get("into"), n.get("query")
	if !query.is("SelectStmt") {
		l.refuse(nil, "CREATE TABLE AS EXECUTE")
		return nil
	}
	return l.tableOf(into, query)
}

// tableOf lowers CREATE TABLE AS, or SELECT INTO.
func (l *lowerer) tableOf(into, query *node) *ast.CreateQuery {
	return &ast.CreateQuery{
		Kind:     ast.Table,
		OnCommit: onCommit(into.str("onCommit")),
		Name:     l.relation(into.get("rel")),
		Columns:  each(into.get("colNames"), name),
		Query:    l.query(query),
	}
}

func onCommit(action string) ast.OnCommit {
	return ast.OnCommit(strings.TrimPrefix(strings.TrimPrefix(action, "ONCOMMIT_"), "NOOP"))
}

func (l *lowerer) createIndex(n *node) *ast.CreateIndex {
	if method := n.str("accessMethod"); method != "btree" {
		l.refuse(nil, "an index USING %s", method)
	}
	return &ast.CreateIndex{
		Name:        ast.Ident{Name: n.str("idxname")},
		Table:       l.relation(n.get("relation")),
		Columns:     each(n.get("indexParams"), indexColumn),
		Unique:      n.flag("unique"),
		IfNotExists: n.flag("if_not_exists"),
	}
}

func indexColumn(n *node) ast.IndexColumn {
	column := ast.IndexColumn{Ident: ast.Ident{Name: n.str("name")}}
	column.Descending, column.NullsFirst = direction(n.str("ordering"), n.str("nulls_ordering"))
	return column
}

var objectKinds = map[string]ast.ObjectKind{
	"OBJECT_TABLE": ast.Table, "OBJECT_VIEW": ast.View, "OBJECT_INDEX": ast.Index,
	"OBJECT_SCHEMA": ast.Schema, "OBJECT_FUNCTION": ast.Function,
}

func (l *lowerer) objectKind(objectType string) ast.ObjectKind {
	kind, ok := objectKinds[objectType]
	if !ok {
		l.refuseStatement()
	}
	return kind
}

func (l *lowerer) alterTable(n *node) *ast.Alter {
	alter := &ast.Alter{Kind: l.objectKind(n.str("objtype")), Name: l.relation(n.get("relation")), IfExists: n.flag("missing_ok")}
	for command := range n.get("cmds").items() {
		command.get("behavior") // only DROP has one
		switch action := command.str("subtype"); action {
		case "AT_AddColumn":
			add := ast.AddColumn{IfNotExists: command.flag("missing_ok")}
			add.Column = l.column(command.get("def"), alter.Name, &add.Constraints)
			alter.Add = append(alter.Add, add)
		case "AT_SetRelOptions":
			alter.Set = append(alter.Set, each(command.get("def").get("items"), l.option)...)
		case "AT_AddConstraint":
			var added ast.Constraints
			if l.constraint(command.get("def"), nil, &added); len(added.Checks) > 0 {
				l.refuse(command, "ALTER ... ADD CHECK")
			}
			alter.AddKeys = append(alter.AddKeys, added.Keys...)
		default:
			l.refuse(command, "ALTER ... %s", words(strings.TrimSuffix(strings.TrimPrefix(action, "AT_"), "RelOptions")))
		}
	}
	return alter
}

func (l *lowerer) rename(n *node) *ast.Alter {
	n.get("behavior") // only DROP has one
	alter := &ast.Alter{IfExists: n.flag("missing_ok"), NewName: &ast.Ident{Name: n.str("newname")}}
	renamed, owner := n.str("renameType"), n.str("relationType")
	switch renamed {
	case "OBJECT_COLUMN":
		alter.Kind, alter.Column = l.objectKind(owner), &ast.Ident{Name: n.str("subname")}
	case "OBJECT_TABLE", "OBJECT_VIEW", "OBJECT_INDEX":
		alter.Kind = l.objectKind(renamed)
	case "OBJECT_TABCONSTRAINT":
		l.refuse(nil, "RENAME CONSTRAINT")
	default:
		l.refuseStatement()
	}
	alter.Name = l.relation(n.get("relation"))
	return alter
}

func (l *lowerer) drop(n *node) *ast.Drop {
	drop := &ast.Drop{Kind: l.objectKind(n.str("removeType")), IfExists: n.flag("missing_ok"), Cascade: n.str("behavior") == "DROP_CASCADE"}
	for object := range n.get("objects").items() {
		var dropped ast.Name
		switch drop.Kind {
		case ast.Schema:
			dropped.Name = name(object)
		case ast.Function:
			dropped.Schema, dropped.Name = l.qualified(object, object.get("objname"))
			drop.Params = append(drop.Params, l.signature(object))
		default:
			dropped.Schema, dropped.Name = l.qualified(object, object.get("items"))
		}
		drop.Names = append(drop.Names, dropped)
	}
	return drop
}

// signature returns the types in DROP FUNCTION f(...), or nil if there are no parentheses.
func (l *lowerer) signature(n *node) []ast.TypeName {
	if n.flag("args_unspecified") {
		return nil
	}
	n.get("objfuncargs").accept() // the same types again, with names
	return append([]ast.TypeName{}, each(n.get("objargs"), l.typeName)...)
}
