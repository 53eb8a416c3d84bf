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

const encodingCure = "Save the file as UTF-8, or convert it, for example with iconv -f WINDOWS-1252 -t UTF-8."

// cutSeparatorLine takes off the line that tells Excel the delimiter, and returns the delimiters that a file may have.
func cutSeparatorLine(head []byte, likeliest byte) (rest, delimiters []byte) {
	if line, rest, _ := bytes.Cut(head, newline); len(bytes.TrimSuffix(line, []byte{'\r'})) == len("sep=;") && bytes.HasPrefix(line, []byte("sep=")) {
		return rest, line[4:5]
	}
	return head, append([]byte{likeliest}, csv.Delimiters...)
}

// readHead settles the delimiter and the layout, and returns the records after any header.
// With an error, it returns those from the one at fault.
func (t *table) readHead(head []byte) (rest []byte, _ *sqlerr.Error) {
	head, delimiters := cutSeparatorLine(head, t.Delimiter)
	if len(t.columns) > 1 {
		head = bytes.TrimLeft(head, "\r\n")
	}
	if t.layout = csv.InOrder(len(t.columns)); len(head) == 0 {
		return head, nil
	}
	if bytes.HasPrefix(head, []byte(`{"`)) {
		return head, record.Malformed("the file looks like JSON, not CSV").WithHint("Set format = 'json'.")
	}
	if err := t.chooseDelimiter(head, delimiters); err != nil || t.options.header == noHeader {
		return head, err
	}
	at, titled := t.findHeader(t.Dialect, head)
	if at >= 0 && !titled {
		return head, record.Malformed("the header is not the first line").
			WithHint("Remove the %d line(s) above it, or set header = false if it is a row.", bytes.Count(head[:at], newline))
	}
	head = head[max(at, 0):]
	line := head[:t.RecordEnd(head, 0)]
	fields, err := t.LooseFields(line)
	names := csv.HeaderNames(fields)
	switch lacksColumns := 2*t.countNamed(names) > len(t.columns) && len(names) != len(t.columns); {
	case at < 0 && t.options.header == detectHeader && !lacksColumns:
		t.hint = "If this line is a header that does not spell the columns' names, set header = true."
		return head, nil
	case form.CheckEncoding(line) != nil:
		return head, sqlerr.From(form.CheckEncoding(line)).WithHint(encodingCure)
	case err != nil:
		return head, sqlerr.From(err)
	}
	if err := t.useHeader(names); err != nil {
		return head, err
	}
	t.padded = len(names) > 1 && bytes.Count(line, []byte{t.Delimiter, ' '}) >= len(names)-1 &&
		bytes.Count(line, []byte{t.Delimiter, ' '}) == bytes.Count(line, []byte{t.Delimiter})
	return head[len(line):], nil
}

// chooseDelimiter takes the first with which there is a header or, failing that, a first line of enough fields.
func (t *table) chooseDelimiter(head, delimiters []byte) *sqlerr.Error {
	hasHeader := func(d csv.Dialect) bool {
		at, _ := t.findHeader(d, head)
		return at >= 0
	}
	fits := func(d csv.Dialect) bool {
		fields, _ := d.LooseFields(head[:d.RecordEnd(head, 0)])
		return len(fields) == len(t.columns) || len(t.columns) == 1
	}
	other := t.Dialect
	for _, suits := range []func(csv.Dialect) bool{hasHeader, fits} {
		for _, other.Delimiter = range delimiters {
			if other.Check() != nil || !suits(other) {
				continue
			}
			if t.options.delimiter != 0 && other.Delimiter != t.Delimiter {
				return record.Malformed("fields are separated by %q, not %q", other.Delimiter, t.Delimiter).
					WithHint("Set delimiter = %q.", other.Delimiter)
			}
			t.Dialect = other
			return nil
		}
	}
	return nil
}

// findHeader returns the offset of the record that spells the columns' names, or -1, and whether all above it are titles.
func (t *table) findHeader(d csv.Dialect, head []byte) (at int, titled bool) {
	var above [][]string
	for at < len(head) && len(above) < csv.HeadRecords {
		line := head[at : at+d.RecordEnd(head[at:], 0)]
		fields, _ := d.LooseFields(line)
		if t.countNamed(csv.HeaderNames(fields)) == len(t.columns) && strings.Join(fields, "") != "" && (at == 0 || len(fields) > 1) {
			return at, !slices.ContainsFunc(above, func(title []string) bool { return !csv.IsTitle(title, len(fields)) })
		}
		above, at = append(above, fields), at+len(line)
	}
	return -1, false
}

func (t *table) countNamed(names []string) (count int) {
	for _, column := range t.columns {
		if len(record.FieldsNamed(names, column.Name)) > 0 {
			count++
		}
	}
	return count
}

// useHeader matches columns by name. Names that differ match by position, if all the others agree with theirs.
func (t *table) useHeader(names []string) *sqlerr.Error {
	layout := slices.Repeat(csv.Layout{csv.Ignored}, len(names))
	missing, inOrder := "", len(names) == len(t.columns)
	for i, column := range t.columns {
		switch fields := record.FieldsNamed(names, column.Name); {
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
		t.layout = layout
	case !inOrder:
		return record.Malformed(`column "%s" is not in the header`, missing).
			WithDetail("The header has: %.500s.", strings.Join(names, ", "))
	}
	return nil
}
