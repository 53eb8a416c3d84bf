package storage

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cockroachdb/pebble/v2"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage/wal"
	"github.com/streamsql/streamsql/vector"
)

// An Entry is all that one epoch changed. It is stored as little-endian words:
//
//	Clock | count of additions | addition ... | Note
//	addition = log | block | Summary | the batch, if block is zero
type Entry struct {
	Epoch     Epoch
	Clock     int64
	Additions []Addition
	Note      []byte // the caller's own
}

// An Addition is a segment for a log.
type Addition struct {
	Log     uint64
	Segment *Segment
}

type additionHeader struct {
	Log, Block uint64
	Summary
}

// append gives the bytes that binary.Append would, without the reflection that every commit would pay for.
func (h *additionHeader) append(dst []byte) []byte {
	return append(dst, unsafe.Slice((*byte)(unsafe.Pointer(h)), unsafe.Sizeof(*h))...)
}

// Journal makes the entry of the next epoch durable, and returns its size. One goroutine at a time may call it.
func (s *Store) Journal(entry Entry) (int, error) {
	if s.inMemory {
		return 0, nil
	}
	value := binary.LittleEndian.AppendUint64(slices.Grow(s.record[:0], wal.HeaderSize)[:wal.HeaderSize], uint64(entry.Clock))
	value = binary.LittleEndian.AppendUint64(value, uint64(len(entry.Additions)))
	var staged []*Segment
	for _, a := range entry.Additions {
		header := additionHeader{a.Log, a.Segment.blockID(), a.Segment.Summary}
		if value = header.append(value); header.Block != 0 {
			staged = append(staged, a.Segment)
			continue
		}
		c, err := a.Segment.load()
		if err != nil {
			return 0, err
		}
		value = c.rows.Encode(value)
	}
	if value = append(value, entry.Note...); len(value) > wal.MaxRecord {
		return 0, sqlerr.New(pgerrcode.ProgramLimitExceeded, "a commit of %d bytes is too large for the journal", len(value))
	} else if cap(value) <= 2*segmentBytes {
		s.record = value
	}
	s.keepJournaled(staged)
	if err := s.journal.Append(uint64(entry.Epoch), value); err != nil {
		s.log.Fatalf("cannot write the journal: %v", err) // only recovery can tell whether the entry counts
	}
	return len(value), nil
}

// Stage makes segments fit to be journaled: a few rows travel in the entry, and more are put on disk first.
func (s *Store) Stage(segments []*Segment) error {
	var bytes int64
	for _, segment := range segments {
		bytes += segment.Bytes
	}
	if s.inMemory || bytes < segmentBytes && !slices.ContainsFunc(segments, func(s *Segment) bool { return s.blockID() != 0 }) {
		return nil
	}
	if err := s.sealAll(segments); err != nil {
		return err
	}
	return s.orExit(func() error { return s.data.LogData(nil, pebble.Sync) })
}

func (s *Store) keepJournaled(segments []*Segment) {
	if len(segments) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.journaled = append(s.journaled, segments...)
	}
}

// Replay visits the entries later than an epoch, in order. It may be called only before Sweep.
func (s *Store) Replay(after Epoch, visit func(Entry) error) error {
	return s.journal.Replay(uint64(after), func(epoch uint64, value []byte) error {
		entry, err := s.decodeEntry(aligned(value))
		if err != nil {
			return sqlerr.New(pgerrcode.DataCorrupted, "the journal is damaged at epoch %d: %v", epoch, err)
		}
		entry.Epoch = Epoch(epoch)
		return visit(entry)
	})
}

func (s *Store) decodeEntry(value []byte) (entry Entry, err error) {
	var head struct{ Clock, Count int64 }
	n, err := binary.Decode(value, binary.LittleEndian, &head)
	for value, entry.Clock = value[n:], head.Clock; err == nil && head.Count > 0; head.Count-- {
		var header additionHeader
		if n, err = binary.Decode(value, binary.LittleEndian, &header); err != nil {
			break
		}
		segment := &Segment{header.Summary, &body{resident: new(chunk)}}
		if value = value[n:]; header.Block == 0 {
			segment.resident.rows, value, err = vector.DecodeBatch(value)
		} else if segment, err = s.sealed(header.Summary, header.Block); err == nil {
			s.keepJournaled([]*Segment{segment})
		}
		entry.Additions = append(entry.Additions, Addition{header.Log, segment})
	}
	entry.Note = value
	return entry, err
}

// TruncateJournal forgets the entries up to an epoch that a checkpoint holds.
func (s *Store) TruncateJournal(through Epoch) error {
	s.truncating.Lock()
	defer s.truncating.Unlock()
	s.mu.Lock()
	s.journaled = slices.DeleteFunc(s.journaled, func(segment *Segment) bool { return segment.Last <= through })
	s.mu.Unlock()
	return s.journal.Truncate(uint64(through))
}
