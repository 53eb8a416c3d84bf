package aggregate

import (
	"fmt"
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
