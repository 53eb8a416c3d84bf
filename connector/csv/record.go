package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
)

// nullField stands for a NULL among spans.
const nullField = -1

// A splitter cuts one record at a time into fields, by every rule of its dialect.
type splitter struct {
	Dialect
	data []byte
	text record.Text
	// Forced, unless it is nil, says for each field how it departs from the dialect's Null.
	Forced []Forcing

	fields []int64 // the last record's: spans of text, or nullField
}

// Fields cuts the first record of data, such as a header, and returns where the next starts. A NULL is nil.
func (d *Dialect) Fields(data []byte) (fields [][]byte, next int, err error) {
	s := splitter{Dialect: *d}
	s.reset(data)
	if next, err = s.record(0); err != nil {
		return nil, 0, err
	}
	fields = make([][]byte, len(s.fields))
	for i, span := range s.fields {
		if span != nullField {
			fields[i] = s.spanned(span)
		}
	}
	return fields, next, nil
}

func (s *splitter) reset(data []byte) {
	s.data = data
	s.text.Reset(data)
}

func (s *splitter) spanned(span int64) []byte {
	offset, length := vector.SpanOf(span)
	return s.text.Bytes[offset : offset+length]
}

// record cuts the record that starts at the offset, and returns where the next one does.
func (s *splitter) record(at int) (next int, err error) {
	data, special := s.data, s.special()
	for s.fields = s.fields[:0]; ; at++ {
		start := at
		if at < len(data) && data[at] != special {
			at = s.nextMark(at)
		}
		span := vector.Span(start, at-start)
		switch {
		case at == len(data) || data[at] != special:
			if s.isNull(start, at) && !s.forcing().NotNull {
				span = nullField
			}
		case s.Backslashes:
			span, at, err = s.escapedField(start)
		default:
			if span, at, err = s.quotedField(start); err == nil && s.forcing().Null && string(s.spanned(span)) == s.Null {
				span = nullField
			}
		}
		if err != nil {
			return 0, err
		}
		s.fields = append(s.fields, span)
		if at == len(data) || data[at] != s.Delimiter {
			return s.skipLineEnd(at)
		}
	}
}

// forcing returns that of the field being cut.
func (s *splitter) forcing() Forcing {
	if len(s.fields) < len(s.Forced) {
		return s.Forced[len(s.fields)]
	}
	return Forcing{}
}

func (s *splitter) isNull(start, end int) bool { return string(s.data[start:end]) == s.Null }

func (s *splitter) endsField(at int) bool {
	return at == len(s.data) || s.data[at] == s.Delimiter || s.data[at] == '\n' || s.data[at] == '\r'
}

func (s *splitter) skipLineEnd(at int) (int, error) {
	if at < len(s.data) && s.data[at] == '\r' {
		at++
	}
	switch {
	case at == len(s.data):
		return at, nil
	case s.data[at] == '\n':
		return at + 1, nil
	case s.Backslashes:
		return 0, record.Malformed("literal carriage return found in data").WithHint(`Use "\r" to represent carriage return.`)
	}
	return 0, record.Malformed("unquoted carriage return found in data").
		WithHint("Use quoted CSV field to represent carriage return.")
}

// nextMark returns the offset of the next delimiter, line end or special byte, or len(data).
func (s *splitter) nextMark(at int) int {
	data, special := s.data, s.special()
	delimiters, specials := repeated(s.Delimiter), repeated(special)
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		marks := zeroBytes(word^delimiters) | zeroBytes(word^specials) |
			zeroBytes(word^repeated('\n')) | zeroBytes(word^repeated('\r'))
		if marks != 0 {
			return at + firstByte(marks)
		}
	}
	for !s.endsField(at) && data[at] != special {
		at++
	}
	return at
}

// quotedField reads a CSV field that has a quote, and returns where it ends.
func (s *splitter) quotedField(start int) (span int64, end int, err error) {
	data := s.data
	if data[start] == s.Quote {
		closing := find(data, start+1, s.Quote)
		if closing < len(data) && s.endsField(closing+1) &&
			(s.Escape == s.Quote || bytes.IndexByte(data[start:closing], s.Escape) < 0) {
			return vector.Span(start+1, closing-start-1), closing + 1, nil
		}
	}
	value, quoted := s.text.Overwrite(start), false
	for end = start; end < len(data) && (quoted || !s.endsField(end)); end++ {
		switch {
		case quoted && s.escapes(data, end):
			end++
			value = append(value, data[end])
		case quoted && data[end] != s.Quote && s.Escape == s.Quote:
			quote := find(data, end, s.Quote)
			value, end = append(value, data[end:quote]...), quote-1
		case data[end] != s.Quote:
			value = append(value, data[end])
		case s.WholeQuotes && end != start && (!quoted || !s.endsField(end+1)):
			return 0, 0, record.Malformed("quote in the middle of a field").
				WithHint(`Put the whole field in quotes, with no space outside them, and double each quote inside: "5"" disk".`)
		default:
			quoted = !quoted
		}
	}
	if quoted {
		return 0, 0, ErrUnterminated
	}
	return vector.Span(start, len(value)), end, nil
}

// ErrUnterminated reports a quote that the input never closes.
var ErrUnterminated = record.Malformed("unterminated CSV quoted field")

func repeated(c byte) uint64 { return uint64(c) * 0x0101010101010101 }

// zeroBytes flags the lowest zero byte of word. It may flag higher bytes wrongly.
func zeroBytes(word uint64) uint64 { return (word - repeated(1)) &^ word & repeated(0x80) }

func firstByte(flags uint64) int { return bits.TrailingZeros64(flags) >> 3 }
