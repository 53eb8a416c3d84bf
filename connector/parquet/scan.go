package parquet

import (
	"io"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// Stride is how many rows are worth one read.
const Stride = 2 * vector.BatchRows

// trail is how far behind the latest read another worker may still be. If one is further, it decodes a page again.
const trail = 16 * Stride

// A Scan has the pages of a file that are being read. It is safe for concurrent use.
type Scan struct {
	file    *File
	columns []*column // the declared ones
}

// A column is a declared one. Its leaf is nil if all rows have the same value.
type column struct {
	target
	name     string
	constant *piece

	mu     sync.Mutex
	chunks map[int][]*part // by row group
	held   []*part         // those that have been handed out, and not yet left behind
}

// A part is the rows that are decoded together.
type part struct {
	first, end int64
	decode     func(*pageReader) *piece

	decoding sync.Mutex
	piece    atomic.Pointer[piece]
}

// NewScan matches columns to fields by name. One that has no field takes its text from outside, where nil is NULL.
func NewScan(f *File, columns []vector.Column, spelling record.Spelling, outside map[string][]byte) (*Scan, error) {
	var names []string
	for _, field := range f.fields {
		names = append(names, field.Name)
	}
	s := &Scan{file: f}
	for _, declared := range columns {
		c := &column{target: target{t: declared.Type, spelling: spelling}, name: declared.Name, chunks: map[int][]*part{}}
		text, isOutside := outside[strings.ToLower(c.name)]
		switch fields := record.FieldsNamed(names, c.name); {
		case len(fields) == 1:
			c.leaf = f.fields[fields[0]]
		case len(fields) > 1:
			return nil, sqlerr.New(pgerrcode.AmbiguousColumn, `column "%s" is ambiguous in the file`, c.name)
		case isOutside:
			c.constant = constantOf(text, c.target)
		default:
			return nil, record.Malformed(`column "%s" is not in the file`, c.name).WithDetail("The file has: %.500s.", strings.Join(names, ", "))
		}
		s.columns = append(s.columns, c)
	}
	return s, nil
}

func constantOf(text []byte, t target) *piece {
	p := new(piece)
	if p.Kind = t.t.Kind; text == nil {
		p.AppendNull()
		return p
	}
	p.AppendBytes(text)
	checkText(&p.values)
	p.convert(vector.Text.Type(), t.t, t.spelling)
	return p
}

// Size is the memory that its pages take.
func (s *Scan) Size() (size int64) {
	for _, c := range s.columns {
		c.mu.Lock()
		for _, held := range c.held {
			if p := held.piece.Load(); p != nil {
				size += p.size()
			}
		}
		c.mu.Unlock()
	}
	return size
}

// partAt returns the one that has a row, and forgets those that the reading, which has come to front, has left behind.
func (c *column) partAt(f *File, r io.ReaderAt, row, front int64) *part {
	c.mu.Lock()
	defer c.mu.Unlock()
	group := sort.Search(len(f.groups), func(i int) bool { return f.starts[i+1] > row })
	if c.chunks[group] == nil {
		c.chunks[group] = c.listParts(f, r, group)
		for old := range c.chunks {
			if f.starts[old+1] < front-trail {
				delete(c.chunks, old)
			}
		}
	}
	parts := c.chunks[group]
	found := parts[sort.Search(len(parts), func(i int) bool { return parts[i].end > row })]
	if !slices.Contains(c.held, found) {
		c.held = slices.DeleteFunc(append(c.held, found), func(p *part) bool {
			if p.end < front-trail {
				p.forget()
			}
			return p.end < front-trail
		})
	}
	return found
}

func (c *column) listParts(f *File, file io.ReaderAt, group int) (parts []*part) {
	row, end := f.starts[group], f.starts[group+1]
	if !c.leaf.isFlat() {
		return []*part{{first: row, end: end, decode: func(r *pageReader) *piece { return f.readNested(r, group, c.target) }}}
	}
	first, pages := f.listPages(file, group, c.leaf)
	var mu sync.Mutex
	var read values
	dictionary := func(r *pageReader) values {
		mu.Lock()
		defer mu.Unlock()
		if first != nil && read.Len() == 0 {
			read = r.readDictionary(first, c.target)
		}
		return read
	}
	for _, p := range pages {
		decode := func(r *pageReader) *piece { return r.readPiece(p, c.target, dictionary(r)) }
		parts, row = append(parts, &part{first: row, end: row + int64(p.count), decode: decode}), row+int64(p.count)
	}
	check(row == end, "a column has the wrong number of rows")
	return parts
}

// load returns the part's piece. If it may not wait, it returns nil while another goroutine decodes that.
func (p *part) load(r *pageReader, wait bool) *piece {
	if loaded := p.piece.Load(); loaded != nil {
		return loaded
	}
	if wait {
		p.decoding.Lock()
	} else if !p.decoding.TryLock() {
		return nil
	}
	defer p.decoding.Unlock()
	loaded := p.piece.Load()
	if loaded == nil {
		loaded = p.decode(r)
		loaded.holders.Store(1)
		p.piece.Store(loaded)
	}
	return loaded
}

// hold returns the part's piece, which the caller must release.
func (p *part) hold(r *pageReader) *piece {
	for {
		if loaded := p.load(r, true); loaded.hold() {
			return loaded
		}
	}
}

func (p *part) forget() {
	if loaded := p.piece.Swap(nil); loaded != nil {
		loaded.release()
	}
}
