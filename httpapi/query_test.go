package httpapi

import (
	"testing"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
)

func TestQueries(t *testing.T) {
	s := newSite(t, engine.Config{}, "CREATE TABLE t (n bigint PRIMARY KEY)")
	for body, want := range map[string]string{
		`{"sql": "SELECT $1::bigint + 1 AS n, $2::numeric, $3::text, $4::int[], $5::jsonb, $6::date, 'NaN'::float8",
		  "params": [9007199254740992, 0.10000000000000000000001, "'; --", [1,
		  null], {"a": 1}, null]}`: `200 {"columns":[{"name":"n","type":"bigint"},…"rows":[[9007199254740993,0.10000000000000000000001,"'; --",[1,null],{"a": 1},null,"NaN"]],"command":"SELECT 1"}`,
		`{"sql": "INSERT INTO t VALUES ($1)", "params": ["7"]}`: `200 {"command":"INSERT 0 1"}`,
		`{"sql": "DROP TABLE IF EXISTS u"}`:                     `200 {"notices":[{"code":"00000"…"command":"DROP TABLE"}`,
		`{"sql": "SELECT 'é', m FROM t"}`:                       `400 {"error":{"code":"42703"…"position":13`,
		`{"sql": "SELECT $1::int", "params": ["x"]}`:            `400 …22P02…parameter $1`,
		`{"sql": "SELECT $1::int"}`:                             `400 …08P01`,
		`{"query": "SELECT 1"}`:                                 `400 …08P01`,
		`{"sql": "SELECT 1; SELECT 2"}`:                         `400 …42601`,
		`{"sql": ""}`:                                           `400 …42601`,
		`{"sql": "BEGIN"}`:                                      `400 …0A000`,
		`{"sql": "SUBSCRIBE t"}`:                                `400 …0A000…/v1/changes`,
		`{"sql": "COPY t FROM STDIN"}`:                          `400 …0A000`,
	} {
		s.post("/v1/query", body, want, asJSON)
	}
	s.rows("TABLE t", "[[7]]")
	s.sql("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(30)", "503 …57P01")
	s.sql("SELECT repeat('x', 100) FROM generate_series(1, 20000)", `200 …"command":"SELECT 20000"}`)
	s.sql("SELECT repeat('x', 100), 1 / (100000 - n) FROM generate_series(1, 100000) AS n", `200 …"error":{"code":"22012"…unexpected EOF`)
}

func TestOtherOriginsAreRefused(t *testing.T) {
	const login = "Login: streamsql:secret"
	for _, password := range []string{"", "secret"} {
		s := startSite(t, engine.Config{}, endpoint.Config{}, false, password)
		s.sql("CREATE TABLE t (n int)", "200 ", login)
		for _, page := range [][]string{
			{"Origin: https://other.example", "Sec-Fetch-Site: cross-site"},
			{"Origin: http://127.0.0.1:1", "Sec-Fetch-Site: same-site"},
			{"Sec-Fetch-Site: cross-site"},
			{"Origin: https://other.example"},
			{"Origin: null"},
			{"Host: other.example", "Origin: http://other.example", "Sec-Fetch-Site: same-origin"},
			{"Host: localhost.other.example"},
			{"Host: 0.0.0.0"},
		} {
			page = append(page, login)
			s.sql("INSERT INTO t VALUES (1)", "403 …28000", page...)
			s.post("/v1/rows/t", `{"n": 1}`, "403 …28000", append(page, asJSON)...)
			s.expect(s.do("GET /v1/changes/t", nil, page...), "403 …28000")
			s.expect(s.do("OPTIONS /v1/query", nil, page...), "405 ")
		}
		for _, form := range []string{"", "text/plain", "application/x-www-form-urlencoded", "multipart/form-data"} { // from a browser that says nothing
			s.post("/v1/query", `{"sql": "INSERT INTO t VALUES (1)"}`, "415 ", login, "Content-Type: "+form)
			s.post("/v1/rows/t", `{"n": 1}`, "415 ", login, "Content-Type: "+form)
		}
		s.sql("TABLE t", `200 …"rows":[]`, login, "Origin: "+s.url, "Sec-Fetch-Site: same-origin")
		s.sql("SELECT 1", "200 ", login, "Host: [::1]:80")
	}
}

func TestUsersAndGrants(t *testing.T) {
	const root, ann = "Login: streamsql:secret", "Login: ann:first"
	s := startSite(t, engine.Config{}, endpoint.Config{}, true, "secret")
	s.expect(s.url, "https://")
	for _, sql := range []string{"CREATE TABLE t (n int)", "CREATE USER ann PASSWORD 'first'", "ALTER ROLE ann SET sql_dialect = 'mysql'"} {
		s.sql(sql, "200 ", root, "Host: db.example")
	}
	s.sql("SELECT 1", "401 …28P01")
	s.sql("SELECT 1", "401 …28P01", "Login: streamsql:first")
	s.post("/v1/rows/t", `{"n": 1}`, "200 ", asJSON, root, "Idempotency-Key: k")
	s.post("/v1/rows/t", `{"n": 1}`, "403 …42501", asJSON, ann, "Idempotency-Key: k")
	s.expect(s.do("GET /v1/changes/t", nil, ann), "403 …42501")

	s.sql("GRANT SELECT, INSERT ON t TO ann", "200 ", root)
	s.post("/v1/rows/t", `{"n": 2}`, `200 {"rows":1}`, asJSON, ann, "Idempotency-Key: k")
	follower := s.follow("t", ann)
	s.expect(follower.next(), "event: snapshot")
	s.sql("REVOKE SELECT ON t FROM ann", "200 ", root)
	s.expect(follower.next(), "event: failure…42501")
	s.sql("ALTER ROLE ann PASSWORD 'second'", "200 ", root)
	s.sql("SELECT 1", "401 ", ann)

	startSite(t, engine.Config{}, endpoint.Config{AllowCleartext: true}, true, "").sql("SELECT 1", "403 …until a password is set")
	proxied := startSite(t, engine.Config{}, endpoint.Config{AllowCleartext: true}, true, "secret")
	proxied.expect(proxied.url, "http://")
	proxied.sql("SELECT 1", "200 ", root, "Host: db.example")
}
