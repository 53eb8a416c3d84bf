package upload

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

const chunkSize = 128 << 10

// A jsonReader decodes chunks of whole lines.
type jsonReader struct {
	// next returns a chunk, or the lines before a record that it cannot take and why. It returns none at the end.
	next    func() ([]byte, error)
	unit    string // what a line is to the sender
	decoder *jsonl.Decoder

	chunk       []byte
	linesBefore int
}

func newJSONReader(next func() ([]byte, error), unit string, columns []vector.Column, spelling record.Spelling) *jsonReader {
	decoder := jsonl.NewDecoder(columns, vector.Positions(len(columns)), spelling.Zone)
	decoder.Accept(spelling)
	return &jsonReader{next: next, unit: unit, decoder: decoder}
}

func (r *jsonReader) Next() (_ *vector.Batch, err error) {
	r.linesBefore += bytes.Count(r.chunk, []byte{'\n'})
	if r.chunk, err = r.next(); errors.Is(err, io.ErrUnexpectedEOF) {
		err = record.Malformed("the JSON is cut short")
	}
	if err != nil {
		return nil, sqlerr.From(err).WithWhere("%s", r.locate(len(r.chunk)))
	}
	if len(r.chunk) == 0 {
		return nil, io.EOF
	}
	b, fault := r.decoder.Decode(r.chunk)
	switch {
	case fault == nil:
		return b, nil
	case fault.Column == "":
		return nil, fault.Err.WithWhere("%s", r.locate(fault.Start))
	}
	return nil, fault.Err.WithWhere("%s, column %s", r.locate(fault.Start), fault.Column)
}

func (r *jsonReader) Locate(row int) string { return r.locate(r.decoder.Start(row)) }

func (r *jsonReader) locate(offset int) string {
	return fmt.Sprintf("%s %d", r.unit, r.linesBefore+bytes.Count(r.chunk[:offset], []byte{'\n'})+1)
}

// lines cuts JSON Lines into chunks.
type lines struct {
	input   io.Reader
	buf     []byte
	end     int // buf[end:] belongs to the next chunk
	started bool
}

func (l *lines) next() (chunk []byte, err error) {
	l.buf, l.end, err = record.Load(jsonl.Framing{}, append(l.buf[:0], l.buf[l.end:]...), l.input, chunkSize)
	if chunk = l.buf[:l.end]; !l.started {
		l.started, chunk = true, bytes.TrimPrefix(chunk, []byte(record.ByteOrderMark))
	}
	return chunk, err
}
