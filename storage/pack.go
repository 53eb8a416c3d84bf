package storage

import (
	"encoding/binary"
	"slices"
	"weak"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A pack is a table of blocks. Its rows are written once, where other blocks pass through Pebble's log, its memory
// and its compactions, and it is freed once all of its blocks are. A large block has a part for each column,
// so that a scan reads only those that it needs:
//
//	'r' table | page: 48 bits | 0: 16 bits            how many columns are apart | the chunk without them
//	'r' table | page: 48 bits | column + 1: 16 bits   a batch of that column
//
// The ID of a packed block is: 1 bit that is set | table: 47 bits | page: 16 bits.
const (
	packed   = 1 << 63
	pageBits = 16
	partBits = 16

	// leastPart is the size of column that repays a read of its own.
	leastPart = 8 << 10
)

// packBytes is the size at which a pack ends. A quarter of that repays the syncs of making one.
func (s *Store) packBytes() int64 { return s.budget.WriteBuffer() / 2 }

func (t *table) block(page int) *block {
	return &block{id: packed | t.id<<pageBits | uint64(page), store: t.store, pack: t}
}

func unpackID(id uint64) (table uint64, page int) {
	return id &^ packed >> pageBits, int(id % (1 << pageBits))
}

// SealAll seals some segments of one log, which will be freed at about the same time.
func (s *Store) SealAll(segments []*Segment) error {
	if err := s.CheckRoom(); err != nil {
		return err
	}
	return s.sealAll(segments)
}

func (s *Store) sealAll(segments []*Segment) (err error) {
	defer sqlerr.Recover(&err) // a Writer waits for the outcome
	segments = slices.DeleteFunc(slices.Clone(segments), func(s *Segment) bool { return s.blockID() != 0 })
	var left int64
	for _, segment := range segments {
		left += segment.Bytes
	}
	for least := s.packBytes() / 4; len(segments) > 0; {
		n, bytes := 0, int64(0)
		for ; n < min(len(segments), 1<<pageBits) && (bytes < s.packBytes() || left < least); n++ {
			bytes, left = bytes+segments[n].Bytes, left-segments[n].Bytes
		}
		seal := s.pack
		if bytes < least || s.inMemory {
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
		if err := s.seal(segment); err != nil {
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
	p := packer{tableWriter: w}
	for page := 0; err == nil && page < len(segments); page++ {
		var c *chunk
		if c, err = segments[page].load(); err == nil {
			err = p.add(page, c)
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

func partKey(table uint64, page, part int) []byte { return pageKey(table, int64(page<<partBits|part)) }

type packer struct {
	*tableWriter
	value []byte
}

func (p *packer) add(page int, c *chunk) error {
	head, apart := *c, c.rows.Columns
	if len(apart) < 2 || len(apart) >= 1<<partBits || c.rows.Size() < leastPart*len(apart) {
		apart = nil
	} else {
		head.rows = new(c.rows.With(nil))
	}
	p.value = head.encode(binary.LittleEndian.AppendUint64(p.value[:0], uint64(len(apart))))
	err := p.Set(partKey(p.id, page, 0), p.value)
	for i := 0; err == nil && i < len(apart); i++ {
		p.value = (&vector.Batch{Columns: apart[i : i+1], Len: c.rows.Len}).Encode(p.value[:0])
		err = p.Set(partKey(p.id, page, i+1), p.value)
	}
	return err
}

// unpack reads a packed block. It may leave nil the columns that are not wanted.
func (b *block) unpack(wanted func(column int) bool) (*chunk, error) {
	table, page := unpackID(b.id)
	value, err := b.get(partKey(table, page, 0))
	if err != nil {
		return nil, err
	}
	c, err := decodeChunk(value[8:])
	for column := 0; err == nil && column < int(binary.LittleEndian.Uint64(value)); column++ {
		var v *vector.Vector
		if wanted(column) {
			v, err = b.readColumn(partKey(table, page, column+1))
		}
		c.rows.Columns = append(c.rows.Columns, v)
	}
	return c, err
}

func (b *block) readColumn(key []byte) (*vector.Vector, error) {
	value, err := b.get(key)
	if err != nil {
		return nil, err
	}
	alone, _, err := vector.DecodeBatch(value)
	if err != nil {
		return nil, err
	}
	return alone.Columns[0], nil
}

// ReadColumns is Read for a caller that needs only some columns. The others may be nil.
func (p Piece) ReadColumns(columns []int) (*vector.Batch, error) {
	s := p.segment
	s.mu.Lock()
	onlyPacked := s.block != nil && s.block.pack != nil && s.cached.Value() == nil
	s.mu.Unlock()
	if !onlyPacked || int64(p.Len()) != s.Rows {
		return p.Read()
	}
	c, err := s.block.unpack(func(column int) bool { return slices.Contains(columns, column) })
	if err != nil {
		return nil, err
	}
	return s.floored(c.rows), nil
}

// moveTo lets the rows' memory go. mu must be held.
func (b *body) moveTo(written *block) {
	b.block, b.cached, b.resident = written, weak.Make(b.resident), nil
}
