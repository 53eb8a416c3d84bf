package file

import (
	"bytes"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
)

// headSize is how much of a file is searched for a header that is not on the first line.
const headSize = 2 << 10

// A content is how a file is laid out, and what its readers share. It depends on the file alone.
type content struct {
	info    fs.FileInfo
	start   int64 // where the records start, after any header
	unlined bool

	// One of these is set, unless the text is JSON Lines.
	table *table
	plain bool
	scan  *parquet.Scan

	rows   int64   // of a Parquet file
	stream *stream // if the text is rewritten
	lines  lineCounter
}

func (c *content) framing() record.Framing {
	if c.table != nil {
		return &c.table.Dialect
	}
	return jsonl.Framing{}
}

func (s *source) inspect(h *handle) (*content, error) {
	text, err := h.unpack(s.format)
	if err != nil {
		return nil, err
	}
	defer text.close()
	c := &content{info: h.info, unlined: text.unlined, plain: text.format == asText}
	if text.format == asParquet {
		file, err := parquet.Open(h.file, h.size)
		if err == nil {
			c.rows = file.Rows
			c.scan, err = parquet.NewScan(file, s.columns, s.spelling, directoryValues(h.path))
		}
		return c, h.explain(err)
	}
	if text.rewritten {
		c.stream = new(stream)
	}
	data, err := s.readHead(text, headSize)
	if err != nil {
		return nil, h.explain(err)
	}
	head := bytes.TrimPrefix(data, []byte(record.ByteOrderMark))
	if text.format.isDelimited() {
		c.table = &table{Dialect: s.csv.dialect(text.format), columns: s.columns, options: s.csv}
		rest, refusal := c.table.readHead(head)
		if head = rest; refusal != nil {
			return nil, refusal.WithWhere(`file "%s", line %d`, h.path, 1+bytes.Count(data[:len(data)-len(rest)], newline))
		}
	}
	c.start = int64(len(data) - len(head))
	return c, nil
}

// readHead returns the whole records that start in a text's first bytes.
func (s *source) readHead(text *text, size int) ([]byte, error) {
	var framing record.Framing = jsonl.Framing{}
	if text.format.isDelimited() {
		framing = new(s.csv.dialect(text.format))
	}
	data, end, err := record.Load(framing, nil, text, size)
	if errors.Is(err, record.ErrTooLong) {
		return data[:end], nil // the reading reports it, with its line
	}
	return data[:end], err
}

// directoryValues returns those of a path's name=value directories, by their names in lower case. NULL is nil.
func directoryValues(path string) map[string][]byte {
	values := map[string][]byte{}
	for dir := range strings.SplitSeq(filepath.Dir(path), "/") {
		name, escaped, found := strings.Cut(dir, "=")
		if value, err := url.PathUnescape(escaped); found && value == nullPartition {
			values[strings.ToLower(name)] = nil
		} else if found && err == nil {
			values[strings.ToLower(name)] = []byte(value)
		}
	}
	return values
}

// contentBudget bounds what is kept of files that are read in turn. A file that is forgotten costs time to take up again.
const contentBudget = 256 << 20

// contents has those of the partitions that are being read.
type contents struct {
	mu     sync.Mutex
	byName map[string]*content
}

func (cs *contents) get(partition string, inspect func() (*content, error)) (*content, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byName[partition]; c != nil {
		return c, nil
	}
	c, err := inspect()
	if err != nil {
		return nil, err
	}
	var size int64
	for name, other := range cs.byName {
		if size += other.size(); size > contentBudget {
			other.stream.close()
			delete(cs.byName, name)
		}
	}
	if cs.byName == nil {
		cs.byName = map[string]*content{}
	}
	cs.byName[partition] = c
	return c, nil
}

// size counts at least a stride, so that descriptors are bounded too.
func (c *content) size() int64 {
	if c.scan != nil {
		return stride + c.scan.Size()
	}
	return stride
}

func (cs *contents) forget(partition string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byName, partition)
}

func (cs *contents) close() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.byName {
		c.stream.close()
	}
	cs.byName = nil
}
