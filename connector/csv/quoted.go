package csv

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/streamsql/streamsql/vector"
)

// hasManyQuotes reports whether the chunk is for cutQuoted: with few, runs of plain lines are quicker.
func (d *Decoder) hasManyQuotes() bool {
	const bytesPerQuote = 512
	return !d.Backslashes && d.Escape == d.Quote && len(d.data) < math.MaxInt32-blockSize &&
		d.Quote > 0 && d.Delimiter > 0 && d.Quote|d.Delimiter < utf8.RuneSelf &&
		bytes.Count(d.data, []byte{d.Quote})*bytesPerQuote > len(d.data)
}

// cutQuoted cuts a chunk in which every record has just its fields, or reports false.
func (d *Decoder) cutQuoted() bool {
	if !d.findSeparators() || !d.findRecords() {
		return false
	}
	for field, target := range d.targets[:d.neededFields] {
		if target != nil {
			d.takeField(target, field)
		}
	}
	return true
}

// findRecords checks that the separators make whole records, and moves the last of each before any carriage return.
func (d *Decoder) findRecords() bool {
	data, fields, start, returns := d.data, len(d.targets), 0, 0
	if len(d.separators)%fields != 0 {
		return false
	}
	for separators := range slices.Chunk(d.separators, fields) {
		var differences byte
		for _, at := range separators[:fields-1] {
			differences |= data[at] ^ d.Delimiter
		}
		end := int(separators[fields-1])
		if differences != 0 || end < len(data) && data[end] != '\n' {
			return false
		}
		if end > start && data[end-1] == '\r' {
			separators[fields-1]--
			returns++
		}
		d.rows.Starts, start = append(d.rows.Starts, start), end+1
	}
	return bytes.Count(data, []byte{'\r'}) == returns
}

func (d *Decoder) takeField(v *vector.Vector, field int) {
	data, separators, fields := d.data, d.separators, len(d.targets)
	words := v.Resize(len(d.rows.Starts))
	for row, start := range d.rows.Starts {
		if field > 0 {
			start = int(separators[row*fields+field-1]) + 1
		}
		switch end := int(separators[row*fields+field]); {
		case end > start && data[start] == d.Quote:
			words[row] = d.unquote(start+1, end-1)
		case end-start == len(d.Null) && d.isNull(start, end):
			v.SetNull(row)
		default:
			words[row] = vector.Span(start, end-start)
		}
	}
}

// unquote returns the span of what is between a field's quotes, in which any others are doubled.
func (d *Decoder) unquote(start, end int) int64 {
	quoted, quote := d.data[start:end], d.Quote
	first := bytes.IndexByte(quoted, quote)
	if first < 0 {
		return vector.Span(start, len(quoted))
	}
	value, length := d.text.Overwrite(start)[:len(quoted)], first
	keep := int64(1)
	for _, c := range quoted[first:] {
		value[length] = c
		isQuote := vector.BoolWord(c == quote)
		keep ^= isQuote // zero at the first of a pair
		length += int(keep)
	}
	return vector.Span(start, length)
}
