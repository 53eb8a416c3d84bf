package mysql

import (
	"cmp"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
)

func (l *lowerer) query(n tidb.Node) *ast.Query {
	defer l.descend(1, ast.At{Pos: l.source.Pos()})()
	switch n := n.(type) {
	case *tidb.SubqueryExpr:
		return l.query(n.Query)
	case *tidb.SelectStmt:
		return l.selectQuery(n)
	case *tidb.SetOprStmt:
		return l.enclose(l.query(n.SelectList), n.With, n.OrderBy, n.Limit)
	case *tidb.SetOprSelectList:
		if only, ok := n.Selects[0].(*tidb.SelectStmt); ok && len(n.Selects) == 1 && only.With == n.With {
			return l.enclose(l.query(only), nil, n.OrderBy, n.Limit) // TiDB has put its WITH in both
		}
		return l.enclose(l.setOperations(n.Selects), n.With, n.OrderBy, n.Limit)
	}
	panic(l.errStatement())
}

// enclose adds clauses to a query, around any of its own that they would displace.
func (l *lowerer) enclose(q *ast.Query, with *tidb.WithClause, order *tidb.OrderByClause, limit *tidb.Limit) *ast.Query {
	if with != nil && q.With.CTEs != nil || (order != nil || limit != nil) && q.Limit != nil {
		all := []ast.Target{{Expr: &ast.Star{At: q.At}}}
		q = &ast.Query{At: q.At, Body: &ast.Select{Targets: all, From: &ast.Subquery{Query: q}}}
	}
	if with != nil {
		q.With = l.with(with)
	}
	if order != nil {
		q.OrderBy = l.orderBy(order)
	}
	if limit != nil {
		q.Limit, q.Offset = l.expr(limit.Count), l.expr(limit.Offset)
	}
	return q
}

var setOperations = map[tidb.SetOprType]ast.SetOperation{
	tidb.Union: {Op: "UNION"}, tidb.UnionAll: {Op: "UNION", All: true},
	tidb.Except: {Op: "EXCEPT"}, tidb.ExceptAll: {Op: "EXCEPT", All: true},
	tidb.Intersect: {Op: "INTERSECT"}, tidb.IntersectAll: {Op: "INTERSECT", All: true},
}

// setOperations makes a tree of TiDB's flat list, in which INTERSECT binds first.
func (l *lowerer) setOperations(operands []tidb.Node) *ast.Query {
	root := l.query(operands[0])
	last := &root // the operand of the latest UNION or EXCEPT
	for _, n := range operands[1:] {
		var operation ast.SetOperation
		switch n := n.(type) {
		case *tidb.SelectStmt:
			operation = setOperations[*n.AfterSetOperator]
		case *tidb.SetOprSelectList:
			operation = setOperations[*n.AfterSetOperator]
		}
		left := last
		if operation.Op != "INTERSECT" {
			left, last = &root, &operation.Right
		}
		operation.Left, operation.Right = *left, l.query(n)
		*left = &ast.Query{At: operation.Left.At, Body: &operation}
	}
	return root
}

func (l *lowerer) selectQuery(n *tidb.SelectStmt) *ast.Query {
	l.refuseIf(n.SelectIntoOpt != nil, "INTO")
	l.refuseIf(n.LockInfo != nil && n.LockInfo.LockType != tidb.SelectLockNone, "FOR UPDATE or FOR SHARE")
	l.refuseIf(n.SelectStmtOpts != nil && n.CalcFoundRows, "SQL_CALC_FOUND_ROWS")
	defer func(windows map[string]*tidb.WindowSpec, upserted string) { l.windows, l.upserted = windows, upserted }(l.windows, l.upserted)
	l.windows, l.upserted = namedWindows(n.WindowSpecs), ""
	q := &ast.Query{}
	if n.Kind == tidb.SelectStmtKindValues {
		q.Body = &ast.Values{Rows: each(n.Lists, func(row *tidb.RowExpr) []ast.Expr { return l.valuesRow(row.Values) })}
	} else {
		body := l.selectBody(n)
		q.Pos, q.Body = body.Targets[0].Expr.Position(), body
	}
	return l.enclose(q, n.With, n.OrderBy, n.Limit)
}

func (l *lowerer) selectBody(n *tidb.SelectStmt) *ast.Select {
	s := &ast.Select{Distinct: n.Distinct, Targets: each(n.Fields.Fields, l.target), Where: l.expr(n.Where)}
	if n.From != nil {
		s.From = l.fromItem(n.From.TableRefs)
	}
	if n.GroupBy != nil {
		if s.GroupBy = each(n.GroupBy.Items, l.key); n.GroupBy.Rollup {
			s.GroupBy = []ast.Expr{&ast.GroupingSet{At: start(s.GroupBy[0]), Kind: "rollup", Members: s.GroupBy}}
		}
	}
	if n.Having != nil {
		s.Having = l.expr(n.Having.Expr)
	}
	return s
}

func (l *lowerer) target(n *tidb.SelectField) ast.Target {
	if n.WildCard != nil {
		return ast.Target{Expr: &ast.Star{At: l.atOffset(n.Offset), Table: fold(n.WildCard.Table)}}
	}
	target := ast.Target{Expr: l.expr(n.Expr), Alias: fold(n.AsName)}
	switch n.Expr.(type) {
	case *tidb.FuncCallExpr, *tidb.AggregateFuncExpr: // named as written, not for what it is lowered to
		if i := l.source.IndexAt(l.at(n.Expr).Pos); l.source.Has(i+1, "(") {
			target.Alias = cmp.Or(target.Alias, l.source.At(i).Name())
		}
	}
	return target
}

func (l *lowerer) key(n *tidb.ByItem) ast.Expr {
	l.refuseIf(n.Desc, "DESC in GROUP BY or PARTITION BY")
	return l.expr(n.Expr)
}

func (l *lowerer) orderBy(n *tidb.OrderByClause) []ast.Order {
	if n == nil {
		return nil
	}
	return each(n.Items, func(item *tidb.ByItem) ast.Order {
		return ast.Order{Expr: l.expr(item.Expr), Descending: item.Desc, NullsFirst: !item.Desc}
	})
}

func (l *lowerer) with(n *tidb.WithClause) ast.With {
	if n == nil {
		return ast.With{}
	}
	return ast.With{Recursive: n.IsRecursive, CTEs: each(n.CTEs, func(cte *tidb.CommonTableExpression) ast.CTE {
		return ast.CTE{Name: l.ident(cte.Name), Columns: each(cte.ColNameList, fold), Query: l.query(cte.Query)}
	})}
}

var joinKinds = map[tidb.JoinType]ast.JoinKind{tidb.LeftJoin: ast.LeftJoin, tidb.RightJoin: ast.RightJoin}

func (l *lowerer) fromItem(n tidb.ResultSetNode) ast.FromItem {
	if source, ok := n.(*tidb.TableSource); ok {
		return l.tableSource(source)
	}
	defer l.descend(1, ast.At{Pos: l.source.Pos()})()
	pair := n.(*tidb.Join)
	if pair.Right == nil {
		return l.fromItem(pair.Left)
	}
	join := &ast.Join{
		Kind: cmp.Or(joinKinds[pair.Tp], ast.InnerJoin), Left: l.fromItem(pair.Left), Right: l.fromItem(pair.Right),
		Using: each(pair.Using, l.columnName), Natural: pair.NaturalJoin,
	}
	if pair.On != nil {
		join.On = l.expr(pair.On.Expr)
	}
	return l.source.Join(join)
}

func (l *lowerer) tableSource(n *tidb.TableSource) ast.FromItem {
	alias := ast.Alias{Name: fold(n.AsName)}
	table, ok := n.Source.(*tidb.TableName)
	if !ok {
		return &ast.Subquery{Query: l.query(n.Source), Alias: alias}
	}
	ref := &ast.TableRef{Name: l.relation(table), Alias: alias}
	if pos, ok := l.standIns[table.Name.O]; ok {
		ref.Name.Pos = pos
		return l.source.Relation(ref)
	}
	return ref
}
