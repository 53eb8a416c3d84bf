package streamsql

import (
	"context"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Runner is a [*DB] or a [*Session].
type Runner interface {
	// run lends a session, and returns do's error as an *Error.
	run(ctx context.Context, do func(context.Context, *Session) error) error
}

// A Session is what a connection is to PostgreSQL: it keeps settings, temporary tables and a transaction, from BEGIN
// to COMMIT, between calls. It runs one at a time, and refuses another meanwhile with 55006, as inside a loop over
// one of its queries.
type Session struct {
	db         *DB
	inner      *session.Session
	forOneCall bool

	busy    sync.Mutex
	life    context.Context
	end     context.CancelFunc
	unwatch func() bool
	release func()
}

// Session starts one, which must be closed.
func (db *DB) Session() (*Session, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.life.Err() != nil {
		return nil, ErrClosed
	}
	inner, err := db.engine.NewSession(db.config.settings)
	if err != nil {
		return nil, public(err)
	}
	db.sessions.Add(1)
	s := &Session{db: db, inner: inner}
	s.life, s.end = context.WithCancel(db.life)
	s.release = sync.OnceFunc(func() {
		defer db.sessions.Done()
		s.busy.Lock()
		defer s.busy.Unlock()
		inner.Close()
	})
	s.unwatch = context.AfterFunc(db.life, s.Close)
	return s, nil
}

// Close ends a running statement with [ErrClosed], and rolls back what has not been committed. It may be called again.
func (s *Session) Close() {
	s.unwatch()
	s.end()
	s.release()
}

// Exec is as [DB.Exec], except that inside a transaction the changes wait for COMMIT.
func (s *Session) Exec(ctx context.Context, sql string, args ...any) (changed int64, err error) {
	return execOn(ctx, s, sql, args)
}

func (s *Session) run(ctx context.Context, do func(context.Context, *Session) error) error {
	free := s.busy.TryLock()
	if free {
		defer s.busy.Unlock()
	}
	switch {
	case s.life.Err() != nil:
		return ErrClosed
	case !free:
		return public(sqlerr.New(pgerrcode.ObjectInUse, "the session is running another statement"))
	case ctx.Err() != nil:
		return publicIn(ctx, ctx.Err())
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(ErrClosed) })()
	s.inner.Wake()
	defer s.inner.Rest()
	err := do(ctx, s)
	if err != nil { // so that no COMMIT follows a statement that was refused before the engine saw it
		s.inner.Abort()
	}
	return publicIn(ctx, err)
}
