// Package storage keeps a data directory: a journal, blocks of rows, and the checkpoints that name them.
//
// The journal has files of its own, so that its syncs never wait behind large writes, and a record for each epoch.
// Pebble holds:
//
//	'b' block    the rows of a Segment
//	'd' block    nothing: it lists the blocks without reading them
//	'c' owner    a Checkpoint, as JSON
//	'k' day key  a Receipt, as JSON
//	'r' run ...  the pages of a large Run, or a pack of blocks
//
// Numbers in keys are big-endian. A block or run is deleted once no checkpoint, log or reader refers to it.
package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage/disk"
	"github.com/streamsql/streamsql/storage/wal"
)

// An Epoch numbers a group of commits that became durable together. The first is 1.
type Epoch uint64

const (
	dataDir    = "data"
	journalDir = "journal"

	blockPrefix      = 'b'
	directoryPrefix  = 'd'
	checkpointPrefix = 'c'
	receiptPrefix    = 'k'
	runPrefix        = 'r'
)

// A Store is an open data directory. It is safe for concurrent use.
type Store struct {
	*directory
	outwait func(check func() error) error // nil unless it is Patient
}

type directory struct {
	impatient *Store
	data      *pebble.DB
	journal   *wal.Log
	record    []byte // the journal's last, for its memory
	lastBlock atomic.Uint64

	files       *disk.Guard
	temporary   string // the directory, if Close removes it
	inMemory    bool
	incoming    string // the directory of the runs that are being written
	budget      memory.Budget
	smallRun    int // the bytes up to which a run is one segment
	filterBytes atomic.Int64

	log        logger
	closing    context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	reclaims   atomic.Int32 // how many rounds are left
	truncating sync.RWMutex // read while a backup copies the journal

	mu     sync.Mutex
	closed bool
	freed  freedBlocks
	// These keep blocks from being deleted.
	found       map[uint64]*block // at Open, until Sweep
	foundTables map[uint64]*table
	checkpoints map[uint64]*Checkpoint
	journaled   []*Segment
}

// Open opens a data directory, making it if need be. With no name, it is a temporary one.
func Open(dir string, budget memory.Budget) (*Store, error) {
	if dir == "" {
		return openTemporary(budget)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return OpenOn(vfs.Default, dir, budget)
}

// OpenOn opens a data directory on the given file system.
func OpenOn(files vfs.FS, dir string, budget memory.Budget) (*Store, error) {
	s := &Store{directory: &directory{
		incoming: files.PathJoin(dir, "incoming"), budget: budget, smallRun: int(min(64<<10, 1+budget>>8)),
		found: map[uint64]*block{}, foundTables: map[uint64]*table{}, checkpoints: map[uint64]*Checkpoint{},
	}}
	s.impatient, s.log = s, logger{files}
	s.closing, s.cancel = context.WithCancel(context.Background())
	if err := s.open(files, dir); err != nil {
		_ = s.Close() // the first error is the one to report
		return nil, fmt.Errorf("cannot open the data directory %q: %w", dir, err)
	}
	if s.files.IsBounded() {
		s.Background(s.tend)
	}
	return s, nil
}

func (s *Store) open(files vfs.FS, dir string) error {
	marked, err := checkFormat(files, dir)
	if err != nil {
		return err
	}
	s.files = disk.NewGuard(files, dir)
	o := options(s.files, s.budget)
	o.Logger = s.log
	if s.data, err = openPebble(files.PathJoin(dir, dataDir), o); err != nil { // which locks the directory
		return errOpen(err)
	}
	if !marked {
		if err := markFormat(files, dir); err != nil {
			return err
		}
	}
	if s.journal, err = wal.Open(s.files, files.PathJoin(dir, journalDir)); err != nil {
		return err
	}
	if err := s.load(); err != nil {
		return errOpen(err)
	}
	return nil
}

func openPebble(dir string, o *pebble.Options) (*pebble.DB, error) {
	turn := new(compactionTurn)
	o.Experimental.CompactionScheduler = turn
	db, err := pebble.Open(dir, o)
	if err == nil {
		turn.Done()
	}
	return db, err
}

func options(files vfs.FS, budget memory.Budget) *pebble.Options {
	o := &pebble.Options{
		FS:                 markersLast{files},
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          budget.Cache(),
		MemTableSize:       uint64(budget.WriteBuffer()),
		Logger:             logger{},
		EventListener:      newListener(),
		// Keys are mostly written in order and read once, so many overlapping files cost little.
		L0CompactionThreshold: 8,
		L0StopWritesThreshold: 1000,
		// Collecting them opens every file at each start, and races with an Open that fails. Freed blocks are compacted by hand.
		DisableTableStats: true,
	}
	for i := range o.Levels {
		o.Levels[i].Compression = func() *sstable.CompressionProfile { return sstable.FastestCompression }
	}
	return o
}

func (s *Store) load() error {
	err := scan(s.data, directoryPrefix, func(id uint64, _ []byte) error {
		s.found[id] = s.track(id)
		s.lastBlock.Store(id)
		return nil
	})
	if err := errors.Join(err, s.findTables(), s.files.RemoveAll(s.incoming), s.files.MkdirAll(s.incoming, 0o700)); err != nil {
		return err
	}
	return scan(s.data, checkpointPrefix, s.loadCheckpoint)
}

// Budget returns the memory that the store was opened with.
func (s *Store) Budget() memory.Budget { return s.budget }

// Sweep lets go of the blocks that recovery found no use for, such as those of an unfinished COPY.
func (s *Store) Sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found, s.foundTables = nil, nil
}

// Background starts work that Close cancels and waits for. Once the store is closing it does nothing.
func (s *Store) Background(work func(context.Context)) (started bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.background.Go(func() {
			defer sqlerr.Recover(new(error)) // which logs it
			work(s.closing)
		})
	}
	return !s.closed
}

// Close closes the directory. Nothing else may be using the store.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.cancel()
	s.background.Wait()
	var err error
	if s.journal != nil {
		err = s.journal.Close()
	}
	if s.data != nil {
		err = errors.Join(err, s.closeData())
	}
	if s.temporary != "" {
		err = errors.Join(err, os.RemoveAll(s.temporary))
	}
	return err
}

// closeData leaves nothing in Pebble's log, where damage at the end would pass for a write that a crash had torn.
func (s *Store) closeData() (err error) {
	if !s.IsTemporary() && s.journal != nil && s.files.CheckRoom() == nil {
		var flushed <-chan struct{}
		if flushed, err = s.data.AsyncFlush(); err == nil {
			select {
			case <-flushed:
			case <-time.After(time.Second): // Pebble retries a failing flush for ever
			}
		}
	}
	return errors.Join(err, s.data.Close())
}

func key(prefix byte, number uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{prefix}, number)
}

// scan visits the keys with a prefix, in order. A value lasts until visit returns.
func scan(db *pebble.DB, prefix byte, visit func(number uint64, value []byte) error) error {
	it, err := db.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	if err != nil {
		return err
	}
	for it.First(); it.Valid() && err == nil; it.Next() {
		var value []byte
		if value, err = it.ValueAndErr(); err == nil {
			err = visit(binary.BigEndian.Uint64(it.Key()[1:]), value)
		}
	}
	return errors.Join(err, it.Close())
}
