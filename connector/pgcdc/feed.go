// Package pgcdc follows a table of PostgreSQL's by logical replication.
//
// Each table has a publication and a slot of its own. The slot is made in the transaction that reads the snapshot, so its
// stream starts just after that. Until the snapshot is durable there is no position, and a new start makes a new slot.
//
// The slots of a database tell of one log, in which an LSN is a place. So the engine can stop all at the same transaction.
//
// Some DDL changes rows and sends nothing: ALTER COLUMN, and attaching, detaching or truncating a partition. So a position
// has the table's shape, which is watched. When that differs, or the publication is altered, a new snapshot replaces the rows.
package pgcdc

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
)

// A position is past every transaction that committed before its LSN.
type position struct {
	LSN   pglogrepl.LSN
	Shape uint64
	// Published is the version of the publication under which the rows came.
	Published string
	// Strayed says that rows have come from a partition which is not in the Shape. It may be gone again, and have left no other sign.
	Strayed bool `json:",omitempty"`
}

type feed struct {
	spec.Spec
	peer *pgpeer.Peer
	name string // of the slot, the publication and the marks that Goal writes; it needs no quotes

	control, replication *pgpeer.Session
	table                table
	strayed              bool // as in a position
	changes              *changes
	snapshot             *snapshot // nil unless one is being read
	stream               *stream   // nil until the snapshot has been read
	// A position may be anywhere from taken, which is past the changes so far and all that is durable. The last was at reached.
	taken, reached pglogrepl.LSN
}

// New checks the options, and connects to nothing.
func New(given spec.Spec) (exec.Feed, error) {
	peer, err := pgpeer.New(given.Options, nil)
	return &feed{Spec: given, peer: peer, name: "streamsql_" + strings.ToLower(given.Token), changes: newChanges(given)}, err
}

func (f *feed) Check(ctx context.Context) (err error) {
	if err := f.connect(ctx); err != nil {
		return err
	}
	if f.table, err = f.inspect(ctx); err != nil {
		return err
	}
	return f.checkPrivileges(ctx)
}

func (f *feed) Start(ctx context.Context, saved []byte) (err error) {
	if err := f.connect(ctx); err != nil {
		return err
	}
	if f.table, err = f.inspect(ctx); err != nil {
		return err
	}
	if saved == nil {
		return f.startSnapshot(ctx)
	}
	var at position
	if err := json.Unmarshal(saved, &at); err != nil {
		return err
	}
	if f.table.differsFrom(at.Shape, at.Published) || at.Strayed {
		return f.startSnapshot(ctx)
	}
	if err := f.checkSlot(ctx, at.LSN); err != nil {
		return err
	}
	return f.startStream(ctx, at.LSN)
}

func (f *feed) Next(ctx context.Context) (exec.Change, error) {
	return f.NextSoon(ctx, context.Background())
}

// commit returns the changes so far, with a position.
func (f *feed) commit(lsn pglogrepl.LSN) (exec.Change, error) {
	change := f.changes.Change
	saved, err := json.Marshal(position{lsn, f.table.shape, f.table.published, f.strayed})
	change.Position, change.Lag, f.reached = saved, max(int64(f.table.end-lsn), 0), lsn
	return change, err
}

func (f *feed) Confirm(ctx context.Context, saved []byte) error {
	var at position
	if err := json.Unmarshal(saved, &at); err != nil {
		return err
	}
	if at.Strayed {
		return errAltered(f.table)
	}
	if f.taken = at.LSN; f.stream == nil {
		return f.startStream(ctx, at.LSN)
	}
	f.stream.durable.Store(uint64(at.LSN))
	return nil
}

// Goal commits a mark, which flushes the log that far and comes down the stream after every earlier commit.
func (f *feed) Goal(ctx context.Context) (func([]byte) bool, error) {
	session, err := f.peer.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.End()
	rows, err := session.Query(ctx, "SELECT pg_logical_emit_message(true, $1, '')", f.name)
	if err != nil {
		return nil, err
	}
	mark, err := pglogrepl.ParseLSN(rows[0][0])
	return func(saved []byte) bool {
		var at position
		return json.Unmarshal(saved, &at) == nil && at.LSN > mark && !at.Strayed
	}, err
}

func (f *feed) Close() error {
	if f.stream != nil {
		f.stream.stop()
	}
	f.replication.End()
	f.control.End()
	return nil
}
