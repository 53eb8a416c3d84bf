package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/sqllogictest"
)

// A follower keeps a copy of a relation, as a careful client does: it applies an epoch once that is whole.
type follower struct {
	relation string
	epoch    int // the last whole one, or zero
	rows     map[string]int
}

// follow subscribes, and hangs up when enough is true of the number of rows that it has read, or the server goes.
func (f *follower) follow(t *testing.T, conn *pgconn.PgConn, enough func(read int) bool) {
	defer conn.Conn().Close()
	sql := "SUBSCRIBE " + f.relation
	if f.epoch > 0 {
		sql += " AFTER " + strconv.Itoa(f.epoch)
	}
	result, pending := conn.ExecParams(testContext(t), sql+" WITH (progress)", nil, nil, nil, nil), map[string]int{}
	for read := 0; !enough(read); read++ {
		if !result.NextRow() {
			if _, err := result.Close(); isRefusal(err) || err == nil {
				t.Fatalf("%s ended: %v", sql, err)
			}
			return
		}
		values := result.Values()
		epoch, _ := strconv.Atoi(string(values[0]))
		if epoch < f.epoch || epoch == f.epoch && read > 0 {
			t.Fatalf("%s: epoch %d after %d was whole", sql, epoch, f.epoch)
		}
		if op := string(values[1]); op != "p" {
			pending[strings.Trim(fmt.Sprintf("%s", values[2:]), "[]")] += map[string]int{"+": 1, "-": -1}[op]
			continue
		}
		for row, change := range pending {
			if f.rows[row] += change; change == 0 || f.rows[row] < 0 {
				t.Fatalf("%s: epoch %d changes row %q by %d, to %d", sql, epoch, row, change, f.rows[row])
			}
		}
		f.epoch, pending = epoch, map[string]int{}
	}
}

// catchUp requires the copy to equal the relation, which nobody may be changing.
func (f *follower) catchUp(t *testing.T, server sqllogictest.Server) {
	conn := connect(t, server)
	now := position(t, conn, f.relation)
	f.follow(t, connect(t, server), func(int) bool { return f.epoch >= now })
	want := map[string]int{}
	for _, row := range query(t, conn, "TABLE "+f.relation) {
		want[row]++
	}
	maps.DeleteFunc(f.rows, func(_ string, count int) bool { return count == 0 })
	if len(want) == 0 || !maps.Equal(f.rows, want) {
		t.Fatalf("the copy of %s has %d rows, which are not its %d", f.relation, len(f.rows), len(want))
	}
}

// position returns the latest epoch.
func position(t *testing.T, conn *pgconn.PgConn, relation string) int {
	query(t, conn, "DECLARE now CURSOR WITH HOLD FOR SUBSCRIBE "+relation+" WITH (snapshot = false, progress)")
	epoch, err := strconv.Atoi(strings.Fields(query(t, conn, "FETCH now")[0])[0])
	must(t, err)
	query(t, conn, "CLOSE now")
	return epoch
}

// isRefusal tells an error that the server sent from a lost connection.
func isRefusal(err error) bool { return errors.As(err, new(*pgconn.PgError)) }

// churn makes so many changes to the table accounts that its log, and those of its views, are compacted often.
func churn(t *testing.T, conn *pgconn.PgConn, random *rand.Rand) error {
	first := random.IntN(400)
	return conn.Exec(testContext(t), fmt.Sprintf(
		`INSERT INTO accounts SELECT n, 0 FROM generate_series(%d, %d) n ON CONFLICT (id) DO UPDATE SET balance = (accounts.balance + excluded.id) %% 50;
		DELETE FROM accounts WHERE id %% 37 = %d`, first, first+random.IntN(300), random.IntN(37))).Close()
}

func TestSubscribersResumeAfterCutsAndKills(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	server := startServer(t, t.TempDir(), "--checkpoint-interval", "10ms")
	query(t, connect(t, server), `CREATE TABLE accounts (id int PRIMARY KEY, balance int);
		CREATE MATERIALIZED VIEW totals AS SELECT sum(balance) AS total, count(*) FROM accounts GROUP BY id / 2`)
	followers := []*follower{{relation: "totals", rows: map[string]int{}}, {relation: "accounts", rows: map[string]int{}}}
	for cut := range 100 {
		conn, own, kills := connect(t, server), rand.New(rand.NewPCG(5, uint64(cut))), cut%10 == 9
		var writing sync.WaitGroup
		stop := make(chan struct{})
		writing.Go(func() {
			for err := error(nil); err == nil; {
				select {
				case <-stop:
					return
				default:
				}
				if err = churn(t, conn, own); isRefusal(err) {
					t.Error(err)
				}
			}
		})
		for i, f := range slices.Backward(followers) {
			most := random.IntN(1500)
			f.follow(t, connect(t, server), func(read int) bool {
				if read == most && kills && i == 0 {
					server.Kill() // and it reads on, as far as the server had sent
				}
				return read == most && (!kills || i > 0)
			})
		}
		close(stop)
		if writing.Wait(); kills {
			must(t, server.Restart())
		}
	}
	for _, f := range followers {
		f.catchUp(t, server)
	}
}

func TestChangeRetention(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	server := startServer(t, dataDir, "--checkpoint-interval", "10ms")
	conn, stuck := connect(t, server), connect(t, server)
	query(t, conn, `CREATE TABLE t WITH (change_retention = '0 seconds') AS SELECT generate_series(1, 3000) AS n;
		CREATE MATERIALIZED VIEW small WITH (change_retention = '1 hour, 10 kB') AS TABLE t;
		CREATE MATERIALIZED VIEW kept AS TABLE t`)
	kept := &follower{relation: "kept", rows: map[string]int{}}
	kept.catchUp(t, server)
	query(t, stuck, "DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE t WITH (snapshot = false)")

	forgotten := func(relation string) bool {
		defer query(t, conn, "ROLLBACK")
		return sqlState(t, conn, fmt.Sprintf("BEGIN; DECLARE c CURSOR FOR SUBSCRIBE %s AFTER %d", relation, kept.epoch)) == "55000"
	}
	for ctx := testContext(t); !forgotten("t") || !forgotten("small"); must(t, ctx.Err()) {
		query(t, conn, "UPDATE t SET n = n + 3000")
	}
	if code := sqlState(t, stuck, "FETCH c"); code != "55000" {
		t.Errorf("a subscriber that fell behind got %q", code)
	}

	must(t, server.Stop())
	server = startServer(t, dataDir)
	if conn = connect(t, server); !forgotten("t") || !forgotten("small") {
		t.Error("a restart lost count of what had been forgotten")
	}
	kept.catchUp(t, server)
}
