package storage

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// A Checkpoint is one owner's segments and facts as of an epoch. It is replaced whole or not at all.
type Checkpoint struct {
	Epoch Epoch
	Lists map[string][]*Segment
	Facts json.RawMessage

	histories map[string]history // by the name of a log's list
}

type storedCheckpoint struct {
	Epoch     Epoch
	Lists     map[string][]storedSegment
	Facts     json.RawMessage
	Histories map[string]history `json:",omitempty"`
}

type storedSegment struct {
	Block uint64
	Summary
}

// Save seals a checkpoint's segments and makes it the owner's. The caller may not change it afterwards.
func (s *Store) Save(owner uint64, c *Checkpoint) error {
	stored := storedCheckpoint{c.Epoch, map[string][]storedSegment{}, c.Facts, c.histories}
	for name, segments := range c.Lists {
		for _, segment := range segments {
			if err := s.Seal(segment); err != nil {
				return err
			}
			stored.Lists[name] = append(stored.Lists[name], storedSegment{segment.blockID(), segment.Summary})
		}
	}
	value, err := json.Marshal(stored)
	if err == nil {
		err = s.data.Set(key(checkpointPrefix, owner), value, pebble.Sync)
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkpoints[owner] = c
	return nil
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
	if err := s.data.Delete(key(checkpointPrefix, owner), pebble.NoSync); err != nil {
		return err
	}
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
	c := &Checkpoint{stored.Epoch, map[string][]*Segment{}, stored.Facts, stored.Histories}
	for name, list := range stored.Lists {
		for _, entry := range list {
			segment, err := s.sealed(entry.Summary, entry.Block)
			if err != nil {
				return err
			}
			c.Lists[name] = append(c.Lists[name], segment)
		}
	}
	s.checkpoints[owner] = c
	return nil
}
