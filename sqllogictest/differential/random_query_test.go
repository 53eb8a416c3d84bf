package differential

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/streamsql/streamsql/vector"
)

// A generator makes one well-typed query that has just one right answer.
type generator struct {
	chooser
	tables, ctes []*table
	kinds        []vector.Kind
	budget       int // bounds the size of the query
	names        int

	mayFail bool // an expression that fails on some rows is yet to be placed
	unsure  []string
	untyped bool
}

func generate(c chooser, tables []*table, kinds []vector.Kind) query {
	g := &generator{chooser: c, tables: tables, kinds: kinds, budget: 3 + c.IntN(16), mayFail: c.percent(5)}
	wanted := g.someKinds(4)
	q := query{width: len(wanted)}
	switch {
	case g.percent(4):
		q.sql, q.width = g.recursive(wanted), 0
	case !g.mayFail && g.percent(8):
		// The outermost select list is evaluated for just the rows of the result, so here an error is certain.
		// OFFSET 0 keeps PostgreSQL from folding a constant of the subquery into it.
		kinds := append(wanted, vector.Int4)
		from := g.aliased("(SELECT * FROM ("+g.query(nil, kinds)+") inside OFFSET 0)", named(kinds), true)
		s := scope{own: from.columns}
		failing, _ := g.failing(s)
		q.sql, q.width = "SELECT "+g.oneOf(failing, "CASE WHEN "+g.comparison(s)+" THEN "+failing+" END")+" FROM "+from.sql, 1
	case g.percent(25):
		q.sql, q.ordered = g.unordered(nil, wanted)+g.orderByAll(len(wanted))+g.oneOf("", g.limit()), true
	default:
		q.sql = g.query(nil, wanted)
	}
	q.unsure, q.untyped = g.unsure, g.untyped
	return q
}

func (g *generator) spend(cost int) bool {
	if g.budget < cost {
		return false
	}
	g.budget -= cost
	return true
}

func (g *generator) someKinds(most int) []vector.Kind { return some(g.chooser, g.kinds, most) }

func (c chooser) direction() string {
	return c.oneOf("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

func (g *generator) orderBy(keys []string) string {
	return " ORDER BY " + list(each(keys, func(key string) string { return key + g.direction() }))
}

func (g *generator) positions(width int) []string {
	return each(g.Perm(width), func(i int) string { return strconv.Itoa(i + 1) })
}

func (g *generator) orderByAll(width int) string { return g.orderBy(g.positions(width)) }

func (g *generator) limit() string {
	return g.oneOf(" LIMIT 1", " LIMIT 2", " LIMIT 3", " LIMIT 5", " LIMIT 2 OFFSET 1", " OFFSET 2", g.oneOf(" LIMIT 0", " LIMIT ALL"))
}

// query returns one with columns of the given kinds, which may read the outer columns.
func (g *generator) query(outer []column, kinds []vector.Kind) string {
	switch {
	case g.percent(10) && g.spend(3):
		own := g.someKinds(3)
		cte := &table{name: g.newName("w"), columns: named(own)}
		with := fmt.Sprintf("WITH %s (%s) AS (%s) ", cte.name, list(sqlOf(cte.columns)), g.query(outer, own))
		defer func(before []*table) { g.ctes = before }(g.ctes)
		g.ctes = append(g.ctes, cte)
		return with + g.unordered(outer, kinds)
	case g.percent(12):
		return g.unordered(outer, kinds) + g.orderByAll(len(kinds)) + g.limit()
	case g.percent(3):
		return g.unordered(outer, kinds) + g.orderBy(g.positions(len(kinds))[:1]) + " FETCH FIRST 2 ROWS WITH TIES"
	case g.percent(6):
		keys := g.positions(len(kinds))
		sql, _ := g.selection("SELECT DISTINCT ON ("+list(keys[:1+g.IntN(len(keys))])+") ", outer, kinds)
		return sql + g.orderBy(keys)
	case g.percent(5):
		sql, s := g.selection("SELECT ", outer, kinds)
		return sql + g.orderBy(append([]string{g.condition(s)}, g.positions(len(kinds))...)) + g.limit()
	case g.percent(4) && g.spend(2):
		return g.numbered(outer, kinds)
	}
	return g.unordered(outer, kinds)
}

// unordered returns a query to which ORDER BY can be added.
func (g *generator) unordered(outer []column, kinds []vector.Kind) string {
	switch {
	case g.percent(12) && g.spend(3):
		operator := g.oneOf("UNION", "INTERSECT", "EXCEPT") + g.oneOf("", " ALL")
		return "(" + g.query(outer, kinds) + ") " + operator + " (" + g.query(outer, kinds) + ")"
	case g.percent(2):
		return g.values(scope{outer: outer}, kinds)
	case g.percent(2):
		return "SELECT " + list(each(kinds, func(k vector.Kind) string { return g.expr(scope{outer: outer}, k) }))
	}
	sql, _ := g.selection(g.oneOf("SELECT ", "SELECT ", "SELECT ", "SELECT ", "SELECT ", "SELECT DISTINCT "), outer, kinds)
	return sql
}

// numbered returns a top-N that is spelled with row_number.
func (g *generator) numbered(outer []column, kinds []vector.Kind) string {
	rows := g.aliased("("+g.query(outer, kinds)+")", named(kinds), true)
	return fmt.Sprintf("SELECT %s FROM (SELECT *, row_number() OVER (%s%s) AS n FROM %s) numbered WHERE n %s %d",
		list(sqlOf(named(kinds))), g.partition(scope{own: rows.columns}), g.orderBy(sqlOf(rows.columns)), rows.sql, g.operator(), g.IntN(4))
}

func (g *generator) selection(start string, outer []column, kinds []vector.Kind) (string, scope) {
	rest, s := g.fromWhere(outer)
	if g.percent(25) {
		clause, groups := g.groupBy(s, kinds)
		rest, s = rest+clause, groups
	}
	target := func(k vector.Kind) string { return g.expr(s, k) }
	switch {
	case g.percent(8):
		target = func(k vector.Kind) string { return g.oneOf(g.leaf(s, k), g.window(s, k), g.window(s, k)) }
	case g.percent(12) && len(s.own) <= 7:
		// Equal rows can swap places, which shows only if two calls order them in different ways.
		spec := g.partition(s) + g.orderBy(shuffled(g.chooser, sqlOf(s.own)))
		target = func(k vector.Kind) string {
			return g.oneOf(g.leaf(s, k), g.rowWindow(s, k, spec), g.rowWindow(s, k, spec))
		}
	}
	targets := each(kinds, target)
	if i := slices.Index(kinds, vector.Int4); i >= 0 && g.percent(4) {
		targets[i] = g.fill(g.oneOf("generate_series(1, {int4} % 4)", "unnest({_int4})"), s, vector.Int4)
	}
	return start + list(targets) + rest, s
}

// recursive returns a query over a walk of at most three steps through a table.
func (g *generator) recursive(kinds []vector.Kind) string {
	walk := &table{name: "walk", columns: named([]vector.Kind{vector.Int4, vector.Int4})}
	seed := g.query(nil, []vector.Kind{vector.Int4})
	last := g.aliased(walk.name, walk.columns, false)
	from := g.join(g.oneOf("JOIN", "LEFT JOIN"), last, g.aliased(g.tables[0].name, g.tables[0].columns, false), nil)
	// After USING, the depth has another name.
	for len(aliasesOf(from)) == 1 {
		from = g.join("JOIN", last, g.aliased(g.tables[1].name, g.tables[1].columns, false), nil)
	}
	depth, s := last.columns[1].sql, scope{own: from.columns}
	step := fmt.Sprintf("SELECT %s%s, %s + 1 FROM %s WHERE %[3]s < 2", g.oneOf("", "", "DISTINCT "), g.expr(s, vector.Int4), depth, from.sql)
	g.ctes = []*table{walk}
	return fmt.Sprintf("WITH RECURSIVE walk (%s) AS (SELECT n::int4, 0 FROM (%s) seed (n) UNION %s%s) %s",
		list(sqlOf(walk.columns)), seed, g.oneOf("", "ALL "), step, g.unordered(nil, kinds))
}
