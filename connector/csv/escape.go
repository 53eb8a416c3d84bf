package csv

import (
	"bytes"
	"errors"
	"strings"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// ErrEndMarker is not a failure: it stands for the line \. that ends input in the text format.
var ErrEndMarker = errors.New("end-of-copy marker")

// escapedField reads a field of the text format that has a backslash, and returns where it ends.
func (s *splitter) escapedField(start int) (span int64, end int, err error) {
	data := s.data
	if end = start + len(s.Null); end <= len(data) && s.isNull(start, end) && s.endsField(end) {
		return nullField, end, nil
	}
	value, numbered := s.text.Overwrite(start), false
	for end = start; !s.endsField(end); {
		switch {
		case data[end] != '\\':
			next := s.nextMark(end)
			value, end = append(value, data[end:next]...), next
		case end+1 == len(data):
			end++
		case data[end+1] == '.':
			return 0, 0, s.endMarker(end)
		default:
			c, size := unescape(data[end+1:])
			value, end = append(value, c), end+1+size
			numbered = numbered || c == 0 || c >= 0x80
		}
	}
	if numbered {
		err = form.CheckEncoding(value)
	}
	return vector.Span(start, len(value)), end, err
}

func (s *splitter) endMarker(at int) error {
	startsRecord := len(s.fields) == 0 && (at == 0 || s.data[at-1] == '\n')
	rest := bytes.TrimPrefix(s.data[at+2:], []byte("\r"))
	if startsRecord && bytes.HasPrefix(rest, []byte("\n")) {
		return ErrEndMarker
	}
	return record.Malformed("end-of-copy marker is not alone on its line")
}

// unescape reads what follows a backslash.
func unescape(text []byte) (c byte, size int) {
	if i := strings.IndexByte("bfnrtv", text[0]); i >= 0 {
		return "\b\f\n\r\t\v"[i], 1
	}
	if c, digits := leadingNumber(text, 8, 3); digits > 0 {
		return c, digits
	}
	if c, digits := leadingNumber(text[1:], 16, 2); text[0] == 'x' && digits > 0 {
		return c, 1 + digits
	}
	return text[0], 1
}

func leadingNumber(text []byte, base byte, maxDigits int) (value byte, digits int) {
	for ; digits < min(maxDigits, len(text)); digits++ {
		digit := max(strings.IndexByte("0123456789abcdef"[:base], text[digits]),
			strings.IndexByte("0123456789ABCDEF"[:base], text[digits]))
		if digit < 0 {
			break
		}
		value = value*base + byte(digit)
	}
	return value, digits
}
