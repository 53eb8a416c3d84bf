package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// list returns the source's partitions, unless one of its table's keys repeats in them. That takes a pass of
// its own, so that it holds whichever columns and rows the query goes on to read.
func (s *source) list(ctx context.Context) ([]exec.Partition, error) {
	partitions, err := s.Partitions()
	for i := 0; err == nil && i < len(s.object.SourceKeys); i++ {
		err = s.checkKey(ctx, s.object.SourceKeys[i], partitions)
	}
	return partitions, err
}

// A keyCheck remembers the keys that a source has had.
type keyCheck struct {
	table  *catalog.Object
	key    []int
	reader exec.SourceReader
	seen   *keytable.Table
	ids    []int32
}

func (s *source) checkKey(ctx context.Context, key []int, partitions []exec.Partition) error {
	key = slices.Sorted(slices.Values(key))
	keys, err := s.config.OpenSource(s.object, key)
	if err != nil {
		return err
	}
	var kinds []vector.Kind
	for _, column := range key {
		kinds = append(kinds, s.object.Columns[column].Type.Kind)
	}
	c := keyCheck{table: s.object, key: key, reader: keys.NewReader(), seen: keytable.New(kinds)}
	defer func() { _ = c.reader.Close() }() // nothing was written
	for _, p := range partitions {
		for offset := int64(0); err == nil && offset < p.End; {
			if offset, err = c.reader.Fetch(p.Name, offset, min(offset+morselBytes, p.End)); err == nil {
				err = cmp.Or(c.checkFetched(), ctx.Err())
			}
		}
	}
	return err
}

func (c *keyCheck) checkFetched() error {
	b, err := c.reader.Decode()
	if err != nil || b.Len == 0 {
		return err
	}
	for i, column := range c.key {
		if row, err := relation.CheckColumn(c.table, column, b.Columns[i]); err != nil {
			return err.WithWhere("%s", c.reader.Locate(row))
		}
	}
	next := int32(c.seen.Len())
	c.ids = c.seen.Insert(b.Columns, b.Len, c.ids)
	for row, id := range c.ids {
		if id == next {
			next++
		} else if !slices.ContainsFunc(b.Columns, func(v *vector.Vector) bool { return v.IsNull(row) }) {
			return sqlerr.New(pgerrcode.UniqueViolation, "duplicate key value in the source of %s", c.table).
				WithDetail("Key %s already exists.", relation.FormatKey(c.table, c.key, b.Columns, row, datetime.UTC)).WithWhere("%s", c.reader.Locate(row))
		}
	}
	return nil
}
