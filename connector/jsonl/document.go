package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// IsDocument reports whether JSON that starts so is an array, or has objects that are spread over lines.
func IsDocument(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return bytes.HasPrefix(first, []byte("[")) || len(first) < len(head) && string(bytes.TrimSpace(first)) == "{"
}

// FromDocument rewrites a Document as lines.
func FromDocument(r io.Reader) io.Reader {
	d := NewDocument(r)
	return record.Lines(func([]byte) ([]byte, error) {
		chunk, err := d.Next()
		if len(chunk) == 0 {
			return nil, cmp.Or(err, io.EOF)
		}
		return chunk[:len(chunk)-1], nil
	})
}

// A place is where in a document the next token comes.
type place int

const (
	atStart place = iota
	betweenObjects
	afterBracket
	afterElement
	afterComma
	afterArray
)

type step struct {
	from  place
	token byte // a brace stands for a whole value: the Decoder refuses any but an object
}

var grammar = map[step]place{
	{atStart, '{'}: betweenObjects, {betweenObjects, '{'}: betweenObjects,
	{atStart, '['}: afterBracket, {afterBracket, '{'}: afterElement, {afterBracket, ']'}: afterArray,
	{afterElement, ','}: afterComma, {afterComma, '{'}: afterElement, {afterElement, ']'}: afterArray,
}

const documentChunk = 128 << 10

// A Document is one array of objects, or else one object after another.
type Document struct {
	input io.Reader
	ended bool
	buf   bytes.Buffer
	place place
	count int
	chunk []byte
}

// NewDocument reads nothing yet.
func NewDocument(r io.Reader) *Document { return &Document{input: r} }

// Next returns some objects, one on each line, which last until the next call. It returns none at the end, or with an error,
// which is io.ErrUnexpectedEOF if the document is cut short.
func (d *Document) Next() ([]byte, error) {
	for d.chunk = d.chunk[:0]; ; {
		if err := d.fill(); err != nil {
			return nil, err
		}
		switch err := d.cut(); {
		case len(d.chunk) > 0: // the next call meets any error again
			return d.chunk, nil
		case err != nil || d.ended && d.isWhole():
			return nil, err
		case d.ended:
			return nil, io.ErrUnexpectedEOF
		case d.buf.Len() > record.MaxSize:
			return nil, record.ErrTooLong
		}
	}
}

func (d *Document) isWhole() bool {
	return d.buf.Len() == 0 && (d.place == atStart || d.place == betweenObjects || d.place == afterArray)
}

// fill doubles what is at hand, so that a long object is scanned only a few times.
func (d *Document) fill() error {
	_, err := io.CopyN(&d.buf, d.input, int64(max(documentChunk, min(d.buf.Len(), record.MaxSize+1-d.buf.Len()))))
	if d.place == atStart && bytes.HasPrefix(d.buf.Bytes(), []byte(record.ByteOrderMark)) {
		d.buf.Next(len(record.ByteOrderMark))
	}
	if d.ended = errors.Is(err, io.EOF); d.ended {
		return nil
	}
	return err
}

// cut takes tokens as far as the first that is wrong, or not yet whole.
func (d *Document) cut() error {
	for {
		rest := bytes.TrimLeft(d.buf.Bytes(), " \t\r\n")
		if d.buf.Next(d.buf.Len() - len(rest)); len(rest) == 0 {
			return nil
		}
		token := rest[0]
		if token != ',' && token != ']' && (token != '[' || d.place != atStart) {
			token = '{'
		}
		next, allowed := grammar[step{d.place, token}]
		size := 1
		switch {
		case d.place == afterArray:
			return record.Malformed("the data goes on after its JSON array").WithHint("Give one array of objects, or one object on each line.")
		case !allowed:
			return d.errInvalid(fmt.Sprintf("%.20q is out of place", rest))
		case token == '{':
			if size = jsonb.SkipValue(rest, 0); size == jsonb.Malformed {
				return d.checkPrefix(rest)
			}
			if bytes.IndexByte(rest[:size], '\n') >= 0 {
				JoinLines(rest[:size])
			}
			d.chunk, d.count = append(append(d.chunk, rest[:size]...), '\n'), d.count+1
		}
		d.buf.Next(size)
		d.place = next
	}
}

// checkPrefix tells an object that is malformed from one that has yet to end.
func (d *Document) checkPrefix(rest []byte) error {
	switch err := json.NewDecoder(bytes.NewReader(rest)).Decode(new(json.RawMessage)); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil
	case err != nil:
		return d.errInvalid(err.Error())
	}
	return d.errInvalid("the next is nested too deeply")
}

func (d *Document) errInvalid(cause string) error {
	return record.Malformed("invalid JSON after %d records: %s", d.count, cause)
}
