package csv

import (
	"bytes"
	"encoding/binary"

	"github.com/streamsql/streamsql/vector"
)

// runLines keeps a run in the first-level cache while each of its columns is cut.
const runLines = 64

// A line is what is left to cut of a plain record, without its line end.
type line struct{ start, end int }

// cutQuickly cuts the chunk, or reports false if it is malformed.
func (d *Decoder) cutQuickly() bool {
	special := -1
	for at := 0; at < len(d.data); {
		if special < at {
			special = find(d.data, at, d.special())
		}
		next, ok := d.cutRun(at, special)
		if ok && next == at {
			var fault *Fault
			next, fault = d.cutRecord(at)
			ok = fault == nil
		}
		if !ok {
			return false
		}
		at = next
	}
	return true
}

// cutRun cuts a run of the lines that end before the special byte, and returns where the next starts.
// Going a column at a time makes the searches independent, so that the processor overlaps them.
func (d *Decoder) cutRun(at, special int) (next int, ok bool) {
	lines, next, ok := d.findLines(at, special)
	if len(lines) == 0 || !ok {
		return next, ok
	}
	last := len(d.targets) - 1
	for _, target := range d.targets[:min(d.neededFields, last)] {
		spans := d.spans[:len(lines)]
		if !cutField(d.data, lines, spans, d.Delimiter) {
			return 0, false
		}
		if target != nil {
			d.appendSpans(target, spans)
		}
	}
	delimiter, delimitersLeft := []byte{d.Delimiter}, max(0, last-d.neededFields)
	for i, l := range lines {
		if bytes.Count(d.data[l.start:l.end], delimiter) != delimitersLeft {
			return 0, false
		}
		d.spans[i] = vector.Span(l.start, l.end-l.start)
	}
	if d.neededFields > last {
		d.appendSpans(d.targets[last], d.spans[:len(lines)])
	}
	return next, true
}

// findLines reports false if a carriage return ends no line.
func (d *Decoder) findLines(at, special int) (lines []line, next int, ok bool) {
	data, returns := d.data, 0
	lines, next = d.lines[:0], at
	for len(lines) < runLines && next < len(data) {
		l := line{next, find(data, next, '\n')}
		if l.end > special {
			break
		}
		next = min(l.end+1, len(data))
		if l.end > l.start && data[l.end-1] == '\r' {
			l.end--
			returns++
		}
		if l.end > l.start || !d.skipsBlanks() {
			lines, d.starts = append(lines, l), append(d.starts, l.start)
		}
	}
	return lines, next, bytes.Count(data[at:next], []byte{'\r'}) == returns
}

// cutField takes the next field off each line, or reports false if one has no delimiter left.
func cutField(data []byte, lines []line, spans []int64, delimiter byte) bool {
	delimiters := repeated(delimiter)
	for i, l := range lines {
		var marks uint64
		if l.start+8 <= len(data) {
			marks = zeroBytes(binary.LittleEndian.Uint64(data[l.start:]) ^ delimiters)
		}
		length := firstByte(marks)
		if marks == 0 {
			length = bytes.IndexByte(data[l.start:], delimiter)
		}
		if uint(length) >= uint(l.end-l.start) {
			return false
		}
		spans[i], lines[i].start = vector.Span(l.start, length), l.start+length+1
	}
	return true
}

func (d *Decoder) appendSpans(v *vector.Vector, spans []int64) {
	first := v.Len()
	v.Words = append(v.Words, spans...)
	for i, span := range spans {
		if offset, length := vector.SpanOf(span); length == len(d.Null) && d.isNull(offset, offset+length) {
			v.SetNull(first + i)
		}
	}
}
