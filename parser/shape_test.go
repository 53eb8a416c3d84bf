package parser

import "testing"

func TestShapeTakesOutOnlyLiteralsThatMeanWhatParametersDo(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT a FROM t WHERE b=1AND c":                   "",
		"SELECT a FROM t WHERE b=-1 AND c<>'x' LIMIT 2":    "SELECT a FROM t WHERE b= $1  AND c<> $2  LIMIT 2",
		"INSERT INTO t VALUES (1,f(2,3)),('a',4)":          "INSERT INTO t VALUES ( $1 ,f(2,3)),( $2 , $3 )",
		"SELECT a IN (1,2),(3,4) ORDER BY 1,2":             "SELECT a IN ( $1 , $2 ),(3,4) ORDER BY 1,2",
		"SELECT a IN (SELECT 1 ORDER BY b,1)":              "",
		"SELECT a='1'::interval day, b=INTERVAL '1' DAY":   "",
		"SELECT a=1, b=$1":                                 "",
		"SELECT a=- 1, b=E'\\n', c::numeric(3,2), f(d=>1)": "",
	} {
		if want == "" {
			want = sql
		}
		var shape Shape
		if !shape.Read(sql) || string(shape.Text) != want {
			t.Errorf("%s: got %s, want %s", sql, shape.Text, want)
		}
	}
}
