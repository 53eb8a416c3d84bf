package expr_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func newBinder() *binder {
	const now = 36*datetime.MicrosPerHour + 123456
	return &binder{Builder: expr.Builder{Zone: datetime.UTC, Now: now}, columns: benchColumns}
}

// plan gives an expression as it is once folded, or its error and where that points.
func (b *binder) plan(sql string) string {
	e, err := b.parse(sql)
	if err == nil {
		e, err = expr.Fold(e, b.Zone)
	}
	if err != nil {
		return fmt.Sprintf("%s at %d", sqlerr.From(err).Code, sqlerr.From(err).Pos)
	}
	return e.Format(func(i int) string { return b.columns[i].Name })
}

func TestFoldedForms(t *testing.T) {
	for sql, want := range map[string]string{
		"n * (0.9 + 0.008) > 1":                              "(n::numeric * 0.908) > 1",
		"n::numeric(5,2) IS NULL":                            "n::numeric(5,2) IS NULL",
		"n IN (1, n + 1, 1 + 1)":                             "(n IN (1, 2)) OR (n = (n + 1))",
		"NOT (s = 'it''s' AND true AND NULL)":                "NOT ((s = 'it''s') AND NULL)",
		"n > 0 OR true OR 1 / 0 = 1":                         "true",
		"n / 0 + NULL":                                       "NULL",
		"nullif(NULL, n / 0)":                                "NULL",
		"coalesce(NULL, n, 1, 1 / 0)":                        "COALESCE(n, 1)",
		"CASE WHEN false THEN 1 / 0 WHEN n > 0 THEN - n END": "CASE WHEN n > 0 THEN - n ELSE NULL END",
		"CASE WHEN true THEN length(s) ELSE 1 / 0 END":       "length(s)",
		"CASE WHEN n > 0 THEN 1 / 0 END":                     "22012 at 0",
		"random() < 1":                                       "random() < 1",
		"t < current_date":                                   "t < '2000-01-02 00:00:00'::timestamp",
		"t < localtimestamp(2)":                              "t < '2000-01-02 12:00:00.12'::timestamp",
		"now() - timestamptz 'yesterday'":                    "'1 day 12:00:00.123456'::interval",
		"age(timestamp '1999-01-01')":                        "'1 year 1 day'::interval",
		"pg_typeof(n * 1.5::real)":                           "'double precision'::regtype",
		"n + 'x'":                                            "22P02 at 5",
		"n + s":                                              "42883 at 3",
		"n + lenght(s)":                                      "42883 at 5", //nolint:misspell // on purpose
		"coalesce(n, 'a'::text || s)":                        "42804 at 13",
		"t::int":                                             "42846 at 2",
		"make_interval(day => 1)":                            "42883 at 1",
	} {
		if got := newBinder().plan(sql); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestContinuousRefusesWhatChangesByItself(t *testing.T) {
	for _, sql := range []string{"now()", "current_date", "age(t)", "random()", "clock_timestamp()"} {
		b := newBinder()
		b.Continuous = true
		if got := b.plan(sql); got != "0A000 at 1" {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}

func TestParametersTakeTheirKindsFromContext(t *testing.T) {
	b := newBinder()
	if _, err := b.parse("n = $1 AND s LIKE $2 || '%' AND t + $4 > $5::date AND $6 AND $1 IN (1, 2)"); err != nil {
		t.Fatal(err)
	}
	if want := []vector.Kind{vector.Int8, vector.Text, vector.Unknown, vector.Interval, vector.Date, vector.Bool}; !slices.Equal(b.Params, want) {
		t.Errorf("got %v, want %v", b.Params, want)
	}
}

func TestAssignmentRefusesWhatACastCuts(t *testing.T) {
	b, short := newBinder(), vector.Type{Kind: vector.Varchar, Modified: true, Precision: 2}
	e, err := b.Cast(expr.String("abc", 0), short, expr.Assignment, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := expr.Fold(e, b.Zone); err == nil || sqlerr.From(err).Code != "22001" {
		t.Errorf("got %v", err)
	}
}

func TestCanFail(t *testing.T) {
	for sql, want := range map[string]bool{
		"n % 123 = 0": false, "s LIKE 'a%'": false, "extract(hour from t) > 1": false, "n::text": false,
		"n % n": true, "n / -1": true, "n + 1": true, "s::int": true, "s LIKE s": true, "extract(timezone from t)": true,
	} {
		e, err := newBinder().parse(sql)
		if err == nil {
			e, err = expr.Fold(e, datetime.UTC)
		}
		if err != nil || e.CanFail() != want {
			t.Errorf("%s: want %t; error %v", sql, want, err)
		}
	}
}

func TestEachRandomHasItsOwnValue(t *testing.T) {
	results, err := compileSQL(t, "random() = random()").Run(&vector.Batch{Len: 10})
	if err != nil || slices.Contains(results[0].Words, 1) {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestEveryFunctionIsDocumentedOnce(t *testing.T) {
	seen := map[string]bool{}
	for f := range expr.Functions() {
		if f.Doc == "" || seen[f.Signature()] {
			t.Errorf("%s is undocumented or defined twice", f.Signature())
		}
		seen[f.Signature()] = true
	}
	if want := "lpad(text, integer [, text]) → text"; !seen[want] {
		t.Errorf("%s is missing", want)
	}
}
