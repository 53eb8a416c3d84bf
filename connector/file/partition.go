package file

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

const (
	// nullPartition is how Hive, and the programs that read its directories, spell NULL.
	nullPartition = "__HIVE_DEFAULT_PARTITION__"
	// maxNameSize is the longest name that file systems take.
	maxNameSize = 255
)

// A partitioner finds the name=value directories of rows.
type partitioner struct {
	columns []partitionColumn
	scratch []byte
}

type partitionColumn struct {
	name     string
	position int
	format   form.Formatter
}

func newPartitioner(columns []vector.Column, positions []int, zone *datetime.Zone) *partitioner {
	p := new(partitioner)
	for _, i := range positions {
		p.columns = append(p.columns, partitionColumn{columns[i].Name, i, form.TextFormatter(columns[i].Type.Kind, zone)})
	}
	return p
}

// runEnd returns the next row whose values are not those of the given one.
func (p *partitioner) runEnd(b *vector.Batch, row int) (end int) {
	for end = row + 1; end < b.Len; end++ {
		for _, c := range p.columns {
			if v := b.Columns[c.position]; !vector.Identical(v, row, v, end) {
				return end
			}
		}
	}
	return end
}

// key tells directories apart, with no allocation. It lasts until the next call.
func (p *partitioner) key(b *vector.Batch, row int) []byte {
	p.scratch = p.scratch[:0]
	for _, c := range p.columns {
		p.scratch = append(c.appendValue(p.scratch, b, row), 0) // no text has a NUL
	}
	return p.scratch
}

func (p *partitioner) directory(b *vector.Batch, row int) (path string, err error) {
	for _, c := range p.columns {
		name := escape(c.name) + "=" + escape(string(c.appendValue(nil, b, row)))
		if len(name) > maxNameSize {
			return "", sqlerr.New(pgerrcode.NameTooLong, "a value of column %q is too long for a directory's name", c.name).
				WithDetail("%.60s... has %d bytes, and the limit is %d.", name, len(name), maxNameSize)
		}
		path = filepath.Join(path, name)
	}
	return path, nil
}

func (c *partitionColumn) appendValue(dst []byte, b *vector.Batch, row int) []byte {
	if v := b.Columns[c.position]; !v.IsNull(row) {
		return c.format(dst, v, row)
	}
	return append(dst, nullPartition...)
}

// escape leaves only ASCII letters, digits and -_.~ as they are. With "=" beside it, the result is never "..".
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
