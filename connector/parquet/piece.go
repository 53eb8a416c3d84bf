package parquet

import (
	"math/bits"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
)

// A piece is some rows of a column, decoded.
type piece struct {
	values
	picks []int32       // each row's value; nil if they are in order
	nulls vector.Bitmap // of the rows; these pick a last word that is zero
	// ascending says that the spans are in the order of the rows, so that a stretch needs only its part of Data.
	ascending bool

	holders  atomic.Int32 // its part, and the readers whose batches borrow from it
	ownWords []int64      // not a dictionary's
	ownText  []byte
}

// A target is what a leaf's values become.
type target struct {
	leaf     *node
	t        vector.Type
	spelling record.Spelling
}

func (t target) decode(encoding format.Encoding, data []byte, count int) values {
	v := decodeValues(t.leaf, encoding, data, count)
	check(v.Len() == count, "a page has the wrong number of values")
	if t.leaf.interpret != nil {
		t.leaf.interpret(&v)
	}
	v.convert(t.leaf.natural, t.t, t.spelling)
	v.AppendWord(0)
	return v
}

func (r *pageReader) readDictionary(p *page, t target) values {
	check(p != nil, "a dictionary is missing")
	encoding, data := r.read(p, t.leaf)
	return t.decode(encoding, data, p.count)
}

// readPiece gives a row for each entry of a page. The reader is left with their levels.
func (r *pageReader) readPiece(p *page, t target, dictionary values) *piece {
	encoding, data := r.read(p, t.leaf)
	result := &piece{values: dictionary}
	present := p.count - result.markNulls(r.definitions, t.leaf.definition)
	if isIndexes(encoding) && present > 0 {
		result.picks = decodeRuns(pickBuffers.get(0, p.count+8), data[1:], uint(data[0]), present)
		var greatest uint32
		for _, pick := range result.picks {
			greatest = max(greatest, uint32(pick))
		}
		check(int(greatest) < dictionary.Len()-1, "a value is not in its dictionary")
	} else {
		result.values = t.decode(encoding, data, present)
		result.ascending = result.Kind.IsText() && result.faults == nil
		result.ownWords, result.ownText = result.Words, r.text
	}
	result.spread(p.count, present)
	return result
}

// markNulls takes the rows below a level for NULL, and counts them.
func (p *piece) markNulls(levels []int32, defined int32) (count int) {
	nulls := make(vector.Bitmap, len(levels)/64+2)
	for first := 0; first < len(levels); first += 64 {
		var word uint64
		for i, level := range levels[first:min(first+64, len(levels))] {
			word |= uint64(vector.BoolWord(level != defined)) << (i & 63)
		}
		nulls[first>>6], count = word, count+bits.OnesCount64(word)
	}
	if count > 0 {
		p.nulls = nulls
	}
	return count
}

// spread makes room among the picks for the NULLs.
func (p *piece) spread(rows, present int) {
	if p.nulls == nil {
		return
	}
	if p.picks == nil {
		p.picks = append(pickBuffers.get(0, rows+1), vector.Identity(present)...)
	}
	picks, null := p.picks[:rows+1], int32(p.Len()-1)
	for row := rows - 1; row >= 0; row-- { // with no branch, as NULLs are hard to predict
		isNull := int32(p.nulls[row>>6]>>(row&63)) & 1
		present -= int(1 - isNull)
		picks[row] = picks[present]&(isNull-1) | null&-isNull
	}
	p.picks = picks[:rows]
}

func (p *piece) pick(row int) int32 {
	if p.picks == nil {
		return int32(row)
	}
	return p.picks[row]
}

// firstFault returns that of the rows in [from, limit), if one is bad.
func (p *piece) firstFault(from, limit int) (row int, err error) {
	for row := from; p.faults != nil && row < limit; row++ {
		if err := p.faults[p.pick(row)]; err != nil {
			return row, err
		}
	}
	return 0, nil
}

// copyTo makes dst the rows in [from, limit). It borrows their text.
func (p *piece) copyTo(dst *vector.Vector, from, limit int) {
	if p.picks == nil {
		copy(dst.Resize(limit-from), p.Words[from:limit])
		dst.Borrow(p.Data)
	} else {
		dst.Gather(&p.Vector, p.picks[from:limit])
	}
	for at := from; p.nulls != nil && at < limit; at += 64 {
		word := p.nulls[at>>6]>>(at&63) | p.nulls[at>>6+1]<<(64-at&63)
		dst.Nulls = append(dst.Nulls, word&^(^uint64(0)<<(limit-at)))
	}
	if p.ascending {
		narrow(dst)
	}
}

// narrow cuts the buffer down to what ascending spans use, since operators judge a batch by its size.
func narrow(v *vector.Vector) {
	first, last := 0, v.Len()-1
	for first <= last && v.Words[first] == 0 {
		first++
	}
	for first <= last && v.Words[last] == 0 {
		last--
	}
	if first > last {
		v.Borrow(nil)
		return
	}
	start, _ := vector.SpanOf(v.Words[first])
	end, length := vector.SpanOf(v.Words[last])
	shift := vector.Span(start, 0)
	for i, word := range v.Words {
		v.Words[i] = max(word-shift, 0)
	}
	v.Borrow(v.Data[start : end+length])
}

func (p *piece) size() int64 { return int64(p.Size() + 4*len(p.picks)) }
