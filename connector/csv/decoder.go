package csv

import (
	"errors"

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
	layout := make(Layout, n)
	for i := range layout {
		layout[i] = i
	}
	return layout
}

// A Fault is the first malformed record of a chunk.
type Fault struct {
	Err    *sqlerr.Error
	Start  int    // the record's offset
	Fields int    // how many the record has, if that is what is wrong
	Column string // the column at fault, if one is
	Value  []byte // its text, if that did not parse
}

// A Decoder turns chunks of records into batches. One goroutine uses it.
type Decoder struct {
	splitter
	columns []vector.Column
	needed  []int
	parsers []form.ColumnParser
	outputs []*vector.Vector // for each declared column; nil if it is not needed
	batch   *vector.Batch

	layout       Layout
	targets      []*vector.Vector // outputs, by field
	neededFields int              // no field from here on has a target
	starts       []int            // each row's offset
	ended        bool

	lines [runLines]line
	cuts  []fieldCut // by field
}

// NewDecoder returns a decoder whose batches have the needed columns. The others are counted, but not parsed.
func NewDecoder(dialect Dialect, columns []vector.Column, needed []int, zone *datetime.Zone) *Decoder {
	d := &Decoder{
		splitter: splitter{Dialect: dialect},
		columns:  columns,
		needed:   needed,
		outputs:  make([]*vector.Vector, len(columns)),
		batch:    new(vector.Batch),
	}
	for _, column := range needed {
		d.outputs[column] = vector.New(columns[column].Type.Kind)
		d.batch.Columns = append(d.batch.Columns, d.outputs[column])
		d.parsers = append(d.parsers, form.TextColumnParser(columns[column].Type, zone))
	}
	return d
}

// Decode reads whole records, and never changes data. The batch borrows data, and lasts until the next call.
func (d *Decoder) Decode(data []byte, layout Layout) (*vector.Batch, *Fault) {
	d.aim(layout)
	d.restart(data)
	var fault *Fault
	if valid := form.ValidPrefix(data); valid < len(data) || len(layout) == 0 || !d.cutQuickly() {
		d.restart(data)
		fault = d.cutCarefully(valid)
	}
	d.batch.Len = len(d.starts)
	if earlier := d.parse(); earlier != nil {
		fault = earlier
	}
	if fault != nil {
		return nil, fault
	}
	return d.batch, nil
}

// Start returns the offset of a row of the last batch.
func (d *Decoder) Start(row int) int { return d.starts[row] }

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
	d.batch.Reset()
	d.starts, d.ended = d.starts[:0], false
}

// cutCarefully cuts records up to the first fault. Only data[:valid] is well encoded.
func (d *Decoder) cutCarefully(valid int) *Fault {
	for at := 0; at < len(d.data); {
		if valid < len(d.data) && at+d.RecordEnd(d.data[at:], 0) > valid {
			return &Fault{Err: sqlerr.From(form.CheckEncoding(d.data[valid:])), Start: at}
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
func (d *Decoder) cutRecord(at int) (next int, fault *Fault) {
	next, err := d.record(at)
	if err != nil {
		if d.ended = errors.Is(err, ErrEndMarker); d.ended {
			return len(d.data), nil
		}
		return 0, &Fault{Err: sqlerr.From(err), Start: at, Column: d.columnName(len(d.fields))}
	}
	found := len(d.fields)
	if d.skipsBlanks() && found == 1 && d.endsField(at) {
		return next, nil
	}
	if found > len(d.targets) {
		return 0, &Fault{Err: errFormat("extra data after last expected column"), Start: at, Fields: found}
	}
	d.starts = append(d.starts, at)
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
		return 0, &Fault{Err: d.errMissing(found), Start: at, Fields: found}
	}
	return next, nil
}

func (d *Decoder) skipsBlanks() bool { return d.SkipBlankLines && len(d.layout) > 1 }

func (d *Decoder) errMissing(field int) *sqlerr.Error {
	if name := d.columnName(field); name != "" {
		return errFormat(`missing data for column "%s"`, name)
	}
	return errFormat("missing data for field %d", field+1)
}

func (d *Decoder) columnName(field int) string {
	if field >= len(d.layout) || d.layout[field] == Ignored {
		return ""
	}
	return d.columns[d.layout[field]].Name
}

// parse turns spans into values, and returns the fault of the earliest row.
func (d *Decoder) parse() (fault *Fault) {
	for i, v := range d.batch.Columns {
		row, err := d.parsers[i](v, d.text)
		if err != nil && (fault == nil || d.starts[row] < fault.Start) {
			fault = &Fault{
				Err: sqlerr.From(err), Start: d.starts[row],
				Column: d.columns[d.needed[i]].Name, Value: d.spanned(v.Words[row]),
			}
		}
	}
	return fault
}
