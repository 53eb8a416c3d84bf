// Package storage keeps a data directory: a journal, blocks of rows, and the checkpoints that name them.
//
// The journal has files of its own, so that its syncs never wait behind large writes, and a record for each epoch.
// Pebble holds:
//
//	"format"     the format version
//	'b' block    the rows of a Segment
//	'd' block    nothing: it lists the blocks without reading them
//	'c' owner    a Checkpoint, as JSON
//
// Numbers in keys are big-endian. A block is deleted once no checkpoint, log or reader refers to it.
package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/storage/wal"
)

// An Epoch numbers a group of commits that became durable together. The first is 1.
type Epoch uint64

const (
	formatVersion = 1
	formatKey     = "format"

	blockPrefix      = 'b'
	directoryPrefix  = 'd'
	checkpointPrefix = 'c'
)

// A Store is an open data directory. It is safe for concurrent use.
type Store struct {
	data      *pebble.DB
	journal   *wal.Log
	record    []byte // the journal's last, for its memory
	lastBlock atomic.Uint64

	mu     sync.Mutex
	closed bool
	// These keep blocks from being deleted.
	found       map[uint64]*block // at Open, until Sweep
	checkpoints map[uint64]*Checkpoint
	journaled   []*Segment
}

// Open opens a data directory, making it if need be. With no name, everything is kept in memory.
func Open(dir string) (*Store, error) {
	files := vfs.Default
	if dir == "" {
		files = vfs.NewMem()
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return OpenOn(files, dir)
}

// OpenOn opens a data directory on the given file system.
func OpenOn(files vfs.FS, dir string) (*Store, error) {
	s := &Store{found: map[uint64]*block{}, checkpoints: map[uint64]*Checkpoint{}}
	var err error
	if s.data, err = pebble.Open(files.PathJoin(dir, "data"), options(files)); err == nil { // which locks the directory
		s.journal, err = wal.Open(files, files.PathJoin(dir, "journal"))
	}
	if errors.Is(err, syscall.EAGAIN) {
		err = errors.New("another process is using it")
	}
	if err == nil {
		err = s.load()
	}
	if err != nil {
		_ = s.Close() // the first error is the one to report
		return nil, fmt.Errorf("cannot open the data directory %q: %w", dir, err)
	}
	return s, nil
}

func options(files vfs.FS) *pebble.Options {
	o := &pebble.Options{
		FS:                 files,
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          32 << 20,
		MemTableSize:       32 << 20,
		Logger:             logger{},
		// Keys are mostly written in order and read once, so many overlapping files cost little.
		L0CompactionThreshold: 8,
		L0StopWritesThreshold: 1000,
	}
	for i := range o.Levels {
		o.Levels[i].Compression = func() *sstable.CompressionProfile { return sstable.FastestCompression }
	}
	return o
}

func (s *Store) load() error {
	if err := s.checkFormat(); err != nil {
		return err
	}
	err := scan(s.data, directoryPrefix, func(id uint64, _ []byte) error {
		s.found[id] = s.track(id)
		s.lastBlock.Store(id)
		return nil
	})
	if err != nil {
		return err
	}
	return scan(s.data, checkpointPrefix, s.loadCheckpoint)
}

func (s *Store) checkFormat() error {
	want := strconv.Itoa(formatVersion)
	version, closer, err := s.data.Get([]byte(formatKey))
	if errors.Is(err, pebble.ErrNotFound) {
		return s.data.Set([]byte(formatKey), []byte(want), pebble.Sync)
	}
	if err != nil {
		return err
	}
	defer closer.Close()
	if string(version) != want {
		return fmt.Errorf("it has format version %s, and this release reads version %s", version, want)
	}
	return nil
}

// Sweep lets go of the blocks that recovery found no use for, such as those of an unfinished COPY.
func (s *Store) Sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = nil
}

// Close closes the directory. Nothing else may be using the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	var err error
	if s.journal != nil {
		err = s.journal.Close()
	}
	if s.data != nil {
		err = errors.Join(err, s.data.Close())
	}
	return err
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

type logger struct{}

func (logger) Infof(string, ...any) {}

func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }

// Fatalf may not return: Pebble would report the failed write as done.
func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	os.Exit(1)
}
