package message

import (
	"bytes"
	"context"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// unavailable is what Debezium sends in place of a large value that an update left alone.
const unavailable = `"__debezium_unavailable_value"`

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
type debezium struct{ connectTypes }

func newDebeziumDecoder(f *Format, l Layout, needed []int) Decoder {
	return f.jsonLines(l, needed, (&debezium{connectTypes{columns: l.Columns}}).appendLine)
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
		row, weight = e.before, -1
	case `"m"`: // a message in the upstream log, which changes no row
		return dst, 0, nil
	case `"t"`:
		return nil, 0, sqlerr.Unsupported("a truncation in Debezium's format")
	default:
		return nil, 0, record.Malformed(`the message is not a Debezium change event, with an "op" of c, r, u or d`).
			WithHint("If the events have been unwrapped, use format = 'json'.")
	}
	if weight > 0 && bytes.Contains(row, []byte(unavailable)) {
		return nil, 0, record.Malformed("the change event leaves out a large value").WithHint("Give the upstream table REPLICA IDENTITY FULL.")
	}
	row, err := d.plain(e.schema, row)
	if err == nil {
		dst, _, err = appendObject(ctx, dst, row)
	}
	return dst, weight, err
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
