package httpapi

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
)

func TestScripts(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE TABLE t (n bigint)")
	for _, c := range [][2]string{
		{`SET TimeZone = 'Asia/Tokyo'; SELECT 9007199254740993 AS n, NULL, '"', to_timestamp(0)`,
			`200 {"command":"SET"}` + "\n…" + `{"columns":[{"name":"n","type":"bigint"}…{"rows":[["9007199254740993",null,"\"","1970-01-01 09:00:00+09"]]}…{"command":"SELECT 1"}`},
		{"DROP TABLE IF EXISTS u; BEGIN; INSERT INTO t VALUES (1); COMMIT", `200 …{"notice":{"code":"00000"…{"command":"COMMIT"}`},
		{"INSERT INTO t VALUES (2); SELECT 'é', m; INSERT INTO t VALUES (-1)", `200 …INSERT 0 1…{"error":{"code":"42703"…"position":39`},
		{"BEGIN; INSERT INTO t VALUES (-2)", `200 …{"error":{"code":"25001"`},
		{"INSERT INTO t VALUES (-3); SELEC", `400 {"error":{"code":"42601"…"position":28`},
		{"SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(30)", `200 …{"error":{"code":"57P01"`},
	} {
		s.post("/v1/script", c[0], c[1], asSQL)
	}
	s.post("/v1/script", `{"sql": "SELECT $1", "params": [1]}`, "400 …08P01", asJSON)
	s.rows("SELECT n FROM t ORDER BY n", "[[1],[2]]")
}

func TestContinuousQueryLastsAsLongAsItsConnection(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)")
	reply, err := s.open("POST /v1/script", strings.NewReader("SELECT sum(n) FROM t EMIT CHANGES"), asSQL)
	must(t, err)
	lines := bufio.NewScanner(reply.Body)
	upTo := func(last string) (text string) {
		for lines.Scan() && lines.Text() != last {
			text += lines.Text()
		}
		must(t, lines.Err())
		return text
	}
	const emitted, filler = `{"emitted":true}`, "{}"
	s.expect(upTo(emitted), `…"name":"_op"…"continuous":true…["+","1"]`)
	upTo(filler)
	s.sql("INSERT INTO t VALUES (2)", "200 ")
	s.expect(upTo(emitted), `…["-","1"]…["+","3"]`)

	const sessions = "SELECT count(*) FROM pg_stat_activity"
	s.rows(sessions, "[[2]]")
	must(t, reply.Body.Close())
	for began := time.Now(); !strings.Contains(s.do("POST /v1/query", strings.NewReader(sessions), asSQL), "[[1]]"); time.Sleep(time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatal("the query has outlived its connection")
		}
	}
}

func TestALinkOpensTheConsoleAndNothingElse(t *testing.T) {
	s := startSite(t, engine.Config{}, endpoint.Config{}, false, "secret")
	const link = "Sec-Fetch-Site: cross-site"
	reply, err := s.open("GET /", nil, link)
	must(t, err)
	must(t, reply.Body.Close())
	s.expect(reply.Status+reply.Header.Get("Content-Security-Policy"), "200 …default-src 'none'…frame-ancestors 'none'")
	s.expect(s.do("GET /console/js/main.js", nil), "200 ")
	s.expect(s.do("GET /console/js/", nil), "404 ")
	s.post("/v1/script", "SELECT 1", "401 ", asSQL)
	s.post("/v1/script", "SELECT 1", "403 …28000", asSQL, link, "Login: streamsql:secret")
}
