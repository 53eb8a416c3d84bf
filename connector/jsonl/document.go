package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/streamsql/streamsql/connector/record"
)

// IsDocument reports whether JSON that starts so is an array, or has objects that are spread over lines.
func IsDocument(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return bytes.HasPrefix(first, []byte("[")) || len(first) < len(head) && string(bytes.TrimSpace(first)) == "{"
}

// FromDocument rewrites as lines the elements of one array, or else a series of values.
func FromDocument(r io.Reader, isArray bool) io.Reader {
	bounded := &io.LimitedReader{R: r}
	d := &document{decoder: json.NewDecoder(bounded), inArray: isArray}
	return record.Lines(func(dst []byte) ([]byte, error) {
		bounded.N = record.MaxSize
		line, err := d.next(dst)
		syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case err != nil && bounded.N == 0:
			return nil, record.ErrTooLong
		case isSyntax:
			return nil, record.Malformed("invalid JSON after %d records: %v", d.count, syntax)
		}
		return line, err
	})
}

type document struct {
	decoder         *json.Decoder
	inArray, opened bool
	count           int
}

func (d *document) next(dst []byte) ([]byte, error) {
	if d.inArray && !d.opened {
		if _, err := d.decoder.Token(); err != nil {
			return nil, err
		}
		d.opened = true
	}
	if d.inArray && !d.decoder.More() {
		return nil, d.closeArray()
	}
	line := json.RawMessage(dst)
	if err := d.decoder.Decode(&line); d.inArray && errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	d.count++
	JoinLines(line)
	return line, nil
}

func (d *document) closeArray() error {
	if _, err := d.decoder.Token(); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	_, err := d.decoder.Token()
	if err == nil {
		return record.Malformed("the file goes on after its JSON array").WithHint("Give one array of objects, or one object on each line.")
	}
	return err
}
