package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// A fromItem is its SQL and its qualified columns.
type fromItem struct {
	sql     string
	columns []column
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) aliased(sql string, columns []column, listed bool) fromItem {
	alias := g.newName("x")
	item := fromItem{sql: sql + " " + alias}
	if listed {
		item.sql += " (" + list(sqlOf(columns)) + ")"
	}
	for _, c := range columns {
		item.columns = append(item.columns, column{alias + "." + c.sql, c.kind})
	}
	return item
}

func (g *generator) fromWhere(outer []column) (string, scope) {
	from := g.joined(outer)
	if g.percent(12) && g.spend(3) {
		next := g.item(outer, from.columns)
		from = fromItem{from.sql + ", " + next.sql, slices.Concat(from.columns, next.columns)}
	}
	s := scope{from.columns, outer}
	if g.percent(45) || len(outer) > 0 && g.percent(60) {
		return " FROM " + from.sql + " WHERE " + g.condition(s), s
	}
	return " FROM " + from.sql, s
}

func (g *generator) joined(outer []column) fromItem {
	left := g.item(outer, nil)
	for g.percent(35) && g.spend(3) {
		kind := g.oneOf("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN")
		var right fromItem
		switch {
		case g.percent(12):
			if right = g.joined(outer); len(aliasesOf(right)) > 1 {
				right.sql = "(" + right.sql + ")"
			}
		case kind == "RIGHT JOIN" || kind == "FULL JOIN":
			right = g.item(outer, nil)
		default:
			right = g.item(outer, left.columns)
		}
		left = g.join(kind, left, right, outer)
	}
	return left
}

func aliasesOf(item fromItem) []string {
	return slices.Compact(each(item.columns, func(c column) string { return c.sql[:strings.Index(c.sql, ".")] }))
}

func (g *generator) join(kind string, left, right fromItem, outer []column) fromItem {
	both := fromItem{left.sql + " " + kind + " " + right.sql, slices.Concat(left.columns, right.columns)}
	if kind == "CROSS JOIN" {
		return both
	}
	if len(aliasesOf(both)) == 2 && g.percent(25) {
		return g.using(kind, left, right)
	}
	var conditions []string
	key := pick(g.chooser, left.columns)
	if partners := ofKind(right.columns, key.kind); len(partners) > 0 && (kind == "FULL JOIN" || g.percent(75)) {
		conditions = append(conditions, key.sql+" = "+pick(g.chooser, partners).sql)
	}
	switch {
	case kind == "FULL JOIN" && len(conditions) == 0:
		conditions = []string{g.oneOf("true", "false")}
	case kind == "FULL JOIN" && g.percent(30): // where a subquery is refused
		conditions = append(conditions, g.leaf(scope{both.columns, outer}, vector.Int4)+" < "+g.leaf(scope{both.columns, outer}, vector.Int4))
	case kind != "FULL JOIN" && (len(conditions) == 0 || g.percent(35)):
		conditions = append(conditions, "("+g.condition(scope{both.columns, outer})+")")
	}
	both.sql += " ON " + strings.Join(conditions, " AND ")
	return both
}

func (g *generator) using(kind string, left, right fromItem) fromItem {
	name := func(c column) string { return c.sql[strings.Index(c.sql, ".")+1:] }
	merged := slices.DeleteFunc(slices.Clone(left.columns), func(c column) bool { return !slices.Contains(each(right.columns, name), name(c)) })
	sql := left.sql + " NATURAL " + kind + " " + right.sql
	if len(merged) > 0 && g.percent(70) {
		merged = some(g.chooser, merged, 2)
		sql = left.sql + " " + kind + " " + right.sql + " USING (" + list(each(merged, name)) + ")"
	}
	rest := slices.DeleteFunc(slices.Concat(left.columns, right.columns), func(c column) bool { return slices.Contains(each(merged, name), name(c)) })
	var kinds []vector.Kind
	for _, c := range slices.Concat(merged, rest) {
		kinds = append(kinds, c.kind)
	}
	return g.aliased("("+sql+")", named(kinds), true)
}

// item returns what is not a join. It may read the columns before it, as LATERAL.
func (g *generator) item(outer, before []column) fromItem {
	lateral := ""
	if len(before) > 0 && g.percent(60) {
		lateral, outer = "LATERAL ", slices.Concat(outer, before)
	}
	switch s, kinds := (scope{outer: outer}), g.someKinds(3); {
	case len(g.ctes) > 0 && g.percent(50):
		cte := pick(g.chooser, g.ctes)
		return g.aliased(cte.name, cte.columns, false)
	case g.percent(30) && g.spend(3):
		return g.aliased(lateral+"("+g.query(outer, kinds)+")", named(kinds), true)
	case g.percent(6):
		return g.aliased(lateral+"("+g.values(s, kinds)+")", named(kinds), true)
	case g.percent(5):
		series := g.fill("generate_series({int4} % 3, {int4} % 5"+g.oneOf(")", ", 2)", ", -1)"), s, vector.Int4)
		return g.aliased(series, named([]vector.Kind{vector.Int4}), true)
	case g.percent(4):
		return g.aliased(g.fill("unnest({_int4}, {_text}) WITH ORDINALITY", s, vector.Int4), named([]vector.Kind{vector.Int4, vector.Text, vector.Int8}), true)
	}
	t := pick(g.chooser, g.tables)
	return g.aliased(t.name, t.columns, false)
}

func (g *generator) values(s scope, kinds []vector.Kind) string {
	rows := make([]string, 1+g.IntN(3))
	for i := range rows {
		rows[i] = "(" + list(each(kinds, func(k vector.Kind) string { return g.expr(s, k) })) + ")"
	}
	return "VALUES " + list(rows)
}
