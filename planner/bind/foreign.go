package bind

// foreignTypes has our names for the types of Flink and its like.
var foreignTypes = map[string]string{
	"string": "text", "double": "double precision", "tinyint": "smallint", "long": "bigint", "datetime": "timestamp",
	"bytes": "bytea", "varbinary": "bytea", "timestamp_ltz": "timestamptz",
}

// foreignFunctions has a call that does the work of each of their commonest functions.
var foreignFunctions = map[string]string{
	"date_format":      "to_char(ts, 'YYYY-MM-DD HH24:MI:SS')",
	"to_timestamp_ltz": "to_timestamp(millis / 1000.0)",
	"from_unixtime":    "to_timestamp(seconds)",
	"unix_timestamp":   "extract(epoch FROM ts)",
	"year":             "extract(year FROM ts)",
	"month":            "extract(month FROM ts)",
	"hour":             "extract(hour FROM ts)",
	"minute":           "extract(minute FROM ts)",
	"if":               "CASE WHEN condition THEN a ELSE b END",
	"ifnull":           "coalesce(a, b)",
	"nvl":              "coalesce(a, b)",
	"split_index":      "split_part(s, '/', n), which counts from 1",
	"regexp_extract":   "(regexp_match(s, pattern))[n]",
	"listagg":          "string_agg(s, ',')",
}
