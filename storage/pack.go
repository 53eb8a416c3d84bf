package storage

import (
	"slices"
	"weak"
)

// A pack is a table whose pages are blocks, with the keys 'r' table | page. Its rows are written once, where other
// blocks pass through Pebble's log, its memory and its compactions. It is freed once all of its blocks are.
//
// The ID of a packed block is: 1 bit that is set | table: 47 bits | page: 16 bits.
const (
	packed   = 1 << 63
	pageBits = 16
)

// packBytes is the size at which a pack ends. A quarter of that repays the syncs of making one.
func (s *Store) packBytes() int64 { return s.budget.WriteBuffer() / 2 }

func (t *table) block(page int) *block {
	return &block{id: packed | t.id<<pageBits | uint64(page), store: t.store, pack: t}
}

func unpackID(id uint64) (table uint64, page int) {
	return id &^ packed >> pageBits, int(id % (1 << pageBits))
}

// sealAll seals some segments of one log, which will be freed at about the same time.
func (s *Store) sealAll(segments []*Segment) error {
	segments = slices.DeleteFunc(slices.Clone(segments), func(s *Segment) bool { return s.blockID() != 0 })
	for len(segments) > 0 {
		n, bytes := 0, int64(0)
		for ; n < min(len(segments), 1<<pageBits) && bytes < s.packBytes(); n++ {
			bytes += segments[n].Bytes
		}
		seal := s.pack
		if bytes < s.packBytes()/4 {
			seal = s.sealEach
		}
		if err := seal(segments[:n]); err != nil {
			return err
		}
		segments = segments[n:]
	}
	return nil
}

func (s *Store) sealEach(segments []*Segment) error {
	for _, segment := range segments {
		if err := s.Seal(segment); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) pack(segments []*Segment) error {
	w, err := s.newTableWriter()
	if err != nil {
		return err
	}
	var value []byte
	for page := 0; err == nil && page < len(segments); page++ {
		var c *chunk
		if c, err = segments[page].load(); err == nil {
			value = c.encode(value[:0])
			err = w.Set(pageKey(w.id, int64(page)), value)
		}
	}
	if err != nil {
		s.abandon(w)
		return err
	}
	t, err := s.ingest(w)
	for page := 0; err == nil && page < len(segments); page++ {
		b := segments[page].body
		b.mu.Lock()
		if b.block == nil {
			b.moveTo(t.block(page))
		}
		b.mu.Unlock()
	}
	return err
}

// moveTo lets the rows' memory go. mu must be held.
func (b *body) moveTo(written *block) {
	b.block, b.cached, b.resident = written, weak.Make(b.resident), nil
}
