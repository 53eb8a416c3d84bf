// Package jsonl reads and writes JSON Lines: one object on each line.
//
// The Decoder cuts a chunk into spans in one pass, which also checks the fields that nobody reads, and then
// parses a column at a time. It seldom reads a key: it compares the bytes between two values with those
// that came there in the previous record (key.go), and while they all agree it does not match them to columns
// either (shape.go). The pass only notices a syntax error; diagnose words it.
package jsonl

import (
	"bytes"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// Framing ends a record at each line feed, which JSON's strings cannot hold.
type Framing struct{}

// RecordEnd implements record.Framing.
func (Framing) RecordEnd(data []byte, at int) int {
	if at < len(data) {
		if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
			return at + i + 1
		}
	}
	return len(data)
}

// nullSpan stands for JSON's null.
const nullSpan = -1

// A column is a declared column, and what the record being cut has for it.
type column struct {
	vector.Column
	name     []byte
	output   *vector.Vector // nil if it is not needed
	verbatim bool           // its parser takes JSON, so a string keeps its quotes

	record           int  // the last that had a field for it
	exact, ambiguous bool // how the best of those matched
	span             int64
}

// A Decoder turns chunks of lines into batches. One goroutine uses it.
type Decoder struct {
	columns []column
	needed  []*column
	keys    keys
	shape   shape
	rows    record.Rows
	text    record.Text

	record    int  // counts from 1, across chunks
	contested bool // a column of this record may be ambiguous
}

// NewDecoder returns a decoder whose batches have the needed columns. The others are matched, but not parsed.
func NewDecoder(columns []vector.Column, needed []int, zone *datetime.Zone) *Decoder {
	d := &Decoder{columns: make([]column, len(columns))}
	for i, c := range columns {
		d.columns[i] = column{Column: c, name: []byte(c.Name), verbatim: c.Type.Kind.IsArray() || isJSON(c.Type.Kind)}
	}
	for _, position := range needed {
		c := &d.columns[position]
		c.output, d.needed = d.rows.AddColumn(c.Column, columnParser(c.Type, zone)), append(d.needed, c)
	}
	d.keys = keys{columns: d.columns, known: map[string]*key{}}
	return d
}

// Decode reads whole lines, and never changes data. The batch borrows data, and lasts until the next call.
func (d *Decoder) Decode(data []byte) (*vector.Batch, *record.Fault) {
	d.rows.Reset()
	d.text.Reset(data)
	var fault *record.Fault
	if valid := form.ValidPrefix(data); valid < len(data) {
		fault = &record.Fault{Err: sqlerr.From(form.CheckEncoding(data[valid:])), Start: valid}
		data = data[:bytes.LastIndexByte(data[:valid], '\n')+1]
	}
	for at := skipBlanks(data, 0); at < len(data); at = skipBlanks(data, at) {
		if data[at] == '\n' {
			at++
			continue
		}
		if next := d.cutAlike(data, at); next >= 0 {
			at = next
			continue
		}
		next, earlier := d.cutRecord(data, at)
		if earlier != nil {
			earlier.Start, fault = at, earlier
			break
		}
		at = next
	}
	return d.rows.Parse(d.text.Bytes, fault)
}

// Accept has it read values in a source's spelling.
func (d *Decoder) Accept(s record.Spelling) { d.rows.Accept(s) }

// Start returns the offset of a row of the last batch.
func (d *Decoder) Start(row int) int { return d.rows.Starts[row] }

// cutRecord adds a row, and returns where its line ends.
func (d *Decoder) cutRecord(data []byte, start int) (end int, fault *record.Fault) {
	d.record++
	at, matched, expected := start, false, true
	for previous := &d.keys.start; ; {
		k := previous.next
		if k == nil || !k.wordsAreAt(data, at) && !k.isAt(data, at) {
			if k, expected = d.keys.read(data, at, previous), false; k == nil {
				return 0, d.diagnose(data[start:], nil)
			}
		}
		if at += len(k.text); k.closes {
			break
		}
		at = skipBlanks(data, at)
		end, plain := skipValue(data, at)
		if end < 0 {
			return 0, d.diagnose(data[start:], k.column)
		}
		if c := k.column; c != nil && d.claim(k) && c.output != nil {
			if err := d.take(c, data[at:end], at, plain); err != nil {
				return 0, &record.Fault{Err: sqlerr.From(err), Column: c.Name}
			}
		}
		previous, at, matched = k, end, matched || k.column != nil
	}
	if at = skipBlanks(data, at); !matched || at < len(data) && data[at] != '\n' {
		return 0, d.diagnose(data[start:], nil)
	}
	if fault = d.appendRow(start); fault == nil && expected {
		d.learnShape()
	}
	return at, fault
}

// claim reports whether a key is, so far, the record's best match for its column.
func (d *Decoder) claim(k *key) bool {
	c := k.column
	better := c.record != d.record || k.exact && !c.exact
	if better {
		c.record, c.exact, c.ambiguous = d.record, k.exact, k.ambiguous
	} else if k.exact == c.exact {
		c.ambiguous = true
	}
	d.contested = d.contested || c.ambiguous
	return better
}

// take gives a column the span of the text that its parser takes, from the JSON value at the offset.
func (d *Decoder) take(c *column, value []byte, at int, plain bool) (err error) {
	switch {
	case value[0] == 'n':
		c.span = nullSpan
		return nil
	case c.verbatim:
	case value[0] == '"' && plain:
		at, value = at+1, value[1:len(value)-1]
	case value[0] == '"':
		value, err = jsonb.AppendUnescaped(d.text.Overwrite(at), value[1:len(value)-1])
	case !plain:
		value = trimNumber(value, c.Type.Kind)
	}
	c.span = vector.Span(at, len(value))
	return err
}

func (d *Decoder) appendRow(start int) *record.Fault {
	if d.contested {
		if fault := d.checkAmbiguity(); fault != nil {
			return fault
		}
	}
	d.rows.Starts = append(d.rows.Starts, start)
	for _, c := range d.needed {
		if c.record != d.record {
			c.span = nullSpan
		}
		c.appendSpan()
	}
	return nil
}

func (c *column) appendSpan() {
	if c.span == nullSpan {
		c.output.AppendNull()
	} else {
		c.output.AppendWord(c.span)
	}
}
