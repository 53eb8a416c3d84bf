// Package engine opens a data directory and gives out sessions on it.
//
// It is the door for every front end: the wire, HTTP, scripts and the Go library. Package session runs statements,
// and package runtime keeps what they commit.
package engine

import (
	"cmp"
	"errors"
	goruntime "runtime"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/password"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
)

// DefaultCheckpointInterval is used if a Config gives none.
const DefaultCheckpointInterval = 10 * time.Second

// Config says where an engine keeps its data and how it works. The zero Config is a working one.
type Config struct {
	// DataDir is made if it does not exist. If it is empty, the data is temporary.
	DataDir string
	// Workers is how many goroutines each dataflow may use. Zero means one for each core.
	Workers int
	// CheckpointInterval bounds how much is replayed after a crash. It has no effect on what is durable.
	CheckpointInterval time.Duration
	// Memory is the budget for state, caches, sorts and queries. Zero means memory.Default.
	Memory memory.Budget
	// Files says which files SQL may reach.
	Files connector.Files
	// GoFunctions and Program are the Go code that SQL may use. A directory that needs other code is refused.
	GoFunctions udf.Set
	Program     connector.Program
	// Clock is the time that SQL sees. Nil means the machine's.
	Clock clockwork.Clock
	// MaxConnections bounds the sessions that logins have open. Zero means DefaultMaxConnections.
	MaxConnections int
	// OnHeavyWork, if set, is called now and then while a large view is saved or restored, on any goroutine.
	OnHeavyWork func()
}

// An Engine is safe for concurrent use.
type Engine struct {
	runtime   *runtime.Runtime
	opened    storage.Epoch // the last that it recovered
	seats     seats
	passwords password.Memo
}

// Open recovers a data directory. Its views catch up in the background, and their readers wait for that.
func Open(config Config) (*Engine, error) {
	if config.Memory == 0 {
		config.Memory = memory.Default()
	}
	store, err := storage.Open(config.DataDir, config.Memory)
	if err != nil {
		return nil, err
	}
	return OpenStore(store, config)
}

// OpenStore is Open for a store that the caller has opened, and which is now the engine's to close.
func OpenStore(store *storage.Store, config Config) (*Engine, error) {
	if config.Clock == nil {
		config.Clock = clockwork.NewRealClock()
	}
	r, err := runtime.Open(store, runtime.Config{
		Config: flow.Config{
			Workers: cmp.Or(config.Workers, goruntime.GOMAXPROCS(0)), Files: config.Files, Program: config.Program,
			Clock: config.Clock, Space: spill.NewSpace(store), OnHeavyWork: config.OnHeavyWork,
		},
		CheckpointInterval: cmp.Or(config.CheckpointInterval, DefaultCheckpointInterval),
		GoFunctions:        config.GoFunctions,
	})
	if err != nil {
		return nil, err
	}
	if err := define.DropOrphans(r); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return &Engine{runtime: r, opened: r.Epoch(), seats: seats{limit: cmp.Or(config.MaxConnections, DefaultMaxConnections), byRole: map[catalog.ID]int{}}}, nil
}

// Catalog returns the definitions that have been committed.
func (e *Engine) Catalog() *catalog.Catalog { return e.runtime.State().Catalog }

// Close takes a checkpoint and closes the directory. Close the sessions first.
func (e *Engine) Close() error { return e.runtime.Close() }
