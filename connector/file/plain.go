package file

import (
	"bytes"
	"path/filepath"
	"regexp"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// logName matches app.log and access_log, and the names that rotation gives them.
var logName = regexp.MustCompile(`(?i)[._]log([.-][-0-9]+)?(\.gz|\.zst)?$`)

func isNamedLog(path string) bool { return logName.MatchString(filepath.Base(path)) }

// A lineDecoder reads format 'text', in which each line that is not empty is the value of the one column.
type lineDecoder struct {
	record.Rows
}

func newLineDecoder(column vector.Column, needed bool, spelling record.Spelling) *lineDecoder {
	d := new(lineDecoder)
	if needed {
		d.AddColumn(column, form.TextColumnParser(column.Type, spelling.Zone))
		d.Accept(spelling)
	}
	return d
}

func (d *lineDecoder) start(row int) int { return d.Starts[row] }

func (d *lineDecoder) decode(records []byte) (*vector.Batch, *record.Fault) {
	d.Reset()
	at, suspect := 0, form.CheckEncoding(records) != nil
	for line := range bytes.Lines(records) {
		value := bytes.TrimRight(line, "\r\n")
		if suspect {
			if err := form.CheckEncoding(value); err != nil {
				return d.Parse(records, &record.Fault{Err: sqlerr.From(err), Start: at})
			}
		}
		if len(value) > 0 {
			d.Starts = append(d.Starts, at)
			for _, v := range d.Batch.Columns {
				v.AppendWord(vector.Span(at, len(value)))
			}
		}
		at += len(line)
	}
	return d.Parse(records, nil)
}
