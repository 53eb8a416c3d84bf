package postgres

import (
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
)

// query lowers a SelectStmt.
func (l *lowerer) query(n *node) *ast.Query { return l.queryOf(n, l.expr) }

// queryOf lowers a SelectStmt in which value lowers the entries of VALUES.
func (l *lowerer) queryOf(n *node, value func(*node) ast.Expr) *ast.Query {
	outer := l.windows
	l.windows = nil
	q := &ast.Query{With: l.with(n.get("withClause"))}
	switch op, rows := n.str("op"), n.get("valuesLists"); {
	case op != "SETOP_NONE":
		left, right := l.query(n.get("larg")), l.query(n.get("rarg"))
		q.At, q.Body = left.At, &ast.SetOperation{Op: strings.TrimPrefix(op, "SETOP_"), Left: left, Right: right, All: n.flag("all")}
	case rows != nil:
		values := &ast.Values{Rows: each(rows, func(row *node) []ast.Expr { return each(row.get("items"), value) })}
		q.Pos, q.Body = values.Rows[0][0].Position(), values
	default:
		q.At, q.Body = l.at(n.get("targetList").first()), l.selectBody(n)
	}
	q.OrderBy = each(n.get("sortClause"), l.order)
	q.Limit, q.Offset = l.expr(n.get("limitCount")), l.expr(n.get("limitOffset"))
	q.WithTies = n.str("limitOption") == "LIMIT_OPTION_WITH_TIES"
	l.windows = outer
	return q
}

func (l *lowerer) selectBody(n *node) *ast.Select {
	l.defineWindows(n.get("windowClause"))
	s := &ast.Select{}
	// A plain DISTINCT is a list of one empty node.
	if distinct := n.get("distinctClause"); distinct.first().is("") {
		s.Distinct = true
	} else {
		s.DistinctOn = l.exprs(distinct)
	}
	s.Targets = each(n.get("targetList"), l.target)
	s.From = l.fromList(n.get("fromClause"))
	s.Where = l.expr(n.get("whereClause"))
	s.GroupBy = l.exprs(n.get("groupClause"))
	s.Having = l.expr(n.get("havingClause"))
	return s
}

func (l *lowerer) target(n *node) ast.Target {
	return ast.Target{Alias: n.str("name"), Expr: l.expr(n.get("val"))}
}

func (l *lowerer) order(n *node) ast.Order {
	order := ast.Order{Expr: l.expr(n.get("node"))}
	written := n.str("sortby_dir")
	if using := n.get("useOp"); using != nil {
		operator := l.builtIn(n, using)
		if written = map[string]string{"<": "SORTBY_ASC", ">": "SORTBY_DESC"}[operator]; written == "" {
			l.refuse(n, "ORDER BY USING %s", operator)
		}
	}
	order.Descending, order.NullsFirst = direction(written, n.str("sortby_nulls"))
	return order
}

func direction(order, nulls string) (descending, nullsFirst bool) {
	descending = order == "SORTBY_DESC"
	return descending, nulls == "SORTBY_NULLS_FIRST" || descending && nulls == "SORTBY_NULLS_DEFAULT"
}

func (l *lowerer) with(n *node) ast.With {
	return ast.With{Recursive: n.flag("recursive"), CTEs: each(n.get("ctes"), l.cte)}
}

func (l *lowerer) cte(n *node) ast.CTE {
	n.get("ctematerialized") // only a hint
	cte := ast.CTE{Name: ast.Ident{At: l.at(n), Name: n.str("ctename")}, Columns: each(n.get("aliascolnames"), name)}
	if query := n.get("ctequery"); query.is("SelectStmt") {
		cte.Query = l.query(query)
	} else {
		l.refuse(n, "a data-modifying statement in WITH")
	}
	return cte
}
