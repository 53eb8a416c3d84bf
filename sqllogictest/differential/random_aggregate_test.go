package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// In an aggregate's template, @ is where FILTER and OVER go, and ? where DISTINCT may.
var aggregateTemplates = map[vector.Kind][]string{
	vector.Bool:     {"bool_and({bool})@", "bool_or({bool})@", "(count(*)@ > 1)"},
	vector.Int4:     {"(count(*)@)::int4", "(count(?{U})@)::int4", "(sum(?{int4})@)::int4", "bit_xor({int4})@"},
	vector.Int8:     {"count(*)@", "count(?{U})@", "sum(?{int4})@", "sum({int2})@"},
	vector.Float8:   {"sum(?{float8})@"},
	vector.Numeric:  {"sum(?{numeric})@", "round(avg(?{int4})@, 2)", "round(sum({int8})@, 2)", "round(var_pop({int4})@, 2)"},
	vector.Interval: {"sum({interval})@"},
}

var withoutExtremes = []vector.Kind{vector.Bool, vector.UUID, vector.JSONB}

// aggregate returns a call over the scope's rows or, if there is an over clause, over a frame.
func (g *generator) aggregate(s scope, kind vector.Kind, over string) string {
	// One that read only outer columns would belong to the outer query, but a comparison reads one of the scope's own.
	suffix := over
	if g.percent(20) {
		suffix = " FILTER (WHERE " + g.comparison(s) + g.oneOf("", " OR "+g.condition(s)) + ")" + over
	} else {
		s.outer = nil
	}
	options := aggregateTemplates[kind]
	if !slices.Contains(withoutExtremes, kind) {
		options = slices.Concat(options, []string{"min({T})@", "max(?{T})@"})
	}
	if over == "" && (len(options) == 0 || g.percent(25)) {
		return g.orderedAggregate(s, kind, suffix)
	}
	if len(options) == 0 {
		return g.leaf(s, kind)
	}
	distinct := ""
	if over == "" && g.percent(30) {
		distinct = "DISTINCT "
	}
	before, after, _ := strings.Cut(strings.Replace(pick(g.chooser, options), "?", distinct, 1), "@")
	return g.fill(before, s, kind) + suffix + after
}

func (g *generator) orderedAggregate(s scope, kind vector.Kind, suffix string) string {
	value := g.expr(s, kind.Element())
	order := " ORDER BY " + g.expr(s, g.kindIn(s)) + g.direction() + ", " + value + g.direction()
	switch {
	case kind.IsArray() && g.percent(30):
		value = g.leaf(s, kind.Element())
		return "array_agg(DISTINCT " + value + " ORDER BY " + value + g.direction() + ")" + suffix
	case kind.IsArray():
		return "array_agg(" + value + order + ")" + suffix
	case kind == vector.Text:
		return "string_agg(" + value + ", ','" + order + ")" + suffix
	case kind == vector.JSONB:
		return "jsonb_agg(" + value + order + ")" + suffix
	case g.percent(50):
		return "(array_agg(" + value + order + ")" + suffix + ")[1]"
	}
	return g.oneOf("mode()", "percentile_disc(0.5)") + " WITHIN GROUP (ORDER BY " + value + g.direction() + ")" + suffix
}

// groupBy returns the clause, and what can be read of the groups.
func (g *generator) groupBy(s scope, wanted []vector.Kind) (string, scope) {
	var clause string
	groups := scope{outer: s.outer}
	if len(s.own) > 0 && g.percent(80) {
		groups.own = some(g.chooser, s.own, 3)
		if integers := ofKind(s.own, vector.Int4); len(integers) > 0 && g.percent(20) {
			groups.own[0] = column{"(" + pick(g.chooser, integers).sql + " % 2)", vector.Int4}
		}
		keys := sqlOf(groups.own)
		if clause = " GROUP BY " + list(keys); g.percent(30) {
			clause = " GROUP BY " + g.groupingSets(keys)
			groups.own = append(groups.own, column{"grouping(" + list(some(g.chooser, keys, 3)) + ")", vector.Int4})
		}
	}
	for _, kind := range append(some(g.chooser, wanted, 2), g.kindIn(s)) {
		groups.own = append(groups.own, column{g.aggregate(s, kind, ""), kind})
	}
	if g.percent(30) {
		clause += " HAVING " + g.condition(groups)
	}
	return clause, groups
}

func (g *generator) groupingSets(keys []string) string {
	all, part := list(keys), list(some(g.chooser, keys, 2))
	return g.oneOf("ROLLUP ("+all+")", "CUBE ("+all+")", "GROUPING SETS (("+all+"), ("+part+"), ())", part+", ROLLUP (("+all+"))")
}

// window returns a call whose value does not depend on the order of peers.
func (g *generator) window(s scope, kind vector.Kind) string {
	key := pick(g.chooser, s.own)
	spec := g.partition(s) + "ORDER BY " + key.sql + g.direction()
	offsets := map[vector.Kind][]string{
		vector.Int2: {"1"}, vector.Int4: {"0", "1", "2"}, vector.Int8: {"2"}, vector.Numeric: {"0.5", "1"}, vector.Float8: {"0.5", "1"},
		vector.Date: {"'1 day'"}, vector.Timestamp: {"'1 day'"}, vector.TimestampTZ: {"'1 day'"}, vector.Interval: {"'1 hour'"}, vector.Time: {"'1 hour'"},
	}[key.kind]
	switch {
	case (kind == vector.Int4 || kind == vector.Int8) && g.percent(30):
		return "(" + g.oneOf("rank", "dense_rank") + "() OVER (" + spec + "))::" + kind.Name()
	case g.percent(15):
		spec = g.partition(s)
	case g.percent(40):
		spec += g.frame("GROUPS", []string{"0", "1", "2"})
	case g.percent(70):
		spec += g.frame("RANGE", offsets)
	}
	return g.aggregate(s, kind, " OVER ("+spec+")")
}

// rowWindow returns a call over a total order.
func (g *generator) rowWindow(s scope, kind vector.Kind, spec string) string {
	framed := " OVER (" + spec + g.frame("ROWS", []string{"0", "1", "2", "5"}) + ")"
	switch {
	case (kind == vector.Int4 || kind == vector.Int8) && g.percent(40):
		return "(" + g.oneOf("row_number()", "row_number()", "ntile(3)") + " OVER (" + spec + "))::" + kind.Name()
	case g.percent(35):
		return g.fill(g.oneOf("lag", "lead")+g.oneOf("({T})", "({T}, 2)", "({T}, {int4}, {T})"), s, kind) + " OVER (" + spec + ")"
	case g.percent(45):
		return g.fill(g.oneOf("first_value({T})", "last_value({T})", "nth_value({T}, 2)"), s, kind) + framed
	case kind.IsArray():
		return "array_agg(" + g.expr(s, kind.Element()) + ")" + framed
	}
	return g.aggregate(s, kind, framed)
}

func (g *generator) partition(s scope) string {
	if g.percent(50) {
		return ""
	}
	return "PARTITION BY " + list(sqlOf(some(g.chooser, s.own, 2))) + " "
}

func (c chooser) frame(unit string, offsets []string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"}
	if len(offsets) > 0 {
		bounds = []string{bounds[0], "% PRECEDING", bounds[1], "% FOLLOWING", bounds[2]}
	}
	start := c.IntN(len(bounds) - 1)
	end := max(start, 1) + c.IntN(len(bounds)-max(start, 1))
	frame := fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[start], bounds[end])
	for strings.Contains(frame, "%") {
		frame = strings.Replace(frame, "%", pick(c, offsets), 1)
	}
	return frame + c.oneOf("", "", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES")
}
