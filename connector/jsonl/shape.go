package jsonl

import (
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A shape is the keys of a sound record, in order. Another that has the same needs no matching of fields to columns.
type shape struct {
	fields []field   // none if no shape is expected
	absent []*column // the needed ones that have no field
}

type field struct {
	key
	output   *vector.Vector // nil if the value is only checked
	verbatim bool
}

// learnShape expects records like the one that was just cut, all of whose keys came as expected.
func (d *Decoder) learnShape() {
	s := &d.shape
	s.fields, s.absent = s.fields[:0], s.absent[:0]
	for k := d.keys.start.next; ; k = k.next {
		f := field{key: *k}
		if c := k.column; c != nil && k.exact != c.exact { // two fields contend for the column
			s.fields = s.fields[:0]
			return
		} else if c != nil {
			f.output, f.verbatim = c.output, c.verbatim
		}
		if s.fields = append(s.fields, f); k.closes {
			break
		}
	}
	for _, c := range d.needed {
		if c.record != d.record {
			s.absent = append(s.absent, c)
		}
	}
}

// cutAlike is cutRecord for one of the expected shape. For any other, or a bad one, it adds no row and returns -1.
func (d *Decoder) cutAlike(data []byte, start int) (end int) {
	if len(d.shape.fields) == 0 {
		return -1
	}
	if end = d.appendFields(data, start); end >= 0 {
		if end = skipBlanks(data, end); byteAt(data, end) == '\n' {
			for _, c := range d.shape.absent {
				c.output.AppendNull()
			}
			d.rows.Starts = append(d.rows.Starts, start)
			return end
		}
	}
	row := len(d.rows.Starts)
	for _, c := range d.needed {
		c.output.Words = c.output.Words[:row]
		c.output.Nulls.Remove(row)
	}
	d.shape.fields = d.shape.fields[:0]
	return -1
}

// appendFields returns where the object ends, or -1. It takes plain strings and integers itself, as they are most values.
func (d *Decoder) appendFields(data []byte, at int) int {
	fields := d.shape.fields
	for i := range fields {
		f := &fields[i]
		if !f.wordsAreAt(data, at) && !f.isAt(data, at) {
			return -1
		}
		if at += len(f.text); f.closes {
			break
		}
		at = skipBlanks(data, at)
		span, end := int64(nullSpan), at
		if first := byteAt(data, at); first == '"' {
			if end = jsonb.SkipPlain(data, at+1); byteAt(data, end) == '"' {
				span, end = vector.Span(at+1, end-at-1), end+1
			}
		} else if first-'1' < 9 {
			if end = jsonb.SkipDigits(data, at); byteAt(data, end) == ',' || byteAt(data, end) == '}' {
				span = vector.Span(at, end-at)
			}
		}
		switch {
		case span == nullSpan || f.verbatim:
			if end = d.appendValue(f, data, at); end < 0 {
				return -1
			}
		case f.output != nil:
			f.output.AppendWord(span)
		}
		at = end
	}
	return at
}

// appendValue takes a value of any kind, and returns where it ends, or -1.
func (d *Decoder) appendValue(f *field, data []byte, at int) int {
	end, plain := skipValue(data, at)
	if end < 0 || f.output == nil {
		return end
	}
	if err := d.take(f.column, data[at:end], at, plain); err != nil {
		return -1
	}
	f.column.appendSpan()
	return end
}
