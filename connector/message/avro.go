package message

import (
	"context"
	"encoding/binary"

	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// An Avro message starts with a zero byte and its schema's ID, in four bytes with the highest first.
const avroHeader = 5

func (f *Format) setRegistry(o option.Option) *sqlerr.Error {
	if f.registry = avro.NewRegistry(o.Value); f.registry == nil {
		return o.Invalid().WithHint("Give an http or https address.")
	}
	return nil
}

func newAvroDecoder(f *Format, l Layout, needed []int) Decoder {
	var last *avro.Reader
	var lastID uint32
	return f.jsonLines(l, needed, func(ctx context.Context, dst, value []byte) ([]byte, int64, error) {
		if len(value) < avroHeader || value[0] != 0 {
			return nil, 0, record.Malformed("the message does not start with a zero byte and the ID of a schema")
		}
		if id := binary.BigEndian.Uint32(value[1:]); last == nil || id != lastID {
			schema, err := f.registry.Schema(ctx, id)
			if err != nil {
				return nil, 0, err
			}
			last, lastID = avro.NewReader(schema), id
		}
		dst, rest, err := last.AppendJSON(dst, value[avroHeader:])
		if err == nil && len(rest) > 0 {
			err = record.Malformed("the message goes on after its Avro record")
		}
		return dst, 1, err
	})
}

func newAvroEncoder(ctx context.Context, f *Format, l Layout, subject string) (Encoder, error) {
	w, err := avro.NewWriter(l.Columns, l.Zone)
	if err != nil {
		return nil, err
	}
	id, err := f.registry.Register(ctx, subject, w.Schema)
	return func(dst []byte, b *vector.Batch, row int) []byte {
		return w.AppendRow(binary.BigEndian.AppendUint32(append(dst, 0), id), b, row)
	}, err
}
