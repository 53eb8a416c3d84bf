package message

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A lineDecoder makes a line of each message, and then decodes them all as a chunk of a file.
type lineDecoder struct {
	// appendLine adds a value's line, with no line end, and gives its weight. That is zero if it adds nothing.
	appendLine func(ctx context.Context, dst, value []byte) (_ []byte, weight int64, _ error)
	decode     func(text []byte) (*vector.Batch, *record.Fault)
	start      func(row int) int

	text    []byte
	starts  []int
	origins []int32
	weights []int64
	result  vector.Batch
}

func (d *lineDecoder) Decode(ctx context.Context, messages []Message) (Rows, *Fault) {
	d.text, d.starts, d.origins, d.weights = d.text[:0], d.starts[:0], d.origins[:0], d.weights[:0]
	for i := range messages {
		if messages[i].Value == nil {
			continue
		}
		line, weight, err := d.appendLine(ctx, d.text, messages[i].Value)
		if err != nil {
			return Rows{}, &Fault{Err: sqlerr.From(err), Message: i}
		}
		if weight != 0 {
			d.starts, d.origins, d.weights = append(d.starts, len(d.text)), append(d.origins, int32(i)), append(d.weights, weight)
			d.text = append(line, '\n')
		}
	}
	b, fault := d.decode(d.text)
	if fault != nil {
		return Rows{}, &Fault{Err: fault.Err, Message: d.messageAt(fault.Start), Column: fault.Column}
	}
	for row := range max(b.Len, len(d.starts)) {
		if row >= b.Len || row >= len(d.starts) || d.start(row) != d.starts[row] {
			return Rows{}, d.errNotOneRecord(b, row)
		}
	}
	if d.result = b.With(b.Columns); slices.Contains(d.weights, -1) {
		d.result.Weights = d.weights
	}
	return Rows{&d.result, d.origins}, nil
}

// messageAt returns the one whose line has an offset.
func (d *lineDecoder) messageAt(offset int) int {
	after, _ := slices.BinarySearch(d.starts, offset+1)
	return int(d.origins[after-1])
}

// errNotOneRecord blames the message at which rows and lines part ways.
func (d *lineDecoder) errNotOneRecord(b *vector.Batch, row int) *Fault {
	at := len(d.text) - 1
	if row < b.Len {
		at = d.start(row)
	}
	if row < len(d.starts) {
		at = min(at, d.starts[row])
	}
	return &Fault{Err: record.Malformed("the message is not exactly one record"), Message: d.messageAt(at)}
}
