package file

import (
	"bytes"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/form"
)

// headRecords is how many records are searched for a header that is not on the first line.
const headRecords = 10

func (c *csvFormat) readHeader(f *openFile, head []byte) *sqlerr.Error {
	if first := head[:c.RecordEnd(head, 0)]; hasBareReturns(first) {
		return record.Malformed("lines end in a carriage return alone").
			WithHint(`Save the file with Unix or Windows line ends, or convert it: tr '\r' '\n'.`)
	}
	if bytes.HasPrefix(head, []byte(`{"`)) {
		return record.Malformed("the file looks like JSON, not CSV").WithHint("Set format = 'json'.")
	}
	names, next, err := readNames(c.Dialect, head)
	if c.header != noHeader && c.spellsColumns(names) {
		return c.useHeader(f, names, next)
	}
	if err := c.checkDelimiter(head, len(names)); err != nil {
		return err
	}
	if c.header == noHeader {
		return nil
	}
	if err := c.checkTitle(head); err != nil {
		return err
	}
	if c.header == detectHeader {
		f.hint = "If this line is a header that does not spell the columns' names, set header = true."
		return nil // Decode reports err, with the column
	}
	if err != nil {
		return sqlerr.From(err)
	}
	return c.useHeader(f, names, next)
}

func hasBareReturns(line []byte) bool {
	return bytes.IndexByte(line, '\n') < 0 && bytes.Count(line, []byte{'\r'}) > 1 && form.CheckEncoding(line) == nil
}

// readNames cuts the first record, as a header.
func readNames(dialect csv.Dialect, head []byte) (names []string, next int, err error) {
	line := head[:dialect.RecordEnd(head, 0)]
	if err := form.CheckEncoding(line); err != nil {
		return nil, len(line), sqlerr.From(err).WithHint(encodingCure)
	}
	dialect.Null = "\n" // which no field is
	fields, _, err := dialect.Fields(line)
	for _, field := range fields {
		names = append(names, string(field))
	}
	return names, len(line), err
}

// fieldsNamed returns the fields that spell a name exactly, or else those that do but for case and spaces around.
func fieldsNamed(names []string, name string) []int {
	var exact, loose []int
	for field, candidate := range names {
		if candidate == name {
			exact = append(exact, field)
		} else if strings.EqualFold(strings.TrimSpace(candidate), name) {
			loose = append(loose, field)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

func (c *csvFormat) spellsColumns(names []string) bool {
	for _, column := range c.columns {
		if len(fieldsNamed(names, column.Name)) == 0 {
			return false
		}
	}
	return true
}

// useHeader matches columns by name. Names that differ match by position, if all the others agree with theirs.
func (c *csvFormat) useHeader(f *openFile, names []string, size int) *sqlerr.Error {
	layout := slices.Repeat(csv.Layout{csv.Ignored}, len(names))
	missing, inOrder := "", len(names) == len(c.columns)
	for i, column := range c.columns {
		switch fields := fieldsNamed(names, column.Name); {
		case len(fields) == 0:
			missing = column.Name
		case len(fields) > 1 || layout[fields[0]] != csv.Ignored:
			return sqlerr.New(pgerrcode.AmbiguousColumn, `column "%s" is ambiguous in the header`, column.Name)
		default:
			layout[fields[0]], inOrder = i, inOrder && fields[0] == i
		}
	}
	switch {
	case missing == "":
		f.layout = layout
	case !inOrder:
		return record.Malformed(`column "%s" is not in the header`, missing).
			WithDetail("The header has: %.500s.", strings.Join(names, ", "))
	}
	f.start += int64(size)
	return nil
}

// checkDelimiter refuses a first line that has the wrong number of fields, but would fit with another delimiter.
func (c *csvFormat) checkDelimiter(head []byte, found int) *sqlerr.Error {
	if found == len(c.columns) || len(c.columns) == 1 {
		return nil
	}
	other := c.Dialect
	for _, other.Delimiter = range []byte(",;\t|") {
		if names, _, _ := readNames(other, head); len(names) == len(c.columns) || c.spellsColumns(names) {
			return record.Malformed("fields are separated by %q, not %q", other.Delimiter, c.Delimiter).
				WithHint("Set delimiter = %q.", other.Delimiter)
		}
	}
	return nil
}

// checkTitle refuses lines above the header, which text columns would otherwise take for rows.
func (c *csvFormat) checkTitle(head []byte) *sqlerr.Error {
	for at, seen := 0, 0; at < len(head) && seen < headRecords && len(c.columns) > 1; seen++ {
		names, size, _ := readNames(c.Dialect, head[at:])
		if c.spellsColumns(names) {
			return record.Malformed("the header is not the first line").
				WithHint("Remove the %d line(s) above it, or set header = false if it is a row.", bytes.Count(head[:at], []byte{'\n'}))
		}
		at += size
	}
	return nil
}
