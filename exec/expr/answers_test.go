package expr_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// TestAnswers evaluates one expression a line. Apart from refusals (0A000), the expected types,
// values and errors are what PostgreSQL 18 gives in the time zone America/New_York.
func TestAnswers(t *testing.T) {
	zone, err := datetime.LoadZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			var answers strings.Builder
			for sql := range strings.SplitSeq(d.Input, "\n") {
				fmt.Fprintln(&answers, answer(sql, zone))
			}
			return answers.String()
		})
	})
}

func answer(sql string, zone *datetime.Zone) string {
	v, err := evaluateStored(sql, zone)
	switch {
	case err != nil:
		return sqlerr.From(err).Code + " " + err.Error()
	case v.IsNull(0):
		return v.Kind.Name() + " NULL"
	}
	return fmt.Sprintf("%s %q", v.Kind.Name(), form.Format(v, 0, zone))
}

// evaluateStored takes the tree through JSON, as a stored view does.
func evaluateStored(sql string, zone *datetime.Zone) (*vector.Vector, error) {
	e, err := (&binder{Builder: expr.Builder{Zone: zone}}).parse(sql)
	if err != nil {
		return nil, err
	}
	stored, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	loaded := new(expr.Expr)
	if err := json.Unmarshal(stored, loaded); err != nil {
		return nil, err
	}
	program, err := expr.Compile([]*expr.Expr{loaded}, zone)
	if err != nil {
		return nil, err
	}
	results, err := program.Run(&vector.Batch{Len: 1})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}
