package pgcdc

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/exec"
)

// A snapshot is a query of the whole table, as of where a new slot starts.
type snapshot struct {
	results *pgconn.MultiResultReader
	rows    *pgconn.ResultReader
	at      pglogrepl.LSN
	begun   bool
}

// errAltered has the engine start the feed again.
func errAltered(t table) error {
	return exec.Outage("%s has been altered in PostgreSQL, so it is read again", t.Name)
}

func (f *feed) startSnapshot(ctx context.Context) (err error) {
	s := new(snapshot)
	if s.at, err = f.createSlot(ctx); err != nil {
		return err
	}
	if err := f.lockTable(ctx); err != nil {
		return err
	}
	var names []string
	for _, declared := range f.Columns {
		names = append(names, pgpeer.Quote(declared.Name))
	}
	if s.results = f.replication.Exec(ctx, "SELECT "+strings.Join(names, ", ")+" FROM "+f.table.Name); !s.results.NextResult() {
		return pgpeer.Explain(s.results.Close())
	}
	s.rows, f.snapshot = s.results.ResultReader(), s
	return nil
}

// createSlot leaves a transaction open that sees just what was committed before the new slot's start.
// It waits for those that are writing.
func (f *feed) createSlot(ctx context.Context) (pglogrepl.LSN, error) {
	if err := f.dropSlot(ctx); err != nil {
		return 0, err
	}
	if err := f.publish(ctx); err != nil {
		return 0, err
	}
	if err := f.replication.Run(ctx, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return 0, err
	}
	slot, err := pglogrepl.CreateReplicationSlot(ctx, f.replication.PgConn, f.name, "pgoutput", pglogrepl.CreateReplicationSlotOptions{SnapshotAction: "USE_SNAPSHOT"})
	if err != nil {
		return 0, pgpeer.Explain(err)
	}
	return pglogrepl.ParseLSN(slot.ConsistentPoint)
}

// lockTable fails if the table has been rewritten since the snapshot was taken, to which it would look empty.
// The stream knows no row security, so a policy that would hide rows from the snapshot is an error too.
func (f *feed) lockTable(ctx context.Context) error {
	results, err := f.replication.Exec(ctx, "SET row_security = off; LOCK "+f.table.Name+" IN ACCESS SHARE MODE; "+fmt.Sprintf(family, f.table.OID)+
		"SELECT id FROM family JOIN pg_class ON oid = id WHERE relfilenode <> coalesce(pg_relation_filenode(id), 0)").ReadAll()
	if err == nil && len(results[len(results)-1].Rows) > 0 {
		return errAltered(f.table)
	}
	return pgpeer.Explain(err)
}

func (f *feed) readSnapshot(ctx context.Context) (exec.Change, error) {
	s := f.snapshot
	f.changes.Truncate, s.begun = !s.begun, true
	for s.rows.NextRow() {
		if err := f.changes.add(s.rows.Values(), 1); err != nil || f.changes.isFull() {
			return f.changes.Change, err
		}
	}
	f.snapshot = nil
	if err := s.results.Close(); err != nil {
		return exec.Change{}, pgpeer.Explain(err)
	}
	if err := f.replication.Run(ctx, "COMMIT"); err != nil {
		return exec.Change{}, err
	}
	f.taken = s.at
	return f.commit(s.at)
}
