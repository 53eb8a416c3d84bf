package postgres

import (
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// fromList joins the items of a FROM list, or returns nil if there are none.
func (l *lowerer) fromList(list *node) (from ast.FromItem) {
	if list.count() > lexer.MaxDepth {
		l.report(lexer.ErrTooDeep.At(l.within(list)))
	}
	for n := range list.items() {
		if item := l.fromItem(n); from == nil {
			from = item
		} else {
			from = &ast.Join{Kind: ast.InnerJoin, Left: from, Right: item}
		}
	}
	return from
}

var joinKinds = map[string]ast.JoinKind{
	"JOIN_INNER": ast.InnerJoin, "JOIN_LEFT": ast.LeftJoin, "JOIN_RIGHT": ast.RightJoin, "JOIN_FULL": ast.FullJoin,
}

func (l *lowerer) fromItem(n *node) ast.FromItem {
	written := n.get("alias")
	alias := ast.Alias{Name: written.str("aliasname"), Columns: each(written.get("colnames"), name)}
	switch n.kind {
	case "RangeVar":
		return l.source.Relation(&ast.TableRef{Name: l.relation(n), Alias: alias})
	case "RangeSubselect":
		return &ast.Subquery{Query: l.query(n.get("subquery")), Alias: alias, Lateral: n.flag("lateral")}
	case "RangeFunction":
		return l.tableFunction(n, alias)
	case "JoinExpr":
		return l.source.Join(&ast.Join{
			Kind:    joinKinds[n.str("jointype")],
			Left:    l.fromItem(n.get("larg")),
			Right:   l.fromItem(n.get("rarg")),
			On:      l.expr(n.get("quals")),
			Using:   each(n.get("usingClause"), l.ident),
			Natural: n.flag("isNatural"),
			Alias:   alias,
		})
	}
	l.refuseKind(n)
	return nil
}

func (l *lowerer) tableFunction(n *node, alias ast.Alias) *ast.TableFunction {
	n.get("lateral") // a function always is
	n.get("is_rowsfrom")
	calls := each(n.get("functions"), l.fromCall)
	item := &ast.TableFunction{Call: calls[0], Alias: alias, Ordinality: n.flag("ordinality")}
	item.Others = append(item.Others, calls[1:]...)
	for column := range n.get("coldeflist").items() {
		item.Alias.Columns, item.Types = append(item.Alias.Columns, column.str("colname")), append(item.Types, l.typeName(column.get("typeName")))
	}
	return item
}

// fromCall lowers a pair of a call and the column definitions that ROWS FROM may give it.
func (l *lowerer) fromCall(pair *node) *ast.Call {
	function := pair.get("items").first()
	if definitions := function.next.mark(); definitions.is("List") {
		l.refuse(function, "a column definition list inside ROWS FROM")
	}
	call, ok := l.expr(function).(*ast.Call)
	if !ok {
		l.refuse(function, "this expression in FROM")
	}
	return call
}
