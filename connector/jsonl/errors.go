package jsonl

import (
	"bytes"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/jsonb"
)

var errNotArray = sqlerr.New(pgerrcode.InvalidTextRepresentation, "expected JSON array")

// diagnose says what is wrong with the line that rest starts with. at is the column whose value is, if one's is.
func (d *Decoder) diagnose(rest []byte, at *column) *record.Fault {
	line := bytes.TrimRight(rest[:Framing{}.RecordEnd(rest, 0)], "\r\n")
	fault := new(record.Fault)
	if at != nil {
		fault.Column = at.Name
	}
	switch err := jsonb.Validate(line); {
	case line[0] != '{':
		fault.Err = record.Malformed("the line is not a JSON object").WithDetail("It starts with: %.40s", line)
	case err != nil:
		fault.Err = sqlerr.From(err).WithHint("Each line must be one whole object. jq -c . puts JSON in that form.")
	default:
		fault.Err = d.errNoMatch(line)
	}
	return fault
}

func (d *Decoder) errNoMatch(object jsonb.Text) *sqlerr.Error {
	var fields, columns []string
	for name := range object.Members() {
		fields = append(fields, string(name))
	}
	for _, c := range d.columns {
		columns = append(columns, c.Name)
	}
	return record.Malformed("no field of the record matches a column").
		WithDetail("Its fields are (%.500s), and the columns are (%.500s).", strings.Join(fields, ", "), strings.Join(columns, ", "))
}

func (d *Decoder) checkAmbiguity() *record.Fault {
	d.contested = false
	for i := range d.columns {
		if c := &d.columns[i]; c.record == d.record && c.ambiguous {
			return &record.Fault{Column: c.Name, Err: sqlerr.New(pgerrcode.AmbiguousColumn, `column "%s" is ambiguous in the record`, c.Name).
				WithDetail("A field is repeated, or names differ only in case and none is exact.")}
		}
	}
	return nil
}
