package file

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

type headerRule uint8

const (
	detectHeader headerRule = iota
	withHeader
	noHeader
)

type csvOptions struct {
	header    headerRule
	delimiter byte // zero if each file's first lines say
	null      string
	keepEmpty bool // a record of delimiters alone is a row
}

func (c *csvOptions) setters(spelling *record.Spelling) map[string]option.Setter {
	return map[string]option.Setter{
		"header": c.setHeader, "delimiter": c.setDelimiter, "null": option.String(&c.null),
		"keep_empty_rows": option.Flag(&c.keepEmpty), "decimal": option.OneOf(&spelling.Decimal, ".", ","),
	}
}

func (c *csvOptions) setHeader(o option.Option) *sqlerr.Error {
	present, err := o.Bool()
	if c.header = noHeader; present {
		c.header = withHeader
	}
	return err
}

func (c *csvOptions) setDelimiter(o option.Option) *sqlerr.Error {
	if o.Value == `\t` {
		o.Value = "\t"
	}
	return option.Byte(&c.delimiter)(o)
}

func (c csvOptions) dialect(f format) csv.Dialect {
	d := csv.CSV()
	if f == asTSV {
		d.Delimiter = '\t'
	}
	d.Delimiter, d.Null, d.WholeQuotes, d.SkipBlankLines = cmp.Or(c.delimiter, d.Delimiter), c.null, true, true
	return d
}

// A table is how one file of CSV is written.
type table struct {
	csv.Dialect
	options csvOptions
	columns []vector.Column
	layout  csv.Layout
	padded  bool   // a space follows each delimiter
	hint    string // what may be wrong if the first record is malformed
}

type tableDecoder struct {
	*csv.Decoder
	tidied []byte
}

func newTableDecoder(t *table, needed []int, spelling record.Spelling) *tableDecoder {
	d := &tableDecoder{Decoder: csv.NewDecoder(t.Dialect, t.columns, needed, spelling.Zone)}
	d.Accept(spelling)
	return d
}

// decode tidies the records only once they have shown a need for it.
func (d *tableDecoder) decode(t *table, records []byte, isFirst bool) (batch *vector.Batch, fault *record.Fault) {
	if !t.padded {
		batch, fault = d.Decode(records, t.layout)
	}
	if len(t.layout) > 1 && (t.padded || fault != nil || d.hasEmptyRow(t, records, batch)) {
		d.tidied = d.tidied[:0]
		for rest := records; len(rest) > 0; rest = records[len(d.tidied):] {
			d.tidied = t.appendTidied(d.tidied, rest[:t.RecordEnd(rest, 0)])
		}
		batch, fault = d.Decode(d.tidied, t.layout)
	}
	if fault != nil {
		t.advise(fault, isFirst)
	}
	return batch, fault
}

func (d *tableDecoder) hasEmptyRow(t *table, records []byte, b *vector.Batch) bool {
	if t.options.keepEmpty {
		return false
	}
	for _, column := range b.Columns {
		if t.Null == "" && !column.Nulls.Any() {
			return false
		}
	}
	for row := range b.Len {
		if rest := records[d.Start(row):]; rest[0] == t.Delimiter && t.isEmpty(rest[:min(len(rest), len(t.layout)-1)]) {
			return true
		}
	}
	return false
}

func (t *table) isEmpty(line []byte) bool { return bytes.Count(line, []byte{t.Delimiter}) == len(line) }

// appendTidied adds a record without its padding, and with NULL for a "" that cannot be text. It adds nothing of
// an empty row. Line ends, which the decoder skips, make up the length, so that offsets still hold.
func (t *table) appendTidied(dst, line []byte) []byte {
	start, body := len(dst), bytes.TrimRight(line, "\r\n")
	for at, field, fieldStart, quoted := 0, 0, start, false; at <= len(body); at++ {
		if at < len(body) && (quoted || body[at] != t.Delimiter) {
			dst, quoted = append(dst, body[at]), quoted != (body[at] == t.Quote)
			continue
		}
		if string(dst[fieldStart:]) == `""` && t.Null == "" && !t.takesEmptyText(field) {
			dst = dst[:fieldStart]
		}
		if at < len(body) {
			dst = append(dst, t.Delimiter)
		}
		if t.padded && at+1 < len(body) && body[at+1] == ' ' {
			at++
		}
		field, fieldStart = field+1, len(dst)
	}
	if !t.options.keepEmpty && t.isEmpty(dst[start:]) && (t.padded || t.isEmpty(body)) || len(bytes.Trim(body, " ")) == 0 && t.Delimiter != ' ' {
		dst = dst[:start]
	}
	for len(dst) < start+len(line) {
		dst = append(dst, '\n')
	}
	return dst
}

func (t *table) takesEmptyText(field int) bool {
	if field >= len(t.layout) || t.layout[field] == csv.Ignored {
		return true
	}
	kind := t.columns[t.layout[field]].Type.Kind
	return kind.IsText() || kind == vector.Char || kind == vector.Bytea
}

func (t *table) advise(fault *record.Fault, isFirst bool) {
	if fault.Fields > 0 {
		fault.Err = fault.Err.WithDetail("Expected %d fields, found %d.", len(t.layout), fault.Fields)
	}
	switch {
	case len(t.layout) == 1 && fault.Err.Code == pgerrcode.BadCopyFileFormat:
		fault.Err = fault.Err.WithHint("%s", strings.TrimSpace(fault.Err.Hint+" To read whole lines, set format = 'text'."))
	case fault.Err.Hint != "":
	case isFirst && fault.Start == 0 && t.hint != "":
		fault.Err = fault.Err.WithHint("%s", t.hint)
	case isNullSpelling(fault.Value):
		fault.Err = fault.Err.WithHint("If this stands for NULL, set null = '%s'.", fault.Value)
	case string(bytes.Trim(fault.Value, "-0123456789")) == ",":
		fault.Err = fault.Err.WithHint("If the comma is a decimal mark, set decimal = ','.")
	}
}

func isNullSpelling(value []byte) bool {
	switch string(bytes.ToLower(value)) {
	case `\n`, "null", "na", "n/a", "#n/a", "none", "nan", "-":
		return true
	}
	return false
}
