package postgres

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/parser/lexer"
)

// checkAgainstGrammar reports whether the fast path took sql. If it did, the grammar must give the same tree.
func checkAgainstGrammar(t *testing.T, sql string) (taken bool) {
	t.Helper()
	fast := lexer.NewScanner(sql, 1)
	general := fast
	got := LiteralInsert(&fast)
	if got == nil {
		if fast != general {
			t.Errorf("%q: declined, but consumed", sql)
		}
		return false
	}
	span, err := general.Statement()
	if err != nil {
		t.Fatal(err)
	}
	if want, err := Parser.Statement(span); err != nil || !reflect.DeepEqual(got, want) || fast != general {
		t.Errorf("%q: the grammar differs (error: %v)", sql, err)
	}
	return true
}

func TestLiteralInsert(t *testing.T) {
	taken := strings.Split(`0|7|-7|+7|2147483648|-2147483648|99999999999999999999|1.50|-0.0|.5|5.|1e3|1E-3|''|'it''s'|'é\<>"'|`+
		`NULL|True|false|DEFAULT|$1|$12::int|NULL::text|CAST(1 AS bigint)|date '2024-01-01'::timestamp|/* , */ 1`, "|")
	for _, typ := range simpleTypes {
		taken = append(taken, typ.word+" 'x'", "'x'::"+strings.ToUpper(typ.word))
	}
	declined := strings.Split("|007|-0|- 1|--1|-1::int|1+1|0x1F|1_0|1e|E'a'|$$a$$|'a'\n'b'|'a' 'b'|U&'a'|b'1'|a|(1)|now()|$99999999999|"+
		"interval '1' day|'1'::int[]|1::numeric(3)|1::int::int|DEFAULT::int|CAST(1 AS nothing)|CAST(1)|'open", "|")
	for _, value := range taken {
		if !checkAgainstGrammar(t, "INSERT INTO t VALUES ("+value+")") {
			t.Errorf("%q is not taken", value)
		}
	}
	for _, value := range declined {
		if checkAgainstGrammar(t, "INSERT INTO t VALUES ("+value+")") {
			t.Errorf("%q is taken", value)
		}
	}

	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2000 {
		sql := "insert into " + pick("T", `"T""x"`, "s.É", "values", "user", "a.b.c", "t AS x", strings.Repeat("é", 40)) +
			pick("", "", "(a)", `(time, "B")`, "(values)", "(left)", "(a[1])") + " values (" + pick(taken...)
		for range random.IntN(30) {
			sql += pick(",", " , ", "),(") + pick(taken...)
		}
		checkAgainstGrammar(t, sql+pick(")", ");", "); SELECT 1", ") RETURNING *", "),", ""))
	}
}
