package pgsink

import (
	"context"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// A ledger is a sink's row in a table that all sinks into one schema share.
type ledger struct {
	session      *pgpeer.Session
	table, token string
	arrived      int64
}

// openLedger writes the row to read it, which waits for any commit that an earlier session has under way.
func openLedger(ctx context.Context, session *pgpeer.Session, target pgpeer.Relation, token string) (ledger, error) {
	l := ledger{session: session, table: target.Schema + ".streamsql_sinks", token: token}
	_, err := session.Find(ctx, l.table) // IF NOT EXISTS would need the right to create even if it did
	if pgpeer.Is(err, pgerrcode.UndefinedTable) {
		create := "CREATE TABLE IF NOT EXISTS " + l.table + " (sink text PRIMARY KEY, target text, delivered bigint NOT NULL)"
		if err = session.Run(ctx, create); pgpeer.Is(err, pgerrcode.InsufficientPrivilege) {
			err = sqlerr.From(err).WithHint("The sink counts what it has sent in a table. Run this there, and grant SELECT, INSERT and UPDATE on it: %s", create)
		}
	}
	if err != nil {
		return l, err
	}
	rows, err := session.Query(ctx, "INSERT INTO "+l.table+" VALUES ($1, $2, 0) ON CONFLICT (sink) DO UPDATE SET target = $2 RETURNING delivered", token, target.Name)
	if err == nil {
		l.arrived, err = strconv.ParseInt(rows[0][0], 10, 64)
	}
	return l, err
}

// expect refuses to leave a gap before a delivery.
func (l *ledger) expect(number int64) error {
	if number == l.arrived+1 {
		return nil
	}
	return exec.Gone("PostgreSQL has only %d of the %d deliveries that it had committed", l.arrived, number-1).
		WithDetail("It has been restored to an earlier time, or %s has been changed.", l.table).WithHint("Drop the sink, and create it again.")
}

// advance is part of the open transaction. It fails if another session has written for this sink.
func (l *ledger) advance(ctx context.Context, number int64) error {
	rows, err := l.session.Query(ctx, "UPDATE "+l.table+" SET delivered = $1 WHERE sink = $2 AND delivered = $3 RETURNING 1",
		strconv.FormatInt(number, 10), l.token, strconv.FormatInt(l.arrived, 10))
	if l.arrived = number; err == nil && len(rows) == 0 {
		return exec.Outage("the sink's row in %s has been changed by another session", l.table)
	}
	return err
}
