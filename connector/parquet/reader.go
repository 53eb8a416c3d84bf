package parquet

import (
	"io"
	"slices"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Reader makes batches of any file's rows. One goroutine uses it.
type Reader struct {
	needed []int
	pages  pageReader
	batch  *vector.Batch
	spare  vector.Vector
	zeros  []int32
	held   []*piece // that the batch may borrow from
}

// NewReader returns one whose batches have the needed columns. No other is read.
func NewReader(columns []vector.Column, needed []int) *Reader {
	r := &Reader{needed: needed, batch: new(vector.Batch)}
	for _, position := range needed {
		r.batch.Columns = append(r.batch.Columns, vector.New(columns[position].Type.Kind))
	}
	return r
}

// Read returns the rows in [from, limit), which last until the next call. A fault's Start counts rows after from.
func (r *Reader) Read(s *Scan, file io.ReaderAt, from, limit int64) (*vector.Batch, *record.Fault) {
	for _, p := range r.held {
		p.release()
	}
	r.held = slices.Delete(r.held, 0, len(r.held))
	r.pages.file, r.batch.Len = file, int(limit-from)
	_ = r.shareWork(s, from, limit) // whoever needs a damaged page meets it again
	for i, position := range r.needed {
		c := s.columns[position]
		if row, err := r.fill(r.batch.Columns[i], s.file, c, from, limit); err != nil {
			return nil, &record.Fault{Err: sqlerr.From(err), Start: int(row - from), Column: c.name}
		}
	}
	return r.batch, nil
}

// shareWork decodes the pages that no other worker has begun. Rather than wait for one, it decodes the next.
func (r *Reader) shareWork(s *Scan, from, limit int64) (err error) {
	defer recoverDamage(&err)
	var busy []func() bool
	for _, position := range r.needed {
		if c := s.columns[position]; c.leaf != nil {
			if p := c.partAt(s.file, r.pages.file, limit-1, from); p.load(&r.pages, false) == nil && p.end < s.file.Rows {
				busy = append(busy, func() bool {
					return p.piece.Load() == nil && c.partAt(s.file, r.pages.file, p.end, from).load(&r.pages, false) != nil
				})
			}
		}
	}
	for _, decodeNext := range busy {
		if decodeNext() {
			break
		}
	}
	return nil
}

func (r *Reader) fill(dst *vector.Vector, f *File, c *column, from, limit int64) (row int64, err error) {
	defer recoverDamage(&err)
	if row = from; c.leaf == nil {
		r.zeros = slices.Grow(r.zeros[:0], r.batch.Len)[:r.batch.Len]
		dst.Gather(&c.constant.Vector, r.zeros)
		return from, c.constant.faults[0]
	}
	for dst.Reset(); row < limit; {
		part := c.partAt(f, r.pages.file, row, from)
		p, start, end := part.hold(&r.pages), int(row-part.first), int(min(limit, part.end)-part.first)
		r.held = append(r.held, p)
		if bad, err := p.firstFault(start, end); err != nil {
			return part.first + int64(bad), err
		}
		if row == from && limit <= part.end {
			p.copyTo(dst, start, end)
		} else {
			r.spare.Kind = dst.Kind
			p.copyTo(&r.spare, start, end)
			dst.Append(&r.spare, vector.Identity(end-start))
		}
		row += int64(end - start)
	}
	return row, nil
}
