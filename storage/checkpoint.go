package storage

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/streamsql/streamsql/window"
)

// A Checkpoint is one owner's segments and facts as of an epoch. It is replaced whole or not at all.
type Checkpoint struct {
	Epoch Epoch
	Lists map[string][]*Segment
	Runs  map[string][]Run
	Facts json.RawMessage
	// Urgent says that saving it frees space, so that a nearly full disk does not refuse it.
	Urgent bool

	histories map[string]history // by the name of a log's list
}

// NewCheckpoint returns an empty one.
func NewCheckpoint(epoch Epoch) *Checkpoint {
	return &Checkpoint{Epoch: epoch, Lists: map[string][]*Segment{}, Runs: map[string][]Run{}}
}

type storedCheckpoint struct {
	Epoch     Epoch
	Lists     map[string][]storedSegment
	Runs      map[string][]storedRun `json:",omitempty"`
	Facts     json.RawMessage
	Histories map[string]history `json:",omitempty"`
}

type storedSegment struct {
	Block uint64
	Summary
}

// A storedRun is in a Block if it is small, and otherwise in a Table.
type storedRun struct {
	Block, Table uint64 `json:",omitempty"`
	RunSummary
}

// Save seals a checkpoint's segments and makes it the owner's. The caller may not change it afterwards.
func (s *Store) Save(owner uint64, c *Checkpoint) error {
	bytes, unsealed := c.bytes()
	if unsealed > 0 && !c.Urgent {
		if err := s.CheckRoom(); err != nil {
			return err
		}
	}
	if err := s.write(s.data, owner, c, pebble.Sync); err != nil {
		return err
	}
	defer s.reclaimAfter(s.Saved(owner), bytes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkpoints[owner] = c
	return nil
}

func (s *Store) write(db *pebble.DB, owner uint64, c *Checkpoint, options *pebble.WriteOptions) error {
	stored := storedCheckpoint{c.Epoch, map[string][]storedSegment{}, map[string][]storedRun{}, c.Facts, c.histories}
	for name, segments := range c.Lists {
		if err := s.sealAll(segments); err != nil {
			return err
		}
		for _, segment := range segments {
			stored.Lists[name] = append(stored.Lists[name], storedSegment{segment.blockID(), segment.Summary})
		}
	}
	for name, runs := range c.Runs {
		for _, run := range runs {
			entry, err := s.sealRun(run)
			if err != nil {
				return err
			}
			stored.Runs[name] = append(stored.Runs[name], entry)
		}
	}
	value, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return s.orExit(func() error { return db.Set(key(checkpointPrefix, owner), value, options) })
}

func (s *Store) sealRun(run Run) (storedRun, error) {
	if run.table != nil {
		return storedRun{Table: run.table.id, RunSummary: run.RunSummary}, nil
	}
	err := s.seal(run.small)
	return storedRun{Block: run.small.blockID(), RunSummary: run.RunSummary}, err
}

func (s *Store) sealedRun(stored storedRun) (run Run, err error) {
	if run.RunSummary = stored.RunSummary; stored.Table == 0 {
		run.small, err = s.sealed(Summary{Floor: window.Start}, stored.Block)
	} else if run.table = s.foundTables[stored.Table]; run.table == nil {
		err = errBlock(stored.Table, pebble.ErrNotFound)
	}
	return run, err
}

// Saved returns an owner's checkpoint, or nil.
func (s *Store) Saved(owner uint64) *Checkpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkpoints[owner]
}

// Owners lists those that have a checkpoint.
func (s *Store) Owners() []uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.checkpoints))
}

// Discard removes an owner's checkpoint, if it has one.
func (s *Store) Discard(owner uint64) error {
	if s.Saved(owner) == nil {
		return nil
	}
	// Runs are freed outside Pebble's log, so without a sync a crash could keep the checkpoint and lose them.
	if err := s.orExit(func() error { return s.data.Delete(key(checkpointPrefix, owner), pebble.Sync) }); err != nil {
		return err
	}
	defer s.reclaimAfter(s.Saved(owner), 0)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.checkpoints, owner)
	return nil
}

func (s *Store) loadCheckpoint(owner uint64, value []byte) error {
	var stored storedCheckpoint
	if err := json.Unmarshal(value, &stored); err != nil {
		return err
	}
	c := NewCheckpoint(stored.Epoch)
	c.Facts, c.histories = stored.Facts, stored.Histories
	for name, list := range stored.Lists {
		for _, entry := range list {
			segment, err := s.sealed(entry.Summary, entry.Block)
			if err != nil {
				return err
			}
			c.Lists[name] = append(c.Lists[name], segment)
		}
	}
	for name, list := range stored.Runs {
		for _, entry := range list {
			run, err := s.sealedRun(entry)
			if err != nil {
				return err
			}
			c.Runs[name] = append(c.Runs[name], run)
		}
	}
	s.checkpoints[owner] = c
	return nil
}
