package pgcdc

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/connector/pgpeer"
	"github.com/streamsql/streamsql/exec"
)

const (
	// linger is how long a transaction waits for others to share its sync.
	linger = 5 * time.Millisecond
	// pulse is how often the table is inspected, and an idle table's position moves.
	pulse        = time.Second
	confirmEvery = 250 * time.Millisecond
)

// clockStart is the zero of the protocol's times.
var clockStart = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A stream is the slot's transactions, each whole and in the order of their commits.
type stream struct {
	*decoder
	durable atomic.Uint64
	stop    func()

	received      pglogrepl.LSN // all that committed before it has come
	inTransaction bool
	// commitAt is zero unless something is waiting for a position. Reads time out at it, or at inspectAt.
	commitAt, inspectAt time.Time
}

func (f *feed) startStream(ctx context.Context, from pglogrepl.LSN) error {
	starting, cancel := context.WithTimeout(ctx, pgpeer.Patience)
	defer cancel()
	arguments := []string{"proto_version '1'", "publication_names '" + f.name + "'", "messages 'true'"}
	if err := pglogrepl.StartReplication(starting, f.replication.PgConn, f.name, from, pglogrepl.StartReplicationOptions{PluginArgs: arguments}); err != nil {
		return pgpeer.Explain(err)
	}
	s, stopped := &stream{decoder: newDecoder(f), received: from}, make(chan struct{})
	s.durable.Store(uint64(from))
	f.taken = from
	ctx, stop := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = f.replication.Conn().Close() }) // which ends a read or a write
	go func() {
		defer close(stopped)
		s.confirmRegularly(ctx)
	}()
	f.stream, s.stop = s, func() {
		stop()
		<-stopped
	}
	return nil
}

// confirmRegularly has a goroutine of its own, so that the server does not give up while the engine is busy.
func (s *stream) confirmRegularly(ctx context.Context) {
	ticker := time.NewTicker(confirmEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if s.confirm() != nil {
			return // the next read fails too
		}
	}
}

// confirm writes straight to the socket. The library would use a buffer that it also writes when a read fails.
func (s *stream) confirm() error {
	lsn := binary.BigEndian.AppendUint64(nil, s.durable.Load())
	clock := binary.BigEndian.AppendUint64(nil, uint64(time.Since(clockStart).Microseconds()))
	const wantsReply = 1 // or else a busy server would not say how far it has read, for which siblings wait
	status := pgproto3.CopyData{Data: slices.Concat([]byte{pglogrepl.StandbyStatusUpdateByteID}, lsn, lsn, lsn, clock, []byte{wantsReply})}
	message, err := status.Encode(nil)
	if err == nil {
		_, err = s.replication.Conn().Write(message)
	}
	return err
}

// read takes messages until the changes are many, or due says where they are to have a position.
func (s *stream) read(ctx context.Context, due func() (pglogrepl.LSN, bool)) (exec.Change, error) {
	for !s.changes.isFull() {
		if _, is := due(); is || !s.inTransaction {
			if err := s.rest(ctx); err != nil {
				return exec.Change{}, err
			}
			if lsn, is := due(); is { // asked after the deadline is set, which may have undone that of a hurry
				s.commitAt = time.Time{}
				return s.commit(lsn)
			}
		}
		if err := s.receive(); err != nil {
			return exec.Change{}, pgpeer.Explain(err)
		}
	}
	return s.changes.Change, nil
}

// rest does what is due between transactions, and sets how long the next read may take.
func (s *stream) rest(ctx context.Context) error {
	if now := time.Now(); !now.Before(s.inspectAt) {
		if err := s.watch(ctx); err != nil {
			return err
		}
		// Keepalives tell of log that has nothing for this table, which the slot would otherwise hold.
		if s.inspectAt = time.Now().Add(pulse); s.received > pglogrepl.LSN(s.durable.Load()) {
			s.commitAt = now
		}
	}
	return pgpeer.Explain(s.replication.Conn().SetReadDeadline(cmp.Or(s.commitAt, s.inspectAt)))
}

func (s *stream) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pgpeer.Patience)
	defer cancel()
	seen, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	if seen.differsFrom(s.table.shape, s.table.published) {
		return errAltered(seen)
	}
	s.table = seen
	return s.checkSlot(ctx, pglogrepl.LSN(s.durable.Load()))
}

// receive takes one message, unless the deadline comes first. The library then keeps any part of it that has come.
func (s *stream) receive() error {
	message, err := s.replication.ReceiveMessage(context.Background())
	if pgconn.Timeout(err) {
		return s.replication.Conn().SetReadDeadline(time.Time{})
	}
	switch m := message.(type) {
	case *pgproto3.CopyData:
		return s.unwrap(m.Data[0], m.Data[1:])
	case *pgproto3.ErrorResponse:
		return pgconn.ErrorResponseToPgError(m)
	case *pgproto3.CopyDone, *pgproto3.CommandComplete:
		return exec.Outage("PostgreSQL has ended replication, as it does when it shuts down")
	}
	return err
}

func (s *stream) unwrap(kind byte, body []byte) error {
	if kind == pglogrepl.PrimaryKeepaliveMessageByteID {
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(body)
		if !s.inTransaction {
			s.received = max(s.received, keepalive.ServerWALEnd) // for a logical slot, how far it has decoded
		}
		return err
	}
	if kind != pglogrepl.XLogDataByteID {
		return exec.Outage("PostgreSQL has sent a replication message of unknown type %q", kind)
	}
	data, err := pglogrepl.ParseXLogData(body)
	if err != nil {
		return err
	}
	message, err := pglogrepl.Parse(data.WALData)
	if err != nil {
		return err
	}
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		s.inTransaction, s.received = true, max(s.received, m.FinalLSN)
		return s.replication.Conn().SetReadDeadline(time.Time{})
	case *pglogrepl.CommitMessage:
		if s.inTransaction, s.received, s.taken = false, m.TransactionEndLSN, m.TransactionEndLSN; s.commitAt.IsZero() {
			s.commitAt = time.Now().Add(linger)
		}
	case *pglogrepl.LogicalDecodingMessage:
		if m.Prefix == s.name { // a flush must see DDL too
			s.inspectAt = time.Time{}
		}
	}
	return s.decode(message)
}
