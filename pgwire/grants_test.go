package pgwire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
)

const grantsSetup = `CREATE USER ann; CREATE ROLE readers; CREATE ROLE author; GRANT readers TO ann;
	CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (0, 'zero'); GRANT SELECT ON t TO readers, author;
	CREATE MATERIALIZED VIEW m AS SELECT k FROM t; ALTER MATERIALIZED VIEW m OWNER TO author; GRANT SELECT ON m TO readers`

func TestKeptPlansObeyLaterChanges(t *testing.T) {
	s := newSite(t, engine.Config{}, pgwire.Config{}, false)
	admin := s.login("streamsql")
	s.run(admin, grantsSetup+"; CREATE ROLE nobody; GRANT nobody TO ann")
	ann := s.login("ann")
	_, err := ann.Prepare(t.Context(), "read", "SELECT v FROM t WHERE k = $1", nil)
	must(t, err)
	read := func() error {
		return ann.ExecPrepared(t.Context(), "read", [][]byte{[]byte("0")}, nil, nil).Read().Err
	}
	warm := func() {
		for range 4 {
			must(t, read())
			s.run(ann, "SELECT v FROM t WHERE k = 0")
		}
	}
	warm()
	s.run(ann, "SET ROLE nobody")
	s.wantCode(read(), "42501")
	s.fails(ann, "SELECT v FROM t WHERE k = 0", "42501")
	s.run(ann, "RESET ROLE; BEGIN ISOLATION LEVEL REPEATABLE READ")
	warm()
	s.run(admin, "REVOKE SELECT ON t FROM readers")
	s.wantCode(read(), "42501")
	s.run(ann, "ROLLBACK; SET ROLE readers")
	s.run(admin, "REVOKE readers FROM ann")
	s.fails(ann, "SELECT * FROM m", "42501")
	expect(t, s.run(ann, "DISCARD ALL")+s.run(ann, "SELECT current_user"), "ann")
}

func TestEndlessReadsEndWithTheirRights(t *testing.T) {
	losses := []string{"REVOKE SELECT ON m FROM readers", "REVOKE readers FROM ann", "DROP ROLE ann", "REVOKE SELECT ON t FROM author"}
	for _, loss := range losses {
		s := newSite(t, engine.Config{}, pgwire.Config{}, false)
		admin := s.login("streamsql")
		s.run(admin, grantsSetup)
		var checks []func()
		for _, sql := range []string{"SUBSCRIBE m", "SELECT * FROM m EMIT CHANGES"} {
			results := s.login("ann").Exec(t.Context(), sql)
			if !results.NextResult() || !results.ResultReader().NextRow() {
				t.Fatal(results.Close())
			}
			paused := s.login("ann")
			s.run(paused, "BEGIN; DECLARE c CURSOR FOR "+sql+"; FETCH 10 c")
			checks = append(checks, func() {
				if results.ResultReader().NextRow() {
					t.Errorf("%s sent %s after %s", sql, results.ResultReader().Values(), loss)
				}
				s.wantCode(results.Close(), "42501")
				s.fails(paused, "FETCH 10 c", "42501")
			})
		}
		s.run(admin, "CREATE TABLE unrelated ()")
		s.run(admin, loss+"; INSERT INTO t VALUES (1, 'later')")
		s.run(admin, "FLUSH")
		for _, check := range checks {
			check()
		}
	}
}

func TestNothingShowsWhatItShouldNot(t *testing.T) {
	s := newSite(t, engine.Config{}, pgwire.Config{}, false)
	admin := s.login("streamsql")
	s.run(admin, grantsSetup+`; CREATE TABLE hidden (k int PRIMARY KEY, v text CHECK (v <> ''), n int); INSERT INTO hidden VALUES (1, 'hunter2', 1);
		CREATE MATERIALIZED VIEW ratio AS SELECT length(v) / n AS r FROM hidden; CREATE VIEW over AS SELECT length(v) / n AS r FROM hidden;
		GRANT SELECT ON ratio, over TO ann; GRANT UPDATE ON hidden TO ann; GRANT CREATE ON SCHEMA public TO ann`)
	ann, watcher := s.login("ann"), s.login("streamsql")
	s.run(admin, "UPDATE hidden SET n = 0")
	expect(t, s.fails(admin, "SELECT * FROM ratio", "22012").Detail, "hunter2")
	var shown []any
	for _, sql := range []string{"SELECT * FROM ratio", "SUBSCRIBE ratio", "SELECT * FROM over EMIT CHANGES", "CREATE MATERIALIZED VIEW mine AS SELECT * FROM over; TABLE mine"} {
		shown = append(shown, s.fails(ann, sql, "22012"))
	}
	shown = append(shown, s.fails(ann, "DECLARE c CURSOR WITH HOLD FOR SELECT * FROM over EMIT CHANGES; FETCH c", "22012"))
	for range 3 { // so that its plan is kept
		shown = append(shown, s.fails(ann, "UPDATE hidden SET k = NULL", "23502"))
	}
	shown = append(shown, s.run(ann, "SELECT * FROM streamsql.views"))

	shown = append(shown, s.fails(ann, fmt.Sprintf("SELECT pg_terminate_backend(%d)", admin.PID()), "42501"))
	s.run(admin, "SELECT 'hunter2'")
	shown = append(shown, s.run(ann, "SELECT * FROM pg_stat_activity"))
	s.run(admin, "ALTER ROLE streamsql PASSWORD 'hunter2'")
	shown = append(shown, s.run(watcher, "SELECT * FROM pg_stat_activity"), s.run(watcher, "SELECT * FROM pg_authid, pg_shadow, pg_roles"))
	for sql, code := range map[string]string{
		"ALTER ROLE ann PASSWORD hunter2": "42601",
		"CREATE SINK k WITH (connector = 'nothing', url = 'pg://u:hunter2@h/db') AS SELECT k FROM t": "22023",
	} {
		refusal := s.fails(admin, sql, code)
		if shown = append(shown, refusal); refusal.Position != 0 {
			t.Errorf("psql would print the line of %s", sql)
		}
	}
	if text := fmt.Sprint(shown...); strings.Contains(text, "hunter2") || strings.Contains(text, "SCRAM") {
		t.Error(text)
	}
}
