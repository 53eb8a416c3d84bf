package upload

import (
	"bytes"
	"errors"
	"io"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A place is where in a JSON text the next token comes.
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
	token byte // a brace stands for a whole object
}

// grammar is an array of objects, or objects one after another.
var grammar = map[step]place{
	{atStart, '{'}: betweenObjects, {betweenObjects, '{'}: betweenObjects,
	{atStart, '['}: afterBracket, {afterBracket, '{'}: afterElement, {afterBracket, ']'}: afterArray,
	{afterElement, ','}: afterComma, {afterComma, '{'}: afterElement, {afterElement, ']'}: afterArray,
}

// objects turns JSON into chunks of lines, one for each object.
type objects struct {
	input io.Reader
	ended bool
	buf   bytes.Buffer
	place place
	chunk []byte
}

func (o *objects) next() ([]byte, error) {
	for o.chunk = o.chunk[:0]; ; {
		if err := o.fill(); err != nil {
			return nil, err
		}
		if err := o.cut(); err != nil || len(o.chunk) > 0 {
			return o.chunk, err
		}
		if o.ended {
			return nil, o.checkEnd()
		}
	}
}

// fill doubles what is at hand, so that a long object is scanned only a few times.
func (o *objects) fill() error {
	if o.buf.Len() > record.MaxSize {
		return record.ErrTooLong.WithHint("Or else it is not valid JSON.")
	}
	_, err := io.CopyN(&o.buf, o.input, int64(max(chunkSize, min(o.buf.Len(), record.MaxSize+1-o.buf.Len()))))
	if o.place == atStart && bytes.HasPrefix(o.buf.Bytes(), []byte(record.ByteOrderMark)) {
		o.buf.Next(len(record.ByteOrderMark))
	}
	if o.ended = errors.Is(err, io.EOF); o.ended {
		return nil
	}
	return err
}

// cut takes tokens as far as the first object that is malformed, or not yet whole.
func (o *objects) cut() error {
	for {
		rest := bytes.TrimLeft(o.buf.Bytes(), " \t\r\n")
		if o.buf.Next(o.buf.Len() - len(rest)); len(rest) == 0 {
			return nil
		}
		next, allowed := grammar[step{o.place, rest[0]}]
		if !allowed {
			return record.Malformed("the body is not a JSON array of objects").WithDetail("It goes wrong at %.40q.", rest)
		}
		size := 1
		if rest[0] == '{' {
			if size = jsonb.SkipValue(rest, 0); size == jsonb.Malformed {
				return nil
			}
			if bytes.IndexByte(rest[:size], '\n') >= 0 {
				jsonl.JoinLines(rest[:size])
			}
			o.chunk = append(append(o.chunk, rest[:size]...), '\n')
		}
		o.buf.Next(size)
		o.place = next
	}
}

func (o *objects) checkEnd() error {
	if o.buf.Len() > 0 {
		if err := jsonb.Validate(o.buf.Bytes()); err != nil {
			return err
		}
	} else if o.place == atStart || o.place == betweenObjects || o.place == afterArray {
		return nil
	}
	return record.Malformed("the body ends inside its JSON")
}
