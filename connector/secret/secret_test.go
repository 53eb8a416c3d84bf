package secret_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func TestSQL(t *testing.T) {
	for sql, want := range map[string]string{
		`ALTER ROLE a PASSWORD 'hunter2'; SELECT 1`:                    `ALTER ROLE a PASSWORD '*'; SELECT 1`,
		`create user a password $x$hunter2$x$`:                         `create user a password '*'`,
		`CREATE SINK k WITH (topic = 't', sasl.password = E'hunter2')`: `CREATE SINK k WITH (topic = 't', sasl.password = '*')`,
		`CREATE TABLE t () WITH (url = 'postgres://u:hunter2@h/db')`:   `CREATE TABLE t () WITH (url = 'postgres://u:*@h/db')`,
		`CREATE TABLE t () WITH (url = 'postgres://u:12/34@h/db')`:     `CREATE TABLE t () WITH (url = '*')`,
		`CREATE TABLE t () WITH (url = 'host=h password=hunter2')`:     `CREATE TABLE t () WITH (url = '*')`,
		`CREATE SINK k WITH (url = 'https://h/a?t=1', headers = 'x')`:  `CREATE SINK k WITH (url = 'https://h/*?*', headers = '*')`,
		`CREATE SINK k WITH (key = 'id', header = true, path = 'a')`:   "",
		`CREATE TABLE users (password text)`:                           "",
		`SELECT * FROM users WHERE password = 'x'`:                     "",
	} {
		if want = strings.ReplaceAll(want, "*", secret.Mask); want == "" {
			want = sql
		}
		if got := secret.SQL(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSyntaxErrorsQuoteNoSecret(t *testing.T) {
	for _, sql := range []string{
		`CREATE USER a PASSWORD hunter2`, `CREATE USER a PASSWORD "hunter2"`, `CREATE USER a PASSWORD 'hunter2`,
		`CREATE USER a PASSWORD 'it'hunter2'`, `CREAT USER a PASSWORD 'hunter2'`, `CREATE USER a PASSWORD = 'hunter2'`,
		`CREATE USER a IDENTIFIED BY 'hunter2'`, `CREATE SINK k WITH (sasl_password 'hunter2') AS SELECT 1`,
	} {
		_, err := parser.Parse(sql)
		if err == nil {
			t.Fatalf("%s was parsed", sql)
		}
		if got := secret.Conceal(sqlerr.From(err), sql); got.Pos != 0 || strings.Contains(fmt.Sprint(*got), "hunter2") {
			t.Errorf("%s: %+v", sql, *got)
		}
	}
	const elsewhere = "CREATE USER a PASSWORD 'hunter2';\nSELEC 1"
	if _, err := parser.Parse(elsewhere); secret.Conceal(sqlerr.From(err), elsewhere).Pos == 0 {
		t.Error("an error on another line lost its position")
	}
}

func TestScrub(t *testing.T) {
	options := []ast.Option{{Name: "url", Value: "https://h/hooks/T0K3N"}, {Name: "sasl_password", Value: "hunter2"}}
	err := sqlerr.New("08006", `Post "https://h/hooks/T0K3N": refused`).WithDetail("No route /hooks/T0K3N for hunter2.")
	got := secret.Scrub(err, options)
	if text := got.Message + got.Detail; strings.Contains(text, "T0K3N") || strings.Contains(text, "hunter2") || !strings.Contains(text, "https://h/") {
		t.Error(text)
	}
}
