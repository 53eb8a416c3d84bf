package upload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const (
	chunkSize = 128 << 10
	// aheadBytes is about the most that is read before its turn.
	aheadBytes = 8 * chunkSize
)

// A cutter returns a chunk of whole lines, or else those before a record that it cannot take, and why.
// It returns none at the end. It may use the memory of spare, and does not touch what it has returned.
type cutter func(spare []byte) ([]byte, error)

// A jsonReader has the next chunks decoded while the rows of one are in use.
// Only its caller reads the input, so it may be left at any time.
type jsonReader struct {
	cut      cutter
	unit     string // what a line is to the sender
	columns  []vector.Column
	spelling record.Spelling

	current     *chunk
	ahead       []*chunk
	ended       bool
	linesBefore int
}

// A chunk is decoded by whichever goroutine comes to it first.
type chunk struct {
	text    []byte
	decoder *jsonl.Decoder

	decoding sync.Once
	lines    int
	rows     *vector.Batch
	fault    *record.Fault
	err      error
}

func (c *chunk) decode() {
	defer sqlerr.Recover(&c.err)
	if c.err == nil {
		c.lines = bytes.Count(c.text, []byte{'\n'})
		c.rows, c.fault = c.decoder.Decode(c.text)
	}
}

func (r *jsonReader) Next() (*vector.Batch, error) {
	if r.current != nil {
		r.linesBefore += r.current.lines
	}
	if r.readAhead(r.current); len(r.ahead) == 0 {
		return nil, io.EOF
	}
	c := r.ahead[0]
	r.current, r.ahead = c, r.ahead[1:]
	switch c.decoding.Do(c.decode); {
	case c.err != nil:
		return nil, sqlerr.From(c.err).WithWhere("%s", r.locate(len(c.text)))
	case c.fault == nil:
		return c.rows, nil
	case c.fault.Column == "":
		return nil, c.fault.Err.WithWhere("%s", r.locate(c.fault.Start))
	}
	return nil, c.fault.Err.WithWhere("%s, column %s", r.locate(c.fault.Start), c.fault.Column)
}

// readAhead uses again the memory of a chunk that is done with, if there is one.
func (r *jsonReader) readAhead(spare *chunk) {
	size := 0
	for _, c := range r.ahead {
		size += len(c.text)
	}
	for ; !r.ended && size < aheadBytes; spare = nil {
		c := r.read(spare)
		if c == nil {
			return
		}
		if len(r.ahead) > 0 { // so a short body starts no goroutine
			go c.decoding.Do(c.decode)
		}
		r.ahead, size = append(r.ahead, c), size+len(c.text)
	}
}

// read returns nil at the end.
func (r *jsonReader) read(spare *chunk) *chunk {
	c := new(chunk)
	if spare != nil {
		c.text, c.decoder = spare.text, spare.decoder
	}
	if c.text, c.err = r.cut(c.text); errors.Is(c.err, io.ErrUnexpectedEOF) {
		c.err = record.Malformed("the JSON is cut short")
	}
	if r.ended = c.err != nil || len(c.text) == 0; r.ended && c.err == nil {
		return nil
	}
	if c.decoder == nil {
		c.decoder = jsonl.NewDecoder(r.columns, vector.Positions(len(r.columns)), r.spelling.Zone)
		c.decoder.Accept(r.spelling)
	}
	return c
}

func (r *jsonReader) Locate(row int) string { return r.locate(r.current.decoder.Start(row)) }

func (r *jsonReader) locate(offset int) string {
	return fmt.Sprintf("%s %d", r.unit, r.linesBefore+bytes.Count(r.current.text[:offset], []byte{'\n'})+1)
}

func cutDocument(input io.Reader) cutter {
	document := jsonl.NewDocument(input)
	return func(spare []byte) ([]byte, error) {
		text, err := document.Next()
		return append(spare[:0], text...), err
	}
}

func cutLines(input io.Reader) cutter {
	var rest []byte // read, but of the next chunk
	started, ended := false, false
	return func(spare []byte) ([]byte, error) {
		if ended {
			return nil, nil
		}
		text, end, err := record.Load(jsonl.Framing{}, append(spare[:0], rest...), input, chunkSize)
		if rest, text, ended = append(rest[:0], text[end:]...), text[:end], end == len(text); !started {
			started, text = true, bytes.TrimPrefix(text, []byte(record.ByteOrderMark))
		}
		return text, err
	}
}
