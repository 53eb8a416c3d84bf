package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// list returns the source's partitions, unless one of its table's keys repeats in them. That takes a pass of
// its own, so that it holds whichever columns and rows the query goes on to read.
func (c *Cursor) list(ctx context.Context) (exec.Listing, error) {
	listing, err := c.source.List(ctx)
	for i := 0; err == nil && i < len(c.Object.SourceKeys); i++ {
		err = c.checkKey(ctx, c.Object.SourceKeys[i], listing)
	}
	return listing, err
}

// A keyCheck remembers the keys that a source has had.
type keyCheck struct {
	table  *catalog.Object
	key    []int
	reader reader
	seen   *keytable.Table
	ids    []int32
}

func (c *Cursor) checkKey(ctx context.Context, key []int, listing exec.Listing) (err error) {
	key = slices.Sorted(slices.Values(key))
	var kinds []vector.Kind
	for _, column := range key {
		kinds = append(kinds, c.Object.Columns[column].Type.Kind)
	}
	keys := NewCursor(c.Node, c.Object, &plan.Scan{Columns: key})
	keys.config, keys.source, keys.checksAll = c.config, c.source, c.config.Rejections.skips(c.Object)
	check := keyCheck{table: c.Object, key: key, seen: keytable.New(kinds)}
	r := &check.reader
	defer r.close()
	for _, p := range listing.Partitions {
		r.prepare(keys, p.Name)
		for offset := p.Start; err == nil && offset < p.End; {
			limit := min(offset+listing.Stride, p.End)
			r.from = offset
			if offset, err = r.Fetch(ctx, p.Name, offset, limit); err == nil {
				err = cmp.Or(check.add(r.decodeOrSalvage(ctx, limit)), ctx.Err())
			}
		}
	}
	return err
}

func (c *keyCheck) add(b *vector.Batch, err error) error {
	if err != nil || b.Len == 0 {
		return err
	}
	next := int32(c.seen.Len())
	c.ids = c.seen.Insert(b.Columns, b.Len, c.ids)
	for row, id := range c.ids {
		if id == next {
			next++
		} else if !slices.ContainsFunc(b.Columns, func(v *vector.Vector) bool { return v.IsNull(row) }) {
			return sqlerr.New(pgerrcode.UniqueViolation, "duplicate key value in the source of %s", c.table).
				WithDetail("Key %s already exists.", relation.FormatKey(c.table, c.key, b.Columns, row, datetime.UTC)).WithWhere("%s", c.reader.locate(b, row))
		}
	}
	return nil
}
