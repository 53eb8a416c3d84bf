package streamsql_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/streamsql/streamsql"
)

func TestOtherEnginesSpellingsGetOursAsAHint(t *testing.T) {
	db := open(t, "")
	db.exec(`CREATE STREAM counted (n bigint) WITH (connector = 'counter', rows = 1)`)
	for sql, want := range map[string]string{
		"CREATE TABLE t (`user` text)":                     "double quotes",
		"SELECT `n` FROM counted":                          "double quotes",
		"CREATE TABLE t (a STRING)":                        "text",
		"SELECT CAST(1 AS DOUBLE)":                         "double precision",
		"CREATE TABLE t (a TIMESTAMP_LTZ(3))":              "timestamptz",
		"CREATE TABLE t (a ARRAY<INT>)":                    "integer[]",
		"CREATE TABLE t (a MAP<STRING, INT>)":              "jsonb",
		"CREATE TABLE t (a ROW<b INT>)":                    "jsonb",
		"CREATE TABLE t (a numeric(3), b AS a * 2)":        "GENERATED ALWAYS",
		"CREATE SOURCE t (a int, b int AS a * 2)":          "GENERATED ALWAYS",
		"CREATE TABLE t (p AS PROCTIME())":                 "call proctime()",
		"CREATE TABLE t (a int METADATA FROM 'offset')":    "offset_column",
		"CREATE TABLE t (a int COMMENT 'x')":               "COMMENT ON",
		"CREATE TABLE t (a int) APPEND ONLY":               "CREATE STREAM",
		"SET 'table.exec.state.ttl' = '1h'":                "state_ttl",
		"EXECUTE STATEMENT SET BEGIN INSERT INTO t":        "CREATE SINK",
		"INSERT INTO counted SELECT 1":                     "CREATE SINK",
		"SELECT FLOOR(now() TO MINUTE)":                    "date_trunc",
		"SELECT DATE_FORMAT(now(), 'yyyy')":                "to_char",
		"SELECT INTERVAL '2' WEEKS AS w":                   "'2 weeks'",
		"CREATE TABLE t () WITH ('connector' = 'datagen')": "counter, file",

		"CREATE SOURCE t (a int) WITH (connector = 'kafka') FORMAT PLAIN ENCODE JSON":              "format = 'json'",
		"CREATE TABLE t (a int) WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '')": "brokers",
		"CREATE SINK k WITH (connector = 'file', path = 's3://bucket/out') AS SELECT 1":            "Files are local",
	} {
		if e, ok := errors.AsType[*streamsql.Error](db.try(sql)); !ok || !strings.Contains(e.Hint, want) {
			t.Errorf("%s: got %#v, want a hint with %q", sql, e, want)
		}
	}
}
