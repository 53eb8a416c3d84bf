package differential

import (
	"regexp"
	"slices"
)

// A knownDifference is a deliberate one. It applies where all of its patterns match.
type knownDifference struct {
	reason         outcome
	sql, got, want *regexp.Regexp
}

func known(reason outcome, sql, got, want string) knownDifference {
	return knownDifference{reason, regexp.MustCompile(sql), regexp.MustCompile(got), regexp.MustCompile(want)}
}

var knownDifferences = []knownDifference{
	known("PostgreSQL has no plan for this FULL JOIN", `FULL JOIN`, `rows: `, `^ERROR 0A000 FULL JOIN is only supported`),

	known("we refuse arrays of several dimensions", `array_(fill|agg)|percentile_disc`, `^ERROR 0A000 an array of more than one dimension`, ``),
	known("we refuse back references and the options b and e", ``, `^ERROR 0A000 (a back reference|the regular expression option)`, ``),
	known("we refuse calendar patterns for an interval", `to_char`, `^ERROR 0A000 the pattern .* for an interval`, ``),
	known("we refuse every encoding but UTF8, real or not", `convert_`, `^ERROR 0A000 the encoding`, `^ERROR 22023`),
	known("we refuse to compare json[], even with no elements", `json\[\]|_json_`, `^ERROR 42883 could not identify`, ``),
	known("we refuse a cidr that leaves its mask to its class", `::cidr`, `^ERROR 22P02 .* cidr: "\d+"`, `rows: `),
	known("we refuse a bad time zone, even for infinity", `timezone.*infinity`, `^ERROR 22023 time zone`, `infinity`),
	known("we refuse an offset that overflows in PostgreSQL", `timezone.*2562047788 hours`, `^ERROR 22023 .*out of range`, ``),

	known("PostgreSQL gives WITH TIES to the LIMIT 1 that it makes of min or max", `(min|max)\(.*WITH TIES`, `rows: `, `^ERROR 21000`),
	known("PostgreSQL's EXCLUDE TIES takes the current row to be in the frame, though not for aggregates",
		`(first|last|nth)_value.*ROWS BETWEEN (\d FOLLOWING AND \w+ \w+|\w+ \w+ AND \d PRECEDING) EXCLUDE TIES`, `rows: `, `rows: `),
	known("PostgreSQL hides a FULL JOIN's merged key from subqueries", `FULL JOIN.*GROUP BY`, `rows: `, `^ERROR 42803 subquery uses ungrouped`),
	known("PostgreSQL's planner fails on these grouping sets", `ROLLUP|CUBE|GROUPING SETS`, `rows: `, `^ERROR XX000 wrong varnullingrels`),
	known("PostgreSQL does not match GROUPING's expressions from a subquery", `\(SELECT .*grouping\(.*%`, `rows: `, `^ERROR 42803 arguments to GROUPING`),
	known("PostgreSQL overflows in negating the count", `"right".*-2147483648`, `rows: \(\)`, ``),
	known("PostgreSQL fails on TH after no digit", `to_char.*'month'`, `rows: \(mon\)`, `^ERROR 22P02`),
	known("PostgreSQL keeps the space before a json document", `' 1.50 '::json #>>? '\{\}'`, `\(1.50\)`, `\( 1.50\)`),
	known("PostgreSQL reads a time zone into this", `'HH24:MI:SS'::text::time$`, `^ERROR 22007`, `^ERROR 22023`),

	known("two arguments are bad", `regexp_`, `^ERROR 2201B`, `^ERROR 22023 invalid value for parameter`),
	known("two arguments are bad", `make_timestamptz`, `^ERROR 22023 .*time zone`, `^ERROR 22008`),
	known("two arguments are bad", `date_part.*5874897`, `^ERROR 22023 unit`, `^ERROR 22008`),
	known("two arguments are bad", `make_interval.*e308`, `^ERROR 22003`, `^ERROR 22008`),
	known("two elements are bad", `::jsonb\[\]::`, `^ERROR 22023`, `^ERROR 22003`),
	known("both an element and the array are bad", `::\w+\[\]$`, `^ERROR 2200[37]`, `^ERROR 22P02 malformed array`),
	known("two keys are bad", `json_object_agg`, `^ERROR (22004|22023)`, `^ERROR (22004|22023)`),
}

// unrepeatable matches the functions of which only the result's name and type can be compared. Volatile ones are too.
var unrepeatable = regexp.MustCompile(`^(now|version|current_.*|localtime.*|(statement|transaction)_timestamp)$`)

// recomputed gives PostgreSQL's way to get what it has no aggregate for, or no one answer to.
var recomputed = map[string]string{
	"first":                 "(array_agg($1 ORDER BY id))[1]",
	"last":                  "(array_agg($1 ORDER BY id DESC))[1]",
	"any_value":             "(array_agg($1 ORDER BY $1))[1]",
	"approx_count_distinct": "count(DISTINCT $1)",
	"approx_percentile":     "percentile_disc($2) WITHIN GROUP (ORDER BY $1)",
}

// excuse returns why two answers may differ, or else differing.
func excuse(q query, got, want answer) outcome {
	switch gotUnsure, wantUnsure := slices.Contains(q.unsure, got.code), slices.Contains(q.unsure, want.code); {
	case gotUnsure && !want.failed():
		return "only we evaluate the failing expression"
	case wantUnsure && !got.failed():
		return "only PostgreSQL evaluates the failing expression"
	case q.untyped && got.refused() && want.refused():
		return "an ill-typed query is refused for another of its faults"
	}
	for _, k := range knownDifferences {
		if k.sql.MatchString(q.sql) && k.got.MatchString(got.String()) && k.want.MatchString(want.String()) {
			return k.reason
		}
	}
	return differing
}
