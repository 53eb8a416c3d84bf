package differential

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/vector"
)

// plainValues fill tables. No two of a kind are equal, as 1.0 and 1.00 are, since a group could show either;
// and the floats add up exactly in any order.
var plainValues = map[vector.Kind][]string{
	vector.Bool:        {"true", "false"},
	vector.Int2:        {"0", "1", "2", "-1", "32767", "-32768"},
	vector.Int4:        {"0", "1", "2", "3", "4", "-1", "7"},
	vector.Int8:        {"0", "1", "2", "-3", "4294967296", "9223372036854775807", "-9223372036854775808"},
	vector.Float4:      {"0", "1", "0.5", "-2.25", "NaN", "Infinity"},
	vector.Float8:      {"0", "1", "2", "0.5", "-2.25", "1024", "NaN", "Infinity", "-Infinity"},
	vector.Numeric:     {"0.00", "1.00", "2.00", "0.50", "-2.25", "12345678901234567890.12", "NaN"},
	vector.Text:        {"", "a", "b", "ab", "B", "a b", "é", "longer than any word"},
	vector.Varchar:     {"", "a", "b", "ab", "é"},
	vector.Char:        {"   ", "a  ", "b  ", "abc"},
	vector.OID:         {"0", "1", "2", "4294967295"},
	vector.Name:        {"", "a", "b", "é"},
	vector.Inet:        {"10.1.2.3", "10.1.2.3/8", "10.0.0.0/9", "::1", "2001:db8::1/32"},
	vector.CIDR:        {"10.1.2.3/32", "10.0.0.0/8", "::/0"},
	vector.Date:        {"2024-02-29", "2024-03-01", "1969-12-31", "2000-01-01", "infinity", "-infinity"},
	vector.Timestamp:   {"2024-02-29 00:00", "2024-02-29 23:59:59.999999", "2024-03-01 01:00", "1969-12-31 12:00", "infinity"},
	vector.TimestampTZ: {"2024-02-29 00:00Z", "2024-03-01 01:00+02", "2024-03-10 07:30Z", "1969-12-31 12:00Z", "-infinity"},
	vector.Interval:    {"0", "1 hour", "-90 minutes", "0.5 seconds", "49 hours"},
	vector.Time:        {"00:00", "01:00", "12:34:56.789", "24:00"},
	vector.UUID:        {"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "019535d9-3df7-79fb-b466-fa907fa17f9e"},
	vector.Bytea:       {"", "a", `\x00`, `\x6100ff`},
	vector.JSON:        {"null", "1", `"a"`, "[]", `[1, "a",null]`, `{"a":1, "b": {"a": [2]}}`},
	vector.JSONB:       {"null", "1", `"a"`, "true", "[]", `[1, "a", null]`, "{}", `{"a": 1, "b": {"a": [2]}}`},
}

// edgeValues are given to functions as well.
var edgeValues = map[vector.Kind][]string{
	vector.Int2:   {"10", "-7", "255"},
	vector.Int4:   {"-2", "12", "31", "64", "100", "-400", "2147483647", "-2147483648"},
	vector.Int8:   {"-1", "20", "63", "2147483648", "9007199254740993"},
	vector.Float4: {"-0", "-1", "2.5", "0.1", "16777216", "3.4e38", "1e-45", "-Infinity"},
	vector.Float8: {"-0", "-1", "-0.5", "2.5", "0.1", "30", "90", "1e15", "2147483647.5", "9223372036854775807", "1.7e308", "5e-324"},
	vector.Numeric: {
		"0", "1", "-1", "2.5", "-0.5", "10", "0.001", "99999999999999999", "32767.5", "9223372036854775807.5", "1e-20", "1e40",
		"Infinity", "-Infinity",
	},
	vector.Text: {
		" a ", "abcabc", "Hello, wORLD", "日本語", "it's", `"`, `\`, ",", "\n", "%", "a_%", "(a)(b)?", "^.", "[a-c]+", "(", "g", "i", `\1\&`,
		"%s %L", "0", "1", "-1", "1.5", "1e3", "t", "NaN", "{1,2}", `{"a": 1}`, "day", "month", "week", "hour", "epoch", "second", "dow",
		"UTC", "America/New_York", "hex", "base64", "escape", "UTF8", "2024-02-29", "2024-03-10 02:30:00", "12:00", "1 day",
		"YYYY-MM-DD", "HH24:MI:SS", "Dy Mon FMDD", "999.99", "FM0,000",
	},
	vector.Varchar:     {"a ", "1"},
	vector.Char:        {"a", "", " é ", "1 "},
	vector.Date:        {"0001-01-01", "0001-12-31 BC", "2023-01-31", "2021-01-03", "4714-11-24 BC", "5874897-12-31"},
	vector.Timestamp:   {"2024-03-10 02:30", "2023-01-31 12:34:56.5", "0001-12-31 23:00 BC", "4714-11-24 BC", "294276-12-31 23:59:59", "-infinity"},
	vector.TimestampTZ: {"2024-11-03 05:30Z", "2023-01-31 12:34:56.5Z", "0001-12-31 23:00Z BC", "294276-12-31 23:59:59Z", "infinity"},
	vector.Interval: {
		"1 day", "24 hours", "1 month", "-1 year 2 days -03:04:05.6", "35 days", "1 microsecond", "178000000 years",
		"2562047788 hours", "infinity", "-infinity",
	},
	vector.Time:  {"23:59:59.999999"},
	vector.Bytea: {"abcabc", `\xc3a9`, `\x5c27`},
	vector.JSON:  {"true", " 1.50 ", "{}", `{"a": null, "a": "é\n"}`, `[[1], {"b": null}]`},
	vector.JSONB: {"1.50", "1e10", `["a", "b"]`, `{"a": 1}`, `{"a": null, "é": "\n"}`, `[[1], {"b": null}]`},
}

// columnTypes have a modifier, so that all the values of a column are spelled alike.
var columnTypes = map[vector.Kind]string{vector.Numeric: "numeric(30,2)", vector.Varchar: "varchar(5)", vector.Char: "char(3)"}

func typeName(kind vector.Kind) string {
	if kind.IsArray() {
		return kind.Element().Name() + "[]"
	}
	return kind.Name()
}

func columnTypeName(kind vector.Kind) string { return cmp.Or(columnTypes[kind], typeName(kind)) }

func hasValues(k vector.Kind) bool { return plainValues[k.Element()] != nil }

// kindsWhere leaves out those that have no values here, such as records.
func kindsWhere(wanted func(vector.Kind) bool) []vector.Kind {
	return slices.DeleteFunc(slices.Collect(vector.AllKinds()), func(k vector.Kind) bool { return !hasValues(k) || !wanted(k) })
}

// A chooser makes seeded choices.
type chooser struct{ *rand.Rand }

func newChooser(seed int) chooser { return chooser{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (c chooser) percent(chance int) bool { return c.IntN(100) < chance }

func (c chooser) oneOf(options ...string) string { return pick(c, options) }

func pick[T any](c chooser, options []T) T { return options[c.IntN(len(options))] }

func shuffled[T any](c chooser, items []T) []T {
	items = slices.Clone(items)
	c.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// some returns from one to most of the items, in any order.
func some[T any](c chooser, items []T, most int) []T {
	return shuffled(c, items)[:1+c.IntN(min(most, len(items)))]
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}

func list(items []string) string { return strings.Join(items, ", ") }

// literal returns a typed constant, which may be NULL, from the plain values and the others.
func (c chooser) literal(kind vector.Kind, others map[vector.Kind][]string) string {
	values := slices.Concat(plainValues[kind.Element()], others[kind.Element()])
	if c.IntN(len(values)+2) == 0 || others == nil && c.percent(5) {
		return "NULL::" + typeName(kind)
	}
	text := pick(c, values)
	if kind.IsArray() {
		elements := make([]string, c.IntN(4))
		for i := range elements {
			if elements[i] = "NULL"; c.percent(85) {
				elements[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(pick(c, values)) + `"`
			}
		}
		text = "{" + strings.Join(elements, ",") + "}"
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'::" + typeName(kind)
}
