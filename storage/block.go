package storage

import (
	"bytes"
	"errors"
	"log/slog"
	"runtime"
	"weak"

	"github.com/cockroachdb/pebble/v2"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A block is an immutable value on disk. It is deleted when the garbage collector finds its handle
// unreachable, which is how readers pin it and how an abandoned write cleans up after itself.
type block struct {
	id    uint64
	store *Store
	pack  *table // if it is in one
}

func (s *Store) track(id uint64) *block {
	b := &block{id: id, store: s.impatient}
	whenUnreachable(b, s, (*Store).deleteBlock, id)
	return b
}

// whenUnreachable frees what a handle stands for. The cleanup must not hold the store, which holds handles: neither would ever be collected.
func whenUnreachable[H, A any](handle *H, s *Store, free func(*Store, A), argument A) {
	store := weak.Make(s.impatient)
	runtime.AddCleanup(handle, func(argument A) {
		if s := store.Value(); s != nil {
			free(s, argument)
		}
	}, argument)
}

// writeBlock does not sync. The checkpoint or journal entry that names the block does.
func (s *Store) writeBlock(value []byte) (*block, error) {
	id := s.lastBlock.Add(1)
	batch := s.data.NewBatchWithSize(len(value) + 64)
	defer batch.Close()
	err := errors.Join(batch.Set(key(blockPrefix, id), value, nil), batch.Set(key(directoryPrefix, id), nil, nil))
	if err == nil {
		err = s.orExit(func() error { return batch.Commit(pebble.NoSync) })
	}
	return s.track(id), err
}

func (b *block) read() (*chunk, error) {
	if b.pack != nil {
		return b.unpack(func(int) bool { return true })
	}
	value, err := b.get(key(blockPrefix, b.id))
	if err != nil {
		return nil, err
	}
	return decodeChunk(value)
}

func (b *block) get(at []byte) ([]byte, error) {
	defer runtime.KeepAlive(b)
	value, closer, err := b.store.data.Get(at)
	if err != nil {
		return nil, errBlock(b.id, err)
	}
	defer closer.Close()
	return aligned(value), nil
}

func errBlock(id uint64, cause error) error {
	return sqlerr.New(pgerrcode.DataCorrupted, "cannot read stored block %d: %v", id, cause)
}

// aligned returns a copy of value that starts on a word boundary, as Go's allocations of 16 bytes or more do.
func aligned(value []byte) []byte {
	if len(value) < 16 {
		return append(make([]byte, 0, 16), value...)
	}
	return bytes.Clone(value) // which, unlike make, does not clear the memory first
}

func (s *Store) deleteBlock(id uint64) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return
	}
	s.freed.add(id)
	s.background.Add(1) // mu may not be held while a write waits for space
	defer s.background.Done()
	s.mu.Unlock()
	err := s.data.Delete(key(blockPrefix, id), pebble.NoSync)
	if err == nil {
		err = s.data.Delete(key(directoryPrefix, id), pebble.NoSync)
	}
	if err != nil {
		slog.Error("cannot free a block", "block", id, "cause", err)
	}
}
