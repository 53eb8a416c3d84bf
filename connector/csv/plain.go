package csv

import (
	"bytes"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
)

const (
	runLines = 64 // the most lines in a run, which stays in the first-level cache while its fields are cut
	runBytes = 64 // the least text that is worth starting a run for
)

// A line is what is left to cut of a plain record, without its line end.
type line struct{ start, end int }

// cutQuickly cuts the chunk, or reports false if it is malformed.
func (d *Decoder) cutQuickly() bool {
	if d.hasManyQuotes() {
		if d.cutQuoted() {
			return true
		}
		d.restart(d.data)
	}
	return d.cutRuns()
}

// cutRuns cuts plain lines by runs, and the records between them one at a time.
func (d *Decoder) cutRuns() bool {
	special := -1
	for at := 0; at < len(d.data); {
		if special < at {
			special = d.nextSpecial(at)
		}
		next, ok := at, true
		if special-at >= runBytes {
			next, ok = d.cutRun(at, special)
		}
		if ok && next == at {
			var fault *record.Fault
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

// nextSpecial passes over the text format's NULLs, which a run can take.
func (d *Decoder) nextSpecial(at int) int {
	for ; ; at += len(d.Null) {
		at = find(d.data, at, d.special())
		end := at + len(d.Null)
		startsField := at == 0 || d.data[at-1] == d.Delimiter || d.data[at-1] == '\n'
		if d.Null != `\N` || !startsField || end > len(d.data) || !d.isNull(at, end) || !d.endsField(end) {
			return at
		}
	}
}

// cutRun cuts a run of the lines that end before the special byte, and returns where the next starts.
func (d *Decoder) cutRun(at, special int) (next int, ok bool) {
	lines, next, ok := d.findLines(at, special)
	if len(lines) == 0 || !ok {
		return next, ok
	}
	if bytes.Count(d.data[at:next], []byte{d.Delimiter}) != (len(d.targets)-1)*len(lines) {
		return 0, false
	}
	if !d.cutFields(lines, true) && !d.cutFields(lines, false) {
		return 0, false
	}
	for field, target := range d.targets[:d.neededFields] {
		if target != nil {
			d.appendField(target, &d.cuts[field], len(lines))
		}
	}
	return next, true
}

// cutFields goes a field at a time, which makes the searches independent, so the processor overlaps them.
//
// It reports whether it found enough delimiters in every line. As the run has just enough in all, no line then
// has one more. So with guess, each search may start as far in as the field's shortest value: should that
// skip a delimiter, the line runs out of them.
func (d *Decoder) cutFields(lines []line, guess bool) bool {
	var buffer [runLines]line
	rest := append(buffer[:0], lines...)
	last, cuts := len(d.targets)-1, d.neededFields
	if cuts >= last-1 {
		cuts = last // one search costs less than counting what is left
	}
	for field := range cuts {
		c := &d.cuts[field]
		if guess && !c.cutGuessing(d.data, rest, d.Delimiter) || !guess && !c.cutMeasuring(d.data, rest, d.Delimiter) {
			return false
		}
	}
	delimiter, spans := []byte{d.Delimiter}, &d.cuts[last].spans
	for i, l := range rest {
		if cuts < last && bytes.Count(d.data[l.start:l.end], delimiter) != last-cuts {
			return false
		}
		spans[i] = vector.Span(l.start, l.end-l.start)
	}
	return true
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
			lines, d.rows.Starts = append(lines, l), append(d.rows.Starts, l.start)
		}
	}
	return lines, next, bytes.Count(data[at:next], []byte{'\r'}) == returns
}

func (d *Decoder) appendField(v *vector.Vector, c *fieldCut, rows int) {
	first, spans, nullLength := v.Len(), c.spans[:rows], len(d.Null)
	v.Words = append(v.Words, spans...)
	if c.shortest > nullLength {
		return
	}
	for i, span := range spans {
		if offset, length := vector.SpanOf(span); length == nullLength && d.isNull(offset, offset+length) {
			v.SetNull(first + i)
		}
	}
}
