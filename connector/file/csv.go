package file

import (
	"bytes"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type headerRule uint8

const (
	detectHeader headerRule = iota
	withHeader
	noHeader
)

type csvFormat struct {
	csv.Dialect
	header  headerRule
	columns []vector.Column
}

func newCSVFormat(columns []vector.Column) *csvFormat {
	c := &csvFormat{Dialect: csv.CSV(), columns: columns}
	c.WholeQuotes, c.SkipBlankLines = true, true
	return c
}

func (c *csvFormat) setters() map[string]option.Setter {
	return map[string]option.Setter{"header": c.setHeader, "delimiter": c.setDelimiter, "null": option.String(&c.Null)}
}

func refuseOutsideCSV(o option.Option) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "option %q requires format = 'csv'", o.Name)
}

func (c *csvFormat) setHeader(o option.Option) *sqlerr.Error {
	present, err := o.Bool()
	if c.header = noHeader; present {
		c.header = withHeader
	}
	return err
}

func (c *csvFormat) setDelimiter(o option.Option) *sqlerr.Error {
	if o.Value == `\t` {
		o.Value = "\t"
	}
	return option.Byte(&c.Delimiter)(o)
}

func (c *csvFormat) readHead(f *openFile, head []byte) *sqlerr.Error {
	if size := len(head); len(c.columns) > 1 {
		head = bytes.TrimLeft(head, "\r\n")
		f.start += int64(size - len(head))
	}
	if f.layout = csv.InOrder(len(c.columns)); len(head) == 0 {
		return nil
	}
	return c.readHeader(f, head)
}

func (c *csvFormat) newDecoder(needed []int, zone *datetime.Zone) decoder {
	return csvDecoder{csv.NewDecoder(c.Dialect, c.columns, needed, zone)}
}

type csvDecoder struct{ *csv.Decoder }

func (d csvDecoder) decode(f *openFile, records []byte, from int64) (*vector.Batch, *record.Fault) {
	batch, fault := d.Decode(records, f.layout)
	if fault == nil {
		return batch, nil
	}
	if fault.Fields > 0 {
		fault.Err = fault.Err.WithDetail("Expected %d fields, found %d.", len(f.layout), fault.Fields)
	}
	switch {
	case fault.Err.Hint != "":
	case from+int64(fault.Start) == f.start && f.hint != "":
		fault.Err = fault.Err.WithHint("%s", f.hint)
	case isNullSpelling(fault.Value):
		fault.Err = fault.Err.WithHint("If this stands for NULL, set null = '%s'.", fault.Value)
	}
	return nil, fault
}

func isNullSpelling(value []byte) bool {
	switch string(bytes.ToLower(value)) {
	case `\n`, "null", "na", "n/a", "#n/a", "none", "nan", "-":
		return true
	}
	return false
}
