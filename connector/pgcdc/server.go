package pgcdc

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pglogrepl"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// The versions of PostgreSQL from which pgoutput sends logical messages, and generated columns.
const (
	sendsMessages  = 14
	sendsGenerated = 18
)

const recreateHint = "Drop the table, and create it again."

func (f *feed) version() int {
	var major int
	_, _ = fmt.Sscanf(f.control.ParameterStatus("server_version"), "%d", &major) // zero is refused as too old
	return major
}

// connect opens both sessions, if the server is fit for change capture.
func (f *feed) connect(ctx context.Context) (err error) {
	if f.control, err = f.peer.Connect(ctx); err != nil {
		return err
	}
	if f.version() < sendsMessages {
		return sqlerr.Unsupported("change capture from PostgreSQL before version %d", sendsMessages)
	}
	rows, err := f.control.Query(ctx, "SELECT current_setting('wal_level'), quote_ident(current_user)")
	if err != nil {
		return err
	}
	if level := rows[0][0]; level != "logical" {
		return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "change capture needs wal_level = logical, but PostgreSQL has %q", level).
			WithHint("Run ALTER SYSTEM SET wal_level = logical there, and restart it.")
	}
	if f.replication, err = f.peer.ConnectForReplication(ctx); pgpeer.Is(err, pgerrcode.InsufficientPrivilege) {
		return sqlerr.From(err).WithHint("Run ALTER ROLE %s REPLICATION there.", rows[0][1])
	}
	return err
}

func (f *feed) checkPrivileges(ctx context.Context) error {
	rows, err := f.control.Query(ctx, `SELECT CASE
		WHEN NOT pg_has_role(relowner, 'USAGE') THEN format('GRANT %s TO %I', relowner::regrole, current_user)
		WHEN NOT has_database_privilege(current_database(), 'CREATE') THEN format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)
		END FROM pg_class WHERE oid = $1`, f.table.OID)
	if err != nil || len(rows) == 0 || rows[0][0] == "" {
		return err
	}
	return sqlerr.New(pgerrcode.InsufficientPrivilege, "permission denied to publish %s in PostgreSQL", f.table.Name).
		WithDetail("The role must have the rights of the table's owner, and CREATE on the database.").WithHint("Run %s there.", rows[0][0])
}

// publish must come before the slot is made, which reads the catalog as it was at each change.
func (f *feed) publish(ctx context.Context) error {
	options := "publish_via_partition_root = true"
	if f.version() >= sendsGenerated {
		options += ", publish_generated_columns = stored"
	}
	err := f.control.Run(ctx, fmt.Sprintf("DROP PUBLICATION IF EXISTS %[1]s; CREATE PUBLICATION %[1]s FOR TABLE ONLY %s WITH (%s)", f.name, f.table.Name, options))
	if err == nil {
		f.table.published, err = f.publicationVersion(ctx)
	}
	return err
}

// publicationVersion names the transactions that last wrote it, so it tells even of a change that has been undone.
// pgoutput says nothing of what a list of actions or a row filter leaves out.
func (f *feed) publicationVersion(ctx context.Context) (string, error) {
	rows, err := f.control.Query(ctx, `SELECT string_agg(concat(p.xmin, '/', r.xmin), ' ' ORDER BY r.oid)
		FROM pg_publication AS p JOIN pg_publication_rel AS r ON prpubid = p.oid WHERE pubname = $1`, f.name)
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}

// checkSlot refuses one that would not send all that follows a position. PostgreSQL itself would start later, and say nothing.
func (f *feed) checkSlot(ctx context.Context, from pglogrepl.LSN) error {
	rows, err := f.control.Query(ctx, `SELECT CASE
		WHEN slot_name IS NULL THEN 'The slot has been dropped, or did not survive a failover.'
		WHEN wal_status = 'lost' THEN 'The slot has been invalidated, as when it falls behind by more than max_slot_wal_keep_size.'
		WHEN confirmed_flush_lsn > $2 THEN 'Something else has read from the slot, such as another copy of this data directory.'
		WHEN pg_current_wal_lsn() < $2 THEN 'The server has been restored to an earlier time.'
		WHEN NOT EXISTS (SELECT FROM pg_publication_rel JOIN pg_publication AS p ON p.oid = prpubid WHERE pubname = $1 AND prrelid = $3)
			THEN 'The publication of that name has been dropped or altered.'
		END FROM (SELECT) AS one LEFT JOIN pg_replication_slots ON slot_name = $1`, f.name, from.String(), f.table.OID)
	if err != nil || rows[0][0] == "" {
		return err
	}
	return exec.Gone("replication slot %q no longer has the changes to %s", f.name, f.table.Name).WithDetail("%s", rows[0][0]).WithHint(recreateHint)
}

// dropSlot first ends any session that still holds it for a client which is gone.
func (f *feed) dropSlot(ctx context.Context) error {
	_, err := f.control.Query(ctx, "SELECT pg_terminate_backend(active_pid, $2) FROM pg_replication_slots WHERE slot_name = $1",
		f.name, strconv.FormatInt(pgpeer.Patience.Milliseconds()/2, 10))
	if err == nil {
		_, err = f.control.Query(ctx, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1", f.name)
	}
	return err
}

func (f *feed) Drop(ctx context.Context) (err error) {
	if f.control, err = f.peer.Connect(ctx); pgpeer.Is(err, pgerrcode.InvalidCatalogName) {
		return nil // they went with their database
	}
	if err == nil {
		err = f.dropSlot(ctx)
	}
	if err != nil {
		return err
	}
	return f.control.Run(ctx, "DROP PUBLICATION IF EXISTS "+f.name)
}
