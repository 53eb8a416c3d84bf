package streamsql

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/internal/usercode"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A DB is a running engine. It is safe for concurrent use.
//
// Each call on it runs as a superuser, in a session and a transaction of its own. Use a [Session] for what must last
// from one call to the next.
type DB struct {
	engine *engine.Engine
	config *config

	mu       sync.Mutex // keeps a session from opening while life ends
	life     context.Context
	end      context.CancelFunc
	sessions sync.WaitGroup
	close    func() error
}

// Open starts an engine on a data directory, which it makes if need be, and which only one engine can have at a time.
// The views and sinks in it go on from where they were.
//
// If a definition there needs a Go function, aggregate, source or sink that the options do not register, or register
// with other types, Open fails, names both, and changes nothing.
func Open(dir string, options ...Option) (*DB, error) {
	if dir == "" {
		return nil, public(errInvalid("the data directory has no name").WithHint("For data that need not last, use OpenInMemory."))
	}
	return open(options, func(budget memory.Budget) (*storage.Store, error) { return storage.Open(dir, budget) })
}

// OpenInMemory starts an empty engine that keeps nothing on disk, and nothing after [DB.Close].
// What it stores, or spills, is in memory beyond the budget. It refuses BACKUP.
func OpenInMemory(options ...Option) (*DB, error) { return open(options, storage.OpenInMemory) }

func open(options []Option, openStore func(memory.Budget) (*storage.Store, error)) (*DB, error) {
	c, err := newConfig(options)
	if err != nil {
		return nil, public(err)
	}
	store, err := openStore(c.engine.Memory)
	if err != nil {
		return nil, public(err)
	}
	db := &DB{config: c}
	if db.engine, err = engine.OpenStore(store, c.engine); err != nil {
		return nil, public(err)
	}
	db.life, db.end = context.WithCancel(context.Background())
	db.close = sync.OnceValue(db.shutDown)
	s, err := db.Session() // which checks the settings
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.Close()
	return db, nil
}

// Close ends running statements with [ErrClosed], closes sessions, stores the rows that sources have given, and saves
// the views. It waits for a function or sink that is running, so those must not call it. It does not wait for views
// and sinks to catch up, which they do after the next [Open]: for that, FLUSH first. It may be called again.
func (db *DB) Close() error { return db.close() }

func (db *DB) shutDown() error {
	db.mu.Lock()
	db.end()
	db.mu.Unlock()
	db.sessions.Wait()
	for _, source := range db.config.sources {
		source.Stop()
	}
	return public(db.engine.Close())
}

// Exec runs SQL, discards any rows, and returns how many the last statement changed. Once it has returned, the
// changes are durable.
//
// The SQL may be several statements if there are no arguments. Those are $1, $2 and so on, and have the types that
// literals would. A definition, such as CREATE VIEW, can have none: see [Flow].
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (changed int64, err error) {
	return execOn(ctx, db, sql, args)
}

// Wait returns when every Go source that a relation reads has ended, and all their rows have passed every view and
// sink. It returns the error of a source or sink that keeps failing.
func (db *DB) Wait(ctx context.Context) error {
	_, err := db.Exec(usercode.UntilEnd(ctx), "FLUSH")
	return err
}

func (db *DB) run(ctx context.Context, do func(context.Context, *Session) error) error {
	s, err := db.Session()
	if err != nil {
		return err
	}
	defer s.Close()
	s.forOneCall = true
	return s.run(ctx, do)
}

// checkLastsOneCall refuses SQL whose only point is what a later call would see. tag is that of its last statement.
func checkLastsOneCall(s *session.Session, tag string) error {
	const hint = "Use a Session."
	if s.Status() != session.Idle {
		return sqlerr.New(pgerrcode.ActiveSQLTransaction, "the call ended inside a transaction, which was rolled back").WithHint(hint)
	}
	if tag == "SET" {
		return sqlerr.New(pgerrcode.ObjectNotInPrerequisiteState, "SET has no effect at the end of a call on a DB").WithHint(hint)
	}
	return nil
}
