package ranked

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/vector"
)

// An ID names a stored row for as long as it is kept. Zero is no row.
type ID int32

const (
	chunkBits  = 15
	chunkRows  = 1 << chunkBits
	chunkBytes = 8 << 20

	vacant = math.MinInt32
)

// A store holds the values of rows, in chunks so that growing copies nothing.
//
// A row has an ID while it is still in the batch that brought it, and is copied only if it outlasts that batch.
type store struct {
	kinds  []vector.Kind
	chunks []*vector.Batch
	copied int // rows in the chunks, released ones included
	// places has, for each ID, chunk<<chunkBits | row, or ^row of the incoming batch, or vacant.
	places []int32
	free   []ID

	incoming vector.Batch
	arrivals []ID // for each incoming row

	rows      []int32
	collected *vector.Batch // rows that were read from several chunks
}

func newStore(kinds []vector.Kind) store {
	return store{kinds: kinds, places: []int32{vacant}, collected: vector.NewBatch(kinds)}
}

// open borrows b until close.
func (s *store) open(b *vector.Batch) {
	s.incoming = vector.Batch{Columns: b.Columns, Len: b.Len}
	s.arrivals = extended(s.arrivals[:0], b.Len)
}

// admit names a row of the incoming batch.
func (s *store) admit(row int) (id ID) {
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = s.free[last], s.free[:last]
	} else {
		id, s.places = ID(len(s.places)), extended(s.places, len(s.places)+1)
	}
	s.places[id], s.arrivals[row] = ^int32(row), id
	return id
}

func (s *store) release(id ID) {
	if place := s.places[id]; place < 0 {
		s.arrivals[^place] = 0
	}
	s.places[id] = vacant
	s.free = append(s.free, id)
}

// close copies the incoming rows that were admitted and not released.
func (s *store) close() {
	ids, rows := s.arrivals[:0], s.rows[:0]
	for row, id := range s.arrivals {
		if id != 0 {
			ids, rows = append(ids, id), append(rows, int32(row))
		}
	}
	s.copyIn(ids, &s.incoming, rows)
	s.incoming, s.rows = vector.Batch{}, rows
}

func (s *store) copyIn(ids []ID, src *vector.Batch, rows []int32) {
	for len(ids) > 0 {
		chunk := s.openChunk()
		n, first := min(len(ids), chunkRows-chunk.Len), (len(s.chunks)-1)<<chunkBits|chunk.Len
		for i, id := range ids[:n] {
			s.places[id] = int32(first + i)
		}
		chunk.Append(src, rows[:n])
		ids, rows, s.copied = ids[n:], rows[n:], s.copied+n
	}
}

// openChunk returns a chunk with room. A new one expects to be as large as the last.
func (s *store) openChunk() *vector.Batch {
	if len(s.chunks) == 0 {
		s.chunks = append(s.chunks, vector.NewBatch(s.kinds))
	}
	last := s.chunks[len(s.chunks)-1]
	if last.Len < chunkRows && last.Size() < chunkBytes {
		return last
	}
	next := vector.NewBatch(s.kinds)
	for i, column := range next.Columns {
		data := min(len(last.Columns[i].Data), chunkBytes)
		column.Words, column.Data = make([]int64, 0, last.Len), make([]byte, 0, data+data/16)
	}
	s.chunks = append(s.chunks, next)
	return next
}

// compact rewrites the chunks once most of their rows have been released, and enough to repay visiting every ID.
func (s *store) compact() {
	if live := len(s.places) - len(s.free); s.copied-live <= max(live, len(s.places)/8)+vector.BatchRows {
		return
	}
	var live []ID
	for id, place := range s.places {
		if place != vacant {
			live = append(live, ID(id))
		}
	}
	old, moved := *s, new(vector.Batch)
	s.chunks, s.copied = nil, 0
	for ids := range slices.Chunk(live, vector.BatchRows) {
		old.Read(ids, moved)
		s.copyIn(ids, moved, vector.Identity(len(ids)))
	}
}

// Locate returns where a row's values are, until the rows next change.
func (s *store) Locate(id ID) (columns []*vector.Vector, row int) {
	place := s.places[id]
	if place < 0 {
		return s.incoming.Columns, int(^place)
	}
	return s.chunks[place>>chunkBits].Columns, int(place & (chunkRows - 1))
}

// Read makes dst the given rows. It borrows their text, until the next Read or change.
func (s *store) Read(ids []ID, dst *vector.Batch) {
	s.collected.Reset()
	for rest := ids; len(rest) > 0; rest = rest[len(s.rows):] {
		chunk := s.places[rest[0]] >> chunkBits
		s.rows = s.rows[:0]
		for _, id := range rest {
			if s.places[id]>>chunkBits != chunk {
				break
			}
			s.rows = append(s.rows, s.places[id]&(chunkRows-1))
		}
		if len(s.rows) == len(ids) {
			dst.Gather(s.chunks[chunk], s.rows)
			return
		}
		s.collected.Append(s.chunks[chunk], s.rows)
	}
	dst.Gather(s.collected, vector.Identity(len(ids)))
}
