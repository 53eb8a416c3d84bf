package message

import (
	"bytes"
	"context"
	"slices"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// unavailable has what Debezium sends in place of a large value that an update left alone: one text, and that text
// as base64, as hex, as the UUID that it names, and as an array of its bytes.
var unavailable = [][]byte{
	[]byte(`"__debezium_unavailable_value"`),
	[]byte(`"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="`),
	[]byte(`"5f5f646562657a69756d5f756e617661696c61626c655f76616c7565"`),
	[]byte(`"b68a35a7-17ad-35b3-af2a-ae46edb4545a"`),
	[]byte(`[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]`),
}

func isUnavailable(value []byte) bool {
	return slices.ContainsFunc(unavailable, func(placeholder []byte) bool { return bytes.Contains(value, placeholder) })
}

// An envelope is the fields of a change event that matter. schema is nil unless it came with one.
type envelope struct{ op, before, after, schema jsonb.Text }

func openEnvelope(event jsonb.Text) (e envelope) {
	if event.Type() != jsonb.Object {
		return e
	}
	for name, value := range event.Members() {
		switch string(name) {
		case `"op"`:
			e.op = value
		case `"before"`:
			e.before = value
		case `"after"`:
			e.after = value
		case `"payload"`:
			e = openEnvelope(value)
			e.schema = event.Field([]byte("schema"))
			return e
		}
	}
	return e
}

// A debezium decoder takes the row after a creation or update as an upsert, and the one before a deletion as its key.
type debezium struct {
	connectTypes
	key          []vector.Column // those of the primary key that are in the values
	name, oldKey []byte
}

func newDebeziumDecoder(f *Format, l Layout, needed []int) Decoder {
	return f.jsonLines(l, needed, (&debezium{connectTypes: connectTypes{columns: l.Columns}, key: l.Pick(l.Key).Columns}).appendLine)
}

func (d *debezium) appendLine(ctx context.Context, dst, value []byte) ([]byte, int64, error) {
	if err := jsonb.Validate(value); err != nil {
		return nil, 0, err
	}
	e := openEnvelope(jsonb.Text(value).Trim())
	row, weight := e.after, int64(1)
	switch string(e.op) {
	case `"c"`, `"r"`, `"u"`:
	case `"d"`:
		if row, weight = d.keyIn(e.before), -1; row == nil {
			return nil, 0, record.Malformed("the deletion does not have the primary key").WithHint("Declare the key that the upstream table has.")
		}
	case `"m"`: // a message in the upstream log, which changes no row
		return dst, 0, nil
	case `"t"`:
		return nil, 0, sqlerr.Unsupported("a truncation in Debezium's format")
	default:
		return nil, 0, record.Malformed(`the message is not a Debezium change event, with an "op" of c, r, u or d`).
			WithHint("If the events have been unwrapped, use format = 'json'.")
	}
	if name := d.leftOut(row); name != nil && weight > 0 {
		return nil, 0, record.Malformed("the change event leaves out the large value of %s", name).WithHint("Give the upstream table REPLICA IDENTITY FULL.")
	}
	row, err := d.plain(e.schema, row)
	if err == nil {
		dst, _, err = appendObject(ctx, dst, row)
	}
	return dst, weight, err
}

func (d *debezium) fills(columns []vector.Column, name jsonb.Text) bool {
	d.name = name.AppendUnquoted(d.name[:0])
	return columnOf(columns, d.name) >= 0
}

// leftOut returns the name of a column whose value a row lacks, or nil.
func (d *debezium) leftOut(row jsonb.Text) jsonb.Text {
	if !isUnavailable(row) || row.Type() != jsonb.Object {
		return nil
	}
	for name, value := range row.Members() {
		if d.fills(d.columns, name) && isUnavailable(value) {
			return name
		}
	}
	return nil
}

// keyIn returns a deleted row with only its key, or nil if it has none. Debezium fills the other columns that cannot be
// NULL with stand-ins, such as an empty text, which need not fit their types.
func (d *debezium) keyIn(row jsonb.Text) jsonb.Text {
	if !bytes.HasPrefix(row, []byte("{")) {
		return nil
	}
	if len(d.key) == 0 {
		return row
	}
	d.oldKey = append(d.oldKey[:0], '{')
	for name, value := range row.Members() {
		if d.fills(d.key, name) && string(value) != "null" {
			d.oldKey = append(append(append(append(d.oldKey, name...), ':'), value...), ',')
		}
	}
	if len(d.oldKey) == 1 {
		return nil
	}
	d.oldKey[len(d.oldKey)-1] = '}'
	return d.oldKey
}

func newDebeziumEncoder(ctx context.Context, f *Format, l Layout, subject string) (Encoder, error) {
	object, err := newJSONEncoder(ctx, f, l, subject)
	return func(dst []byte, b *vector.Batch, row int) []byte {
		if b.Weight(row) < 0 {
			return append(object(append(dst, `{"before":`...), b, row), `,"after":null,"op":"d"}`...)
		}
		return append(object(append(dst, `{"before":null,"after":`...), b, row), `,"op":"c"}`...)
	}, err
}
