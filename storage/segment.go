package storage

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/cockroachdb/pebble/v2"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Segment is immutable rows from a run of epochs. It is in memory until sealed, and then in a block.
type Segment struct {
	Summary
	*body
}

// A Summary is what is known of a segment without reading it.
type Summary struct {
	First, Last       Epoch
	Rows, Retractions int64
	Bytes             int64
	Watermark         int64 // after its last row
	Clock             int64 // of its last epoch, as a timestamptz
	Preceding         int64 // how many rows its log had had before it
	// Floor is a watermark that every row met, besides its own. It spares rewriting staged rows at commit.
	Floor  int64
	HasMet bool
	_      [7]byte // the journal stores whole words
}

type body struct {
	mu       sync.Mutex
	resident *chunk
	block    *block
	cached   weak.Pointer[chunk]
	greatest atomic.Pointer[int64] // what Greatest has found
}

// A chunk is stored as its batch and then its marks.
type chunk struct {
	rows  *vector.Batch
	marks []mark // used only if the segment spans epochs
}

func (c *chunk) encode(dst []byte) []byte {
	dst = c.rows.Encode(dst)
	for _, m := range c.marks {
		for _, word := range [...]int64{int64(m.Epoch), m.End, m.Watermark, m.Clock} {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
		}
	}
	return dst
}

func decodeChunk(value []byte) (*chunk, error) {
	rows, rest, err := vector.DecodeBatch(value)
	if err != nil {
		return nil, err
	}
	c := &chunk{rows: rows, marks: make([]mark, len(rest)/binary.Size(mark{}))}
	_, err = binary.Decode(rest, binary.LittleEndian, c.marks)
	return c, err
}

// A mark is where one epoch's rows end.
type mark struct {
	Epoch                 Epoch
	End, Watermark, Clock int64
}

// NewSegment returns a segment that owns rows.
func NewSegment(rows *vector.Batch, epoch Epoch, watermark int64) *Segment {
	s := &Segment{
		Summary{First: epoch, Last: epoch, Rows: int64(rows.Len), Bytes: int64(rows.Size()), Watermark: watermark, Floor: window.Start, HasMet: len(rows.Met) > 0},
		&body{resident: &chunk{rows: rows}},
	}
	for _, weight := range rows.Weights {
		s.Retractions += vector.BoolWord(weight < 0)
	}
	return s
}

// After returns the same rows as part of one epoch, arriving in a log that has reached the given watermark.
// None of their event times is before earliest.
func (s *Segment) After(epoch Epoch, watermark, earliest int64) *Segment {
	moved := *s
	moved.First, moved.Last, moved.Watermark = epoch, epoch, max(s.Watermark, watermark)
	if earliest < watermark {
		moved.Floor = max(s.Floor, watermark)
	}
	return &moved
}

// MayBeLate is false if no row is.
func (s *Segment) MayBeLate() bool { return s.HasMet || s.Floor != window.Start }

// seal writes a segment to a block, if it is not in one, and lets its memory go.
func (s *Store) seal(segment *Segment) error {
	b := segment.body
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.block != nil || s.inMemory {
		return nil
	}
	written, err := s.writeBlock(b.resident.encode(make([]byte, 0, segment.Bytes+1024)))
	if err == nil {
		b.moveTo(written)
	}
	return err
}

// Detach reports whether a segment is sealed, and if so never again reads the rows that it was made of.
func (s *Segment) Detach() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cached = weak.Pointer[chunk]{}
	return s.block != nil
}

// blockID is zero until the segment is sealed.
func (b *body) blockID() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.block == nil {
		return 0
	}
	return b.block.id
}

// sealed returns the segment in a block that was found at Open.
func (s *Store) sealed(summary Summary, id uint64) (*Segment, error) {
	found := s.found[id]
	if table, page := unpackID(id); id&packed != 0 && s.foundTables[table] != nil {
		found = s.foundTables[table].block(page)
	}
	if found == nil {
		return nil, errBlock(id, pebble.ErrNotFound)
	}
	return &Segment{summary, &body{block: found}}, nil
}

func (b *body) load() (*chunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.resident != nil {
		return b.resident, nil
	}
	if c := b.cached.Value(); c != nil {
		return c, nil
	}
	c, err := b.block.read()
	if err == nil {
		b.cached = weak.Make(c)
	}
	return c, err
}

// Read returns all the rows, which may not be changed.
func (s *Segment) Read() (*vector.Batch, error) {
	c, err := s.load()
	if err != nil {
		return nil, err
	}
	return s.floored(c.rows), nil
}

func (s *Segment) floored(stored *vector.Batch) *vector.Batch {
	if s.Floor == window.Start {
		return stored
	}
	rows := *stored
	rows.Met = make([]int64, rows.Len)
	for i := range rows.Met {
		rows.Met[i] = s.Floor
	}
	for i, met := range stored.Met {
		rows.Met[i] = max(met, s.Floor)
	}
	return &rows
}

func (s *Segment) readMarks() ([]mark, error) {
	if s.First == s.Last {
		return []mark{{s.Last, s.Rows, s.Watermark, s.Clock}}, nil
	}
	c, err := s.load()
	if err != nil {
		return nil, err
	}
	return c.marks, nil
}

// merge returns one segment with the rows and epochs of several, or nil if their columns differ.
func merge(segments []*Segment) (*Segment, error) {
	var all *vector.Batch
	var marks []mark
	for _, s := range segments {
		rows, err := s.Read()
		if err != nil {
			return nil, err
		}
		own, err := s.readMarks()
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = vector.NewBatch(rows.Kinds())
		}
		if len(rows.Columns) != len(all.Columns) {
			return nil, nil
		}
		for _, m := range own {
			if last := len(marks) - 1; last >= 0 && marks[last].Epoch == m.Epoch {
				marks = marks[:last]
			}
			marks = append(marks, mark{m.Epoch, int64(all.Len) + m.End, m.Watermark, m.Clock})
		}
		all.AppendAll(rows)
	}
	last := segments[len(segments)-1]
	merged := NewSegment(all, last.Last, last.Watermark)
	merged.First, merged.resident.marks = segments[0].First, marks
	merged.Clock, merged.Preceding = last.Clock, segments[0].Preceding
	merged.Bytes += int64(len(marks) * binary.Size(mark{}))
	return merged, nil
}
