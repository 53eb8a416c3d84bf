package aggregate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
)

func TestResolve(t *testing.T) {
	for _, c := range []struct{ name, args, want string }{
		{"count", "", "[] bigint"},
		{"count", "interval", "[interval] bigint"},
		{"count", "unknown", "[text] bigint"},
		{"sum", "int4", "[integer] bigint"},
		{"sum", "int8", "[bigint] numeric"},
		{"avg", "float4", "[real] double precision"},
		{"max", "varchar", "[text] text"},
		{"min", "unknown", "[text] text"},
		{"corr", "int4 numeric", "[double precision double precision] double precision"},
		{"max", "_int4", "[integer[]] integer[]"},
		{"any_value", "json", "[json] json"},
		{"array_agg", "varchar", "[character varying] character varying[]"},
		{"string_agg", "varchar unknown", "[text text] text"},
		{"percentile_cont", "numeric int4", "[double precision double precision] double precision"},
		{"percentile_disc", "_numeric date", "[double precision[] date] date[]"},
		{"array_agg", "_int4", "0A000"},
		{"max", "_json", "42883"},
		{"sum", "unknown", "42725"},
		{"sum", "text", "42883"},
		{"sum", "", "42883"},
		{"max", "bool", "42883"},
		{"count", "int4 int4", "42883"},
		{"rows", "int4", "42883"},
	} {
		args, _ := parseInput(c.args)
		var got string
		if spec, err := Resolve(c.name, args); err != nil {
			got = sqlerr.From(err).Code
		} else {
			got = fmt.Sprintf("%v %v", spec.Args, spec.ResultKind())
		}
		if got != c.want {
			t.Errorf("%s(%s): got %s, want %s", c.name, c.args, got, c.want)
		}
	}
}

func TestOnlyCountsHaveAValueOverNoRows(t *testing.T) {
	for _, spec := range allSpecs() {
		if value, err := OverNoRows(spec); err != nil || value.IsNull(0) == strings.Contains(spec.Name, "count") {
			t.Errorf("%+v: got %v, %v", spec, value, err)
		}
	}
}
