package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/vector"
)

// A reader is one worker's. It checks rows against their relation, and leaves out bad ones if it may.
type reader struct {
	exec.SourceReader
	cursor  *Cursor
	columns []int // the scan's, and then any that are only checked
	all     bool

	partition string
	from      int64

	met               []int64
	narrowed, stamped vector.Batch
}

func (r *reader) prepare(c *Cursor, partition string) {
	if r.SourceReader == nil || r.all != c.checksAll {
		r.close()
		r.cursor, r.all, r.columns = c, c.checksAll, slices.Clone(c.Scan.Columns)
		for position := 0; r.all && position < len(c.Object.Columns); position++ {
			if !slices.Contains(c.Scan.Columns, position) {
				r.columns = append(r.columns, position)
			}
		}
		r.SourceReader = c.source.NewReader(r.columns)
	}
	r.partition = partition
}

func (r *reader) close() {
	if r.SourceReader != nil {
		_ = r.Close() // nothing was written
	}
}

// decode returns the scan's columns of the fetched records.
func (r *reader) decode(ctx context.Context) (*vector.Batch, error) {
	b, err := r.Decode(ctx)
	if err != nil || b.Len == 0 {
		return b, err
	}
	checked, rows := b, []int32(nil)
	if len(b.Weights) > 0 { // a deletion has only its key
		for row, weight := range b.Weights {
			if weight > 0 {
				rows = append(rows, int32(row))
			}
		}
		checked = new(vector.Batch)
		checked.Gather(b, rows)
	}
	for i, column := range r.columns {
		if row, err := relation.CheckColumn(r.cursor.Object, column, checked.Columns[i]); err != nil {
			if rows != nil {
				row = int(rows[row])
			}
			return nil, err.WithWhere("%s", r.Locate(row))
		}
	}
	r.narrowed = b.With(b.Columns[:len(r.cursor.Scan.Columns)])
	return &r.narrowed, nil
}

// decodeOrSalvage asks only after a failure whether it may skip, so that a change of on_error lets it go on.
func (r *reader) decodeOrSalvage(ctx context.Context, limit int64) (*vector.Batch, error) {
	b, err := r.decode(ctx)
	if !isMalformed(ctx, err) || !r.cursor.config.Rejections.skips(r.cursor.Object) {
		return b, err
	}
	good := new(vector.Batch)
	for _, position := range r.cursor.Scan.Columns {
		good.Columns = append(good.Columns, vector.New(r.cursor.Object.Columns[position].Type.Kind))
	}
	_, err = r.salvage(ctx, r.from, limit, good)
	return good, err
}

// locate says where a row that decodeOrSalvage gave came from. Of a salvaged one, only the partition is known.
func (r *reader) locate(b *vector.Batch, row int) string {
	if b != &r.narrowed {
		return fmt.Sprintf("partition %q", file.Label(r.partition))
	}
	return r.Locate(row)
}

func isMalformed(ctx context.Context, err error) bool {
	return err != nil && !exec.IsOutage(err) && ctx.Err() == nil
}

// salvage adds the good records that start in [from, limit), by halving what fails, and returns where the next one starts.
func (r *reader) salvage(ctx context.Context, from, limit int64, good *vector.Batch) (next int64, err error) {
	if from >= limit {
		return from, nil
	}
	if next, err = r.Fetch(ctx, r.partition, from, limit); err != nil {
		return 0, err
	}
	switch b, err := r.decode(ctx); {
	case err == nil && b.Len > 0:
		good.AppendAll(b)
	case !isMalformed(ctx, err):
		return next, err
	case limit-from == 1:
		r.cursor.config.Rejections.add(r.cursor.Object, r.partition, from, r.Fetched(), err)
	default:
		middle, err := r.salvage(ctx, from, from+(limit-from)/2, good)
		if err != nil {
			return 0, err
		}
		return r.salvage(ctx, middle, limit, good)
	}
	return next, nil
}
