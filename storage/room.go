package storage

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	tendEvery = time.Second
	// worthReclaiming is how much a checkpoint must shrink for its space to be got back at once.
	worthReclaiming = 1 << 20
	// A collection only queues its cleanups, and a reader may have had the rows still.
	reclaimRounds = 3
)

// Patient returns the same store for a writer that cannot fail. Where it would be refused for lack of space,
// outwait is given the check, and returns when that has passed or the writer should give up.
func (s *Store) Patient(outwait func(check func() error) error) *Store {
	return &Store{directory: s.directory, outwait: outwait}
}

// Impatient undoes Patient.
func (s *Store) Impatient() *Store { return s.impatient }

// CheckFloor refuses new rows with 53100 while the disk is nearly full.
func (s *Store) CheckFloor() error { return s.check(s.files.CheckFloor) }

// CheckRoom is CheckFloor for all else that is written in bulk, which may use some more of the disk.
func (s *Store) CheckRoom() error { return s.check(s.files.CheckRoom) }

func (s *Store) check(check func() error) error {
	err := check()
	if err != nil {
		s.Reclaim()
	}
	if err == nil || s.outwait == nil {
		return err
	}
	return s.outwait(check)
}

// Reclaim soon frees the disk of all that has become unreachable, which otherwise waits for the garbage collector.
func (s *Store) Reclaim() { s.reclaims.Store(reclaimRounds) }

// tend keeps the ballast, and reclaims space when it is asked to or short of it.
func (s *Store) tend(ctx context.Context) {
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		_ = s.files.KeepBallast() // not every file system can hold one
		if short := s.CheckFloor() != nil; s.reclaims.Load() > 0 {
			s.reclaims.Add(-1)
			runtime.GC()
			if err := s.compactFreed(ctx, short); err != nil && ctx.Err() == nil {
				slog.Error("cannot free the space of deleted blocks", "cause", err)
			}
		}
	}
}

// freedBlocks are those whose space Pebble may not have given back.
type freedBlocks struct {
	count     int
	low, high uint64
}

func (f *freedBlocks) add(id uint64) {
	if f.count++; f.count == 1 {
		f.low, f.high = id, id
	}
	f.low, f.high = min(f.low, id), max(f.high, id)
}

// compactFreed rewrites the stretch of blocks in which some have been deleted, if that pays or space is short.
func (s *Store) compactFreed(ctx context.Context, short bool) error {
	s.mu.Lock()
	freed := s.freed
	s.mu.Unlock()
	if freed.count == 0 {
		return nil
	}
	it, err := s.data.NewIter(&pebble.IterOptions{LowerBound: key(directoryPrefix, freed.low), UpperBound: key(directoryPrefix, freed.high+1)})
	if err != nil {
		return err
	}
	live, most := 0, freed.count
	if short {
		most *= 16
	}
	for valid := it.First(); valid && live <= most; valid = it.Next() {
		live++
	}
	if err := it.Close(); err != nil || live > most {
		return err
	}
	s.mu.Lock()
	freed, s.freed = s.freed, freedBlocks{}
	s.mu.Unlock()
	return s.data.Compact(ctx, key(blockPrefix, freed.low), key(blockPrefix, freed.high+1), false)
}

// bytes returns about how much a checkpoint holds, and how much of that has yet to be written. It may be nil.
func (c *Checkpoint) bytes() (all, unsealed int64) {
	if c == nil {
		return 0, 0
	}
	for _, segments := range c.Lists {
		for _, segment := range segments {
			if all += segment.Bytes; segment.blockID() == 0 {
				unsealed += segment.Bytes
			}
		}
	}
	for _, runs := range c.Runs {
		for _, run := range runs {
			all += run.Bytes
		}
	}
	return all, unsealed
}

// reclaimAfter follows the replacement of a checkpoint by one that holds so many bytes.
func (s *Store) reclaimAfter(old *Checkpoint, bytes int64) {
	if before, _ := old.bytes(); before-bytes > max(worthReclaiming, bytes/8) {
		s.Reclaim()
	}
}
