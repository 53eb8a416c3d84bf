// Package csv decodes CSV, and the text format of COPY, into batches.
//
// Input is taken a chunk of whole records at a time (record.Load), so chunks decode in parallel.
// The Decoder cuts a chunk into spans and then parses a column at a time. It cuts in three ways: runs of
// lines with no quote or backslash go a column at a time (plain.go), a chunk with many quotes by bitmaps of
// its marks (quoted.go), and all else a record at a time (record.go). Only the last reports errors: when
// another meets anything odd, the chunk is cut again.
//
// Records end in LF or CRLF.
package csv

import (
	"bytes"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A Dialect says how records are written.
type Dialect struct {
	Delimiter byte
	Null      string // an unquoted field that is exactly this is NULL

	// Backslashes selects the text format, which has escapes and an end marker in place of quotes.
	Backslashes   bool
	Quote, Escape byte

	// WholeQuotes refuses a quote inside a field. To COPY, 5" opens a quote and takes in the lines that follow.
	WholeQuotes bool
	// SkipBlankLines does not apply to records of one field, where a blank line is a value.
	SkipBlankLines bool
}

// A Forcing is COPY's FORCE_NOT_NULL and FORCE_NULL for one field.
type Forcing struct {
	NotNull bool // it is text even if it is unquoted
	Null    bool // it is NULL even if it is quoted
}

// CSV returns the usual dialect.
func CSV() Dialect { return Dialect{Delimiter: ',', Quote: '"', Escape: '"'} }

// Text returns COPY's default dialect.
func Text() Dialect { return Dialect{Delimiter: '\t', Null: `\N`, Backslashes: true} }

// Check refuses a dialect in which records would be ambiguous.
func (d *Dialect) Check() *sqlerr.Error {
	var problem string
	switch {
	case d.Delimiter == '\n' || d.Delimiter == '\r':
		problem = "delimiter cannot be newline or carriage return"
	case d.Quote == '\n' || d.Quote == '\r':
		problem = "quote cannot be newline or carriage return"
	case strings.ContainsAny(d.Null, "\r\n"):
		problem = "null representation cannot use newline or carriage return"
	case d.Backslashes && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, d.Delimiter) >= 0:
		problem = `delimiter cannot be "` + string(d.Delimiter) + `"`
	case !d.Backslashes && d.Delimiter == d.Quote:
		problem = "delimiter and quote must be different"
	case strings.IndexByte(d.Null, d.Delimiter) >= 0:
		problem = "delimiter character must not appear in the NULL specification"
	case !d.Backslashes && strings.IndexByte(d.Null, d.Quote) >= 0:
		problem = "quote character must not appear in the NULL specification"
	default:
		return nil
	}
	return sqlerr.New(pgerrcode.InvalidParameterValue, "%s", problem)
}

// special returns the byte without which a line is one record and its fields are as they look.
func (d *Dialect) special() byte {
	if d.Backslashes {
		return '\\'
	}
	return d.Quote
}

// RecordEnd implements record.Framing.
func (d *Dialect) RecordEnd(data []byte, at int) int {
	quoted := false
	for scanned := 0; at < len(data); scanned = at {
		newline := find(data, at, '\n')
		at = newline + 1
		if d.Backslashes {
			quoted = (newline-len(bytes.TrimRight(data[:newline], `\`)))%2 == 1
		} else {
			quoted = d.quotedAfter(data[scanned:newline], quoted)
		}
		if !quoted {
			break
		}
	}
	return min(at, len(data))
}

// quotedAfter reports whether a quote is open after text, given whether one was before it.
func (d *Dialect) quotedAfter(text []byte, quoted bool) bool {
	if d.Escape == d.Quote {
		return quoted != (bytes.Count(text, []byte{d.Quote})%2 == 1)
	}
	for at := 0; at < len(text); at++ {
		if quoted && d.escapes(text, at) {
			at++
		} else if text[at] == d.Quote {
			quoted = !quoted
		}
	}
	return quoted
}

// escapes reports whether text[at], inside quotes, makes the next byte literal.
func (d *Dialect) escapes(text []byte, at int) bool {
	return text[at] == d.Escape && at+1 < len(text) && (text[at+1] == d.Quote || text[at+1] == d.Escape)
}

// find returns the offset of the first c in data[from:], or len(data).
func find(data []byte, from int, c byte) int {
	if i := bytes.IndexByte(data[from:], c); i >= 0 {
		return from + i
	}
	return len(data)
}
