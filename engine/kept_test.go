package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// In a template, ? is a number and @ a string.
var keptTemplates = []string{
	"SELECT * FROM t WHERE id = ?",
	"SELECT * FROM v WHERE id IN (?, ?, 3) AND s <> @",
	"SELECT id FROM t WHERE id >= ? AND id < ? + 2 ORDER BY id LIMIT 2",
	"SELECT id, 1 FROM t WHERE id IN (SELECT n FROM t ORDER BY n + ?, 1) ORDER BY 2, 1",
	"SELECT id FROM t WHERE id = ANY (ARRAY[?, 2]) OR ? = 1",
	"SELECT id, CASE WHEN ? = 0 THEN 0 ELSE 6 / (0 + ?) END, 6 / (0 + ?) FROM t WHERE id = ?",
	"SELECT n = ?, count(*) FROM t GROUP BY n = ?",
	"SELECT id FROM (SELECT id, row_number() OVER (ORDER BY id) r FROM t) x WHERE r <= ?",
	"SELECT a.id, b.s FROM t a LEFT JOIN t b ON a.n = b.id WHERE b.n > ? AND a.s LIKE @ || '%'",
	"SELECT now()::text, now()::date + ?, localtimestamp, current_date",
	"SELECT current_setting('search_path'), 'today'::date, 1 + ?",
	"SELECT id FROM t WHERE at < @",
	"SELECT id FROM t WHERE id = ? LIMIT ?",
	"INSERT INTO t (id, n, s) VALUES (?, ?, @)",
	"INSERT INTO t (id, s) VALUES (?, 'a' || @), (?, NULL) RETURNING id, at, n + ?",
	"INSERT INTO t (id, n, serial) VALUES (?, length(@), DEFAULT)",
	"INSERT INTO t (id, n) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET n = excluded.n + ? WHERE t.n <> ? RETURNING n",
	"UPDATE t SET n = n + ?, s = @ WHERE id = ? RETURNING s",
	"DELETE FROM t WHERE id = ? AND n > ?",
}

var keptUpheavals = []string{
	"SET TimeZone = 'Asia/Tokyo'", "SET TimeZone = 'UTC'", "SET search_path = other, public", "RESET search_path",
	"CREATE OR REPLACE VIEW v AS SELECT id, s FROM t WHERE n > 1", "CREATE OR REPLACE VIEW v AS SELECT id, s FROM t",
	"CREATE INDEX i ON t (n)", "DROP INDEX i", "ALTER TABLE t ADD COLUMN extra int DEFAULT 7",
	"BEGIN", "ROLLBACK", "COMMIT", "COMMIT",
}

const keptSchema = `CREATE TABLE t (id bigint PRIMARY KEY, n int DEFAULT 1 CHECK (n < 5), s varchar(3), at timestamptz DEFAULT now(), serial serial);
	CREATE VIEW v AS SELECT id, s FROM t; CREATE SCHEMA other; CREATE TABLE other.t (id int PRIMARY KEY, n numeric, s int)`

// outcome gives a statement's tag and rows, or its error with the position.
func (r *rig) outcome(sql string, prepared *session.Statement, texts []string) string {
	var result collector
	tag, err := func() (string, error) {
		if prepared == nil {
			statements, err := r.session.Parse(sql)
			if err != nil {
				return "", err
			}
			prepared = statements[0]
		}
		args, err := r.arguments(prepared, texts)
		if err != nil {
			return "", err
		}
		tag, err := r.session.Execute(r.tb.Context(), prepared, args, &result)
		return tag, errors.Join(err, r.session.Sync(r.tb.Context(), &result))
	}()
	if err != nil {
		r.session.Abort()
		return fmt.Sprint(sqlerr.From(err).Message, " at ", sqlerr.From(err).Pos)
	}
	slices.Sort(result.rows)
	return fmt.Sprint(tag, result.rows)
}

func (r *rig) arguments(st *session.Statement, texts []string) (args []*vector.Vector, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	d, err := r.session.Describe(st, nil)
	for i := 0; err == nil && i < len(texts); i++ {
		args = append(args, vector.New(d.Params[i]))
		if args[i].AppendNull(); texts[i] != "NULL" {
			args[i].Nulls = nil
			args[i].Words[0], err = form.TextParser(d.Params[i].Type(), datetime.UTC)(args[i], []byte(strings.Trim(texts[i], "'")))
		}
	}
	return args, err
}

// fill returns a template with random literals, the same with parameters, and the literals.
func (r *rig) fill(template string) (literal, parameterized string, values []string) {
	choices := map[rune][]string{
		'?': {"0", "1", "2", "3", "4", "5", "6", "1", "2", "3", "-1", "2.5", "NULL", "5000000000"},
		'@': {"'a'", "'b'", "'1'", "''", "'long'", "'now'", "'2030-01-02'", "NULL"},
	}
	for _, c := range template {
		if choices[c] == nil {
			literal, parameterized = literal+string(c), parameterized+string(c)
			continue
		}
		values = append(values, choices[c][r.rand.IntN(len(choices[c]))])
		literal, parameterized = literal+values[len(values)-1], fmt.Sprint(parameterized, "$", len(values))
	}
	return literal, parameterized, values
}

func TestKeptPlansAnswerAsFreshOnes(t *testing.T) {
	kept, fresh := newRig(t, 1), newRig(t, 1)
	kept.run(keptSchema)
	fresh.run(keptSchema)
	prepared := map[string]*session.Statement{}
	for step := range 6000 {
		sql, parameterized, values := kept.fill(keptTemplates[kept.rand.IntN(len(keptTemplates))])
		var st *session.Statement
		switch {
		case step%150 == 0:
			sql, values = keptUpheavals[kept.rand.IntN(len(keptUpheavals))], nil
		case kept.session.Status() == session.Failed:
			sql, values = "ROLLBACK", nil
		case step%2 == 0:
			values = nil
		case prepared[parameterized] == nil:
			statements, err := kept.session.Parse(parameterized)
			kept.must(err)
			prepared[parameterized] = statements[0]
			fallthrough
		default:
			sql, st = parameterized, prepared[parameterized]
		}
		kept.clock.Advance(time.Minute)
		fresh.clock.Advance(time.Minute)
		unseen := fmt.Sprintf("%s -- %d", sql, step)
		if got, want := kept.outcome(sql, st, values), fresh.outcome(unseen, nil, values); got != want {
			t.Fatalf("step %d: %s with %v\ngot  %s\nwant %s", step, sql, values, got, want)
		}
	}
}

func TestRepeatedStatementsAreNotPlannedAgain(t *testing.T) {
	r := newRig(t, 1)
	r.run(keptSchema)
	for _, template := range []string{"SELECT s FROM v WHERE id = %d AND s = 'a'", "UPDATE t SET n = 2, at = now() WHERE id = -%d RETURNING id"} {
		n := 0
		allocations := func(template string) float64 {
			return testing.AllocsPerRun(100, func() { n++; r.run(fmt.Sprintf(template, n)) })
		}
		if kept, fresh := allocations(template), allocations(template+" -- %[1]d"); kept > fresh/3 {
			t.Errorf("%s: %v allocations when repeated, and %v when new", template, kept, fresh)
		}
	}
}
