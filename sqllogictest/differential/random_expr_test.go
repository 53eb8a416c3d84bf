package differential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/vector"
)

// A template is SQL in which {int4} stands for an expression of that kind, {T} for one of the kind that is wanted,
// and {U} for one of some other kind. None can fail, or spell a value as no plain value is: hence "+ 0" and round.
var placeholder = regexp.MustCompile(`\{\w+\}`)

var anyKindTemplates = []string{
	"coalesce({T}, {T})", "nullif({T}, {T})", "greatest({T}, {T})", "least({T}, {T})",
	"CASE WHEN {bool} THEN {T} ELSE {T} END", "CASE WHEN {bool} THEN {T} WHEN {bool} THEN {T} END", "CASE {U} WHEN {U} THEN {T} ELSE {T} END",
}

var templates = map[vector.Kind][]string{
	vector.Bool: {
		"({bool} AND {bool})", "({bool} OR {bool})", "({bool} AND {bool})", "({bool} OR {bool})", "(NOT {bool})",
		"({bool} IS TRUE)", "({bool} IS NOT FALSE)", "({bool} IS UNKNOWN)", "({U} IS NULL)", "({U} IS NOT NULL)",
		"(({U}, {int4}) IS NULL)", "(({U}, {int4}) IS NOT NULL)",
		"({U} = {U})", "({U} <> {U})", "({U} < {U})", "({U} >= {U})", "({U} IS DISTINCT FROM {U})", "({U} IS NOT DISTINCT FROM {U})",
		"({U} BETWEEN {U} AND {U})", "({U} NOT BETWEEN SYMMETRIC {U} AND {U})", "({U} IN ({U}, {U}))", "({U} NOT IN ({U}, {U}))",
		"(({U}, {int4}) < ({U}, {int4}))", "(({U}, {int4}) IN (({U}, {int4}), ({U}, 1)))", "({int4} = ANY ({_int4}::int4[]))",
		"({int4} = {int8})", "({int2} <= {int4})", "({int4} = {numeric})", "({int4} > {float8})", "({float4} = {float8})",
		"({text} = {varchar})", "({bpchar} = {text})", "({date} <= {timestamp})", "({timestamp} = {timestamptz})",
		"({text} LIKE 'a%')", "({jsonb} ? {text})", "({_int4} && {_int4})",
	},
	vector.Int4: {
		"({int4} + {int4})", "({int4} - {int4})", "({int4} * 2)", "({int4} % 3)", "(- {int4})", "abs({int4})", "({int4} / nullif({int4}, 0))",
		"({int8} % 5)::int4", "({int2} % 4)", "{bool}::int4", "length({text})", "cardinality({_int4})", "({_int4})[{int4}]",
	},
	vector.Int8:        {"{int4}", "{int4}::int8", "({int8} / 2)", "{int2}::int8"},
	vector.Float8:      {"({float8} + {float8})", "({float8} * {int4} + 0)", "{int4}::float8", "{float4}::float8"},
	vector.Numeric:     {"({numeric} + {numeric})", "({numeric} - {int4})", "round({numeric} / 3, 2)", "{int8}::numeric(30,2)"},
	vector.Text:        {"{varchar}", "({text} || {text})", "upper({text})", "left({text}, {int4})", "{U}::text", "concat({U}, {int4})", "({jsonb} ->> 'a')"},
	vector.Varchar:     {"{text}::varchar(2)"},
	vector.Char:        {"{text}::char(3)"},
	vector.Date:        {"({date} + {int4})", "{timestamp}::date"},
	vector.Timestamp:   {"({timestamp} + {interval})", "date_trunc('day', {timestamp})", "{date}::timestamp"},
	vector.TimestampTZ: {"({timestamptz} - {interval})", "{timestamp}::timestamptz"},
	vector.Interval:    {"({interval} + {interval})", "({time} - {time})"},
	vector.Time:        {"({time} + {interval})"},
	vector.Bytea:       {"({bytea} || {bytea})"},
	vector.JSONB:       {"({jsonb} -> 'b')", "to_jsonb({int4})", "jsonb_build_array({text}, {bool})"},

	vector.Int4.Array(): {"ARRAY[{int4}, {int4}]", "array_append({_int4}, {int4})"},
	vector.Text.Array(): {"ARRAY[{text}]", "({_text} || {_text})"},
}

// A scope is what an expression may read.
type scope struct{ own, outer []column }

func (s scope) all() []column { return slices.Concat(s.own, s.outer) }

func ofKind(columns []column, kind vector.Kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != kind })
}

func (g *generator) kindIn(s scope) vector.Kind {
	if len(s.own) > 0 && g.percent(85) {
		return pick(g.chooser, s.own).kind
	}
	return pick(g.chooser, g.kinds)
}

func (g *generator) expr(s scope, kind vector.Kind) string {
	switch {
	case kind == vector.Int4 && g.mayFail && g.percent(20):
		g.mayFail = false
		sql, code := g.failing(s)
		g.unsure = []string{code}
		return sql
	case g.percent(12) && g.spend(3):
		return g.subquery(s, kind)
	case kind == vector.Bool && g.percent(40):
		return g.comparison(s)
	case (g.percent(25) || len(ofKind(s.all(), kind)) == 0 && g.percent(60)) && g.spend(1):
		return g.fill(pick(g.chooser, slices.Concat(anyKindTemplates, templates[kind], templates[kind])), s, kind)
	}
	return g.leaf(s, kind)
}

func (g *generator) leaf(s scope, kind vector.Kind) string {
	own, outer := ofKind(s.own, kind), ofKind(s.outer, kind)
	switch {
	case len(outer) > 0 && (g.percent(25) || len(own) == 0 && g.percent(70)):
		return pick(g.chooser, outer).sql
	case len(own) > 0 && g.percent(85):
		return pick(g.chooser, own).sql
	case g.percent(2):
		g.untyped = true
		bare, _, _ := strings.Cut(g.literal(kind, nil), "::")
		return bare
	}
	return g.literal(kind, nil)
}

func (g *generator) fill(template string, s scope, wanted vector.Kind) string {
	other := g.kindIn(s)
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		kind, isKind := vector.KindNamed(strings.Trim(name, "{}"))
		if !isKind {
			kind = map[string]vector.Kind{"{T}": wanted, "{U}": other}[name]
		}
		return g.expr(s, kind)
	})
}

func (g *generator) operator() string { return g.oneOf("=", "=", "=", "<>", "<", "<=", ">", ">=") }

// comparison returns what a planner can turn into a join key, a correlation or an index range.
func (g *generator) comparison(s scope) string {
	if len(s.own) == 0 {
		return g.leaf(s, vector.Bool)
	}
	c := pick(g.chooser, s.own)
	other := g.literal(c.kind, nil)
	if outer := ofKind(s.outer, c.kind); len(outer) > 0 && g.percent(75) {
		other = pick(g.chooser, outer).sql
	} else if g.percent(40) {
		other = g.expr(s, c.kind)
	}
	return "(" + c.sql + " " + g.operator() + " " + other + ")"
}

func (g *generator) condition(s scope) string {
	if g.percent(25) && g.spend(3) {
		return g.subquery(s, vector.Bool)
	}
	if g.percent(25) && g.spend(1) {
		return g.condition(s) + g.oneOf(" AND ", " AND ", " OR ") + g.condition(s)
	}
	if g.percent(50) && g.spend(1) {
		return g.fill(pick(g.chooser, templates[vector.Bool]), s, vector.Bool)
	}
	return g.comparison(s)
}

// Of a grouped query, a subquery can read the keys that are columns, and aggregates that only it could own.
var readableInside = regexp.MustCompile(`^(\w+\.\w+|(min|max|sum|count)\(\w+\.\w+\))$`)

func (g *generator) subquery(s scope, kind vector.Kind) string {
	outer := slices.DeleteFunc(s.all(), func(c column) bool { return !readableInside.MatchString(c.sql) })
	switch {
	case kind == vector.Bool && g.percent(35):
		return g.oneOf("", "NOT ") + "EXISTS (" + g.query(outer, g.someKinds(2)) + ")"
	case kind == vector.Bool && g.percent(85):
		kinds := []vector.Kind{g.kindIn(s), g.kindIn(s)}[:1+g.IntN(5)/4]
		left := list(each(kinds, func(k vector.Kind) string { return g.expr(s, k) }))
		test := g.oneOf("IN", "NOT IN", g.operator()+" ANY", g.operator()+" ALL")
		return "((" + left + ") " + test + " (" + g.query(outer, kinds) + "))"
	case kind.IsArray() && g.percent(60):
		return "ARRAY(" + g.unordered(outer, []vector.Kind{kind.Element()}) + " ORDER BY 1" + g.direction() + ")"
	case g.percent(60):
		from, inner := g.fromWhere(outer)
		return "(SELECT " + g.aggregate(inner, kind, "") + from + ")"
	}
	return "(" + g.unordered(outer, []vector.Kind{kind}) + " ORDER BY 1" + g.direction() + " LIMIT 1" + g.oneOf("", "", " OFFSET 1") + ")"
}

// failing returns an integer expression that some rows fail, and the SQLSTATE. It is no constant, which would be folded.
func (g *generator) failing(s scope) (sql, code string) {
	integers := ofKind(s.own, vector.Int4)
	if len(integers) == 0 {
		return g.leaf(s, vector.Int4), ""
	}
	x := pick(g.chooser, integers).sql
	switch g.IntN(4) {
	case 0:
		return "((" + x + " + 2147483641) % 5)", pgerrcode.NumericValueOutOfRange
	case 1:
		return "(SELECT id FROM " + pick(g.chooser, g.tables).name + " WHERE int4_1 = " + x + ")", pgerrcode.CardinalityViolation
	}
	return "(12 / " + x + ")", pgerrcode.DivisionByZero
}
