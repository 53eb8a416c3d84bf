package csv

import (
	"errors"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A Layout gives, for each field of a record, its position among the declared columns, or Ignored.
type Layout []int

// Ignored is a field that is no declared column.
const Ignored = -1

// InOrder returns the layout in which the fields are the n declared columns.
func InOrder(n int) Layout {
	return vector.Positions(n)
}

// A Decoder turns chunks of records into batches. One goroutine uses it.
type Decoder struct {
	splitter
	columns []vector.Column
	outputs []*vector.Vector // for each declared column; nil if it is not needed
	rows    record.Rows

	layout       Layout
	targets      []*vector.Vector // outputs, by field
	neededFields int              // no field from here on has a target
	ended        bool

	lines [runLines]line
	cuts  []fieldCut // by field

	separators []int32 // where each field of the chunk ends
}

// NewDecoder returns a decoder whose batches have the needed columns. The others are counted, but not parsed.
func NewDecoder(dialect Dialect, columns []vector.Column, needed []int, zone *datetime.Zone) *Decoder {
	d := &Decoder{
		splitter: splitter{Dialect: dialect},
		columns:  columns,
		outputs:  make([]*vector.Vector, len(columns)),
	}
	for _, column := range needed {
		d.outputs[column] = d.rows.AddColumn(columns[column], form.TextColumnParser(columns[column].Type, zone))
	}
	return d
}

// Decode reads whole records, and never changes data. The batch borrows data, and lasts until the next call.
func (d *Decoder) Decode(data []byte, layout Layout) (*vector.Batch, *record.Fault) {
	d.aim(layout)
	d.restart(data)
	var fault *record.Fault
	if valid := form.ValidPrefix(data); valid < len(data) || len(layout) == 0 || d.Forced != nil || !d.cutQuickly() {
		d.restart(data)
		fault = d.cutCarefully(valid)
	}
	return d.rows.Parse(d.text.Bytes, fault)
}

// Accept has it read values in a source's spelling.
func (d *Decoder) Accept(s record.Spelling) { d.rows.Accept(s) }

// Start returns the offset of a row of the last batch.
func (d *Decoder) Start(row int) int { return d.rows.Starts[row] }

// Ended reports whether the last chunk had the text format's end marker.
func (d *Decoder) Ended() bool { return d.ended }

func (d *Decoder) aim(layout Layout) {
	d.layout, d.targets, d.neededFields = layout, d.targets[:0], 0
	if len(d.cuts) != len(layout) {
		d.cuts = make([]fieldCut, len(layout))
	}
	for field, column := range layout {
		var target *vector.Vector
		if column != Ignored && d.outputs[column] != nil {
			target, d.neededFields = d.outputs[column], field+1
		}
		d.targets = append(d.targets, target)
	}
}

func (d *Decoder) restart(data []byte) {
	d.reset(data)
	d.rows.Reset()
	d.ended = false
}

// cutCarefully cuts records up to the first fault. Only data[:valid] is well encoded.
func (d *Decoder) cutCarefully(valid int) *record.Fault {
	for at := 0; at < len(d.data); {
		if valid < len(d.data) && at+d.RecordEnd(d.data[at:], 0) > valid {
			return &record.Fault{Err: sqlerr.From(form.CheckEncoding(d.data[valid:])), Start: at}
		}
		next, fault := d.cutRecord(at)
		if fault != nil {
			return fault
		}
		at = next
	}
	return nil
}

// cutRecord adds a row. It adds even one that lacks fields, since COPY reports a bad value before that.
func (d *Decoder) cutRecord(at int) (next int, fault *record.Fault) {
	next, err := d.record(at)
	if err != nil {
		if d.ended = errors.Is(err, ErrEndMarker); d.ended {
			return len(d.data), nil
		}
		return 0, &record.Fault{Err: sqlerr.From(err), Start: at, Column: d.columnName(len(d.fields))}
	}
	found := len(d.fields)
	if d.skipsBlanks() && found == 1 && d.endsField(at) {
		return next, nil
	}
	if found > len(d.targets) {
		return 0, &record.Fault{Err: record.Malformed("extra data after last expected column"), Start: at, Fields: found}
	}
	d.rows.Starts = append(d.rows.Starts, at)
	for field, target := range d.targets[:d.neededFields] {
		switch {
		case target == nil:
		case field >= found || d.fields[field] == nullField:
			target.AppendNull()
		default:
			target.AppendWord(d.fields[field])
		}
	}
	if found < len(d.targets) {
		return 0, &record.Fault{Err: d.errMissing(found), Start: at, Fields: found}
	}
	return next, nil
}

func (d *Decoder) skipsBlanks() bool { return d.SkipBlankLines && len(d.layout) > 1 }

func (d *Decoder) errMissing(field int) *sqlerr.Error {
	if name := d.columnName(field); name != "" {
		return record.Malformed(`missing data for column "%s"`, name)
	}
	return record.Malformed("missing data for field %d", field+1)
}

func (d *Decoder) columnName(field int) string {
	if field >= len(d.layout) || d.layout[field] == Ignored {
		return ""
	}
	return d.columns[d.layout[field]].Name
}
