package aggregate

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

func TestPostgresAnswers(t *testing.T) {
	data, err := os.ReadFile("testdata/postgres.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:] {
		lines := strings.Split(block, "\n")
		kinds, rows := parseInput(lines[0])
		for _, line := range lines[1:] {
			call, want, _ := strings.Cut(strings.TrimSpace(line), " = ")
			name, descending := strings.CutSuffix(call, " desc")
			name, distinct := strings.CutSuffix(name, " distinct")
			spec := Spec{Name: name, Args: kinds, Distinct: distinct, Zone: "America/New_York"}
			if descending {
				spec.Order = []vector.SortKey{{Column: len(kinds) - 1, Descending: true, NullsFirst: true}}
			}
			if got := strings.ReplaceAll(compute(t, spec, rows), "\n", `\n`); got != want && !withinRounding(spec.ResultKind(), got, want) {
				t.Errorf("%s of %s: got %s, want %s", call, lines[0], got, want)
			}
		}
	}
}

func parseInput(line string) (kinds []vector.Kind, rows []row) {
	names, values, _ := strings.Cut(line, ":")
	for name := range strings.FieldsSeq(names) {
		kind, _ := vector.KindNamed(name)
		kinds = append(kinds, kind)
	}
	for value := range strings.FieldsFuncSeq(values, func(c rune) bool { return c == ',' }) {
		rows = append(rows, row{0, strings.Split(strings.TrimSpace(value), "|"), 1})
	}
	return kinds, rows
}

// withinRounding allows for PostgreSQL rounding a float at every row.
func withinRounding(kind vector.Kind, got, want string) bool {
	x, xErr := strconv.ParseFloat(got, 64)
	y, yErr := strconv.ParseFloat(want, 64)
	return kind == vector.Float8 && xErr == nil && yErr == nil && math.Abs(x/y-1) < 1e-12
}

func TestRetractionRestoresTheSum(t *testing.T) {
	for _, c := range []struct{ input, passing, want string }{
		{"float8: 1", "1e16", "1"},
		{"float8: 1e-300, 1e300, -1e300", "1.7e308", "1e-300"},
		{"float8: 0.5", "NaN", "0.5"},
		{"float8: -0", "0", "-0"},
		{"float4: 16777216, 1, 1e-10", "Infinity", "1.6777218e+07"},
		{"numeric: 1.5, 2", "0.001", "3.5"},
		{"numeric:", "1e100", "null"},
		{"interval: 1 day", "infinity", "1 day"},
	} {
		kinds, rows := parseInput(c.input)
		rows = append([]row{{0, []string{c.passing}, 5}}, append(rows, row{0, []string{c.passing}, -5})...)
		if got := compute(t, Spec{Name: "sum", Args: kinds, Retractable: true}, rows); got != c.want {
			t.Errorf("sum of %s, after %s came and went: got %s, want %s", c.input, c.passing, got, c.want)
		}
	}
}
