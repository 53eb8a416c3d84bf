package join

import (
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// noRow is the number of a row that is not there.
const noRow = keytable.Absent

// A rowStore keeps copies of rows, without their weights, and numbers them from zero.
type rowStore interface {
	len() int
	// add returns the number of each row of b. It reuses ids.
	add(b *vector.Batch, ids []int32) []int32
	// gather makes dst one column of some rows, at least one. It lasts until the next add.
	gather(dst *vector.Vector, column int, ids []int32)
}

// A rowSet gives identical rows one number.
type rowSet struct{ table *keytable.Table }

func (s rowSet) len() int { return s.table.Len() }

func (s rowSet) add(b *vector.Batch, ids []int32) []int32 {
	return s.table.Insert(b.Columns, b.Len, ids)
}

func (s rowSet) gather(dst *vector.Vector, column int, ids []int32) {
	dst.Gather(s.table.Keys.Columns[column], ids)
}

const (
	logChunkBits = 14
	logChunkRows = 1 << logChunkBits
)

// A rowLog gives every row a new number. It grows by chunks, so a stored row is never copied again.
// Its gather gives NULL for noRow.
type rowLog struct {
	kinds   []vector.Kind
	chunks  [][]vector.Vector // the columns of each
	rows    int
	offsets []int32
}

func (l *rowLog) len() int { return l.rows }

func (l *rowLog) add(b *vector.Batch, ids []int32) []int32 {
	ids = kit.Lengthened(ids[:0], b.Len)
	for i := range ids {
		ids[i] = int32(l.rows + i)
	}
	for rows := vector.Identity(b.Len); len(rows) > 0; {
		if l.rows%logChunkRows == 0 {
			l.addChunk()
		}
		n, chunk := min(len(rows), logChunkRows-l.rows%logChunkRows), l.chunks[len(l.chunks)-1]
		for c := range chunk {
			chunk[c].Append(b.Columns[c], rows[:n])
		}
		l.rows, rows = l.rows+n, rows[n:]
	}
	return ids
}

// addChunk lets the first chunk grow from nothing, and gives each later one a little more room than the last took.
func (l *rowLog) addChunk() {
	chunk := make([]vector.Vector, len(l.kinds))
	for c, kind := range l.kinds {
		chunk[c].Kind = kind
		if len(l.chunks) > 0 {
			text := len(l.chunks[len(l.chunks)-1][c].Data)
			chunk[c].Words, chunk[c].Data = make([]int64, 0, logChunkRows), make([]byte, 0, text+text/16)
		}
	}
	l.chunks = append(l.chunks, chunk)
}

func (l *rowLog) gather(dst *vector.Vector, column int, ids []int32) {
	if inOneChunk(ids) { // so its text can be borrowed
		l.offsets = kit.Lengthened(l.offsets[:0], len(ids))
		for i, id := range ids {
			l.offsets[i] = id & (logChunkRows - 1)
		}
		dst.Gather(&l.chunks[ids[0]>>logChunkBits][column], l.offsets)
		return
	}
	dst.Kind = l.kinds[column]
	words := dst.Resize(len(ids))
	for i, id := range ids { // a loop by itself, so that its cache misses overlap
		if id == noRow {
			dst.SetNull(i)
		} else if src, row := l.locate(column, id); src.IsNull(row) {
			dst.SetNull(i)
		} else {
			words[i] = src.Words[row]
		}
	}
	if !dst.Kind.UsesData() {
		return
	}
	const worthSharing = 1 << 10
	var long map[int32]int64 // a row may be in every pair
	for i, id := range ids {
		if words[i] == 0 {
			continue
		}
		if word, found := long[id]; found {
			words[i] = word
			continue
		}
		before := len(dst.Data)
		if words[i] = dst.Store(l.locate(column, id)); len(dst.Data)-before >= worthSharing {
			if long == nil {
				long = map[int32]int64{}
			}
			long[id] = words[i]
		}
	}
}

func (l *rowLog) locate(column int, id int32) (chunk *vector.Vector, row int) {
	return &l.chunks[id>>logChunkBits][column], int(id & (logChunkRows - 1))
}

func inOneChunk(ids []int32) bool {
	for _, id := range ids {
		if (id^ids[0])>>logChunkBits != 0 {
			return false
		}
	}
	return ids[0] != noRow
}
