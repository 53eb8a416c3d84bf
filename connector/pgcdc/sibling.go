package pgcdc

import (
	"context"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/streamsql/streamsql/exec"
)

// These methods make a feed the engine's feed.Sibling.

func (f *feed) Origin() string { return f.peer.Origin() }

func (f *feed) Span() (first, last uint64) { return uint64(f.taken), uint64(f.reached) }

func (f *feed) NextSoon(ctx, hurry context.Context) (exec.Change, error) {
	if f.changes.reset(); f.snapshot != nil {
		return f.readSnapshot(ctx)
	}
	s := f.stream
	defer context.AfterFunc(hurry, func() { _ = s.replication.Conn().SetReadDeadline(time.Now()) })() // which ends a read
	return s.read(ctx, func() (pglogrepl.LSN, bool) {
		isDue := hurry.Err() != nil || !s.commitAt.IsZero() && !time.Now().Before(s.commitAt)
		return s.received, !s.inTransaction && isDue
	})
}

func (f *feed) NextUpTo(ctx context.Context, place uint64) (exec.Change, error) {
	if f.changes.reset(); f.stream == nil {
		if err := f.startStream(ctx, f.reached); err != nil {
			return exec.Change{}, err
		}
	}
	s, lsn := f.stream, pglogrepl.LSN(place)
	return s.read(ctx, func() (pglogrepl.LSN, bool) {
		s.commitAt = time.Time{}
		return lsn, s.received >= lsn // of a transaction that commits later, only the beginning has come
	})
}
