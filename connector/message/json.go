package message

import (
	"bytes"
	"context"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// jsonLines returns a decoder for any format that can be rewritten as JSON objects.
func (f *Format) jsonLines(l Layout, needed []int, appendLine func(context.Context, []byte, []byte) ([]byte, int64, error)) Decoder {
	objects := jsonl.NewDecoder(l.Columns, needed, l.Zone)
	objects.Accept(f.spellingIn(l))
	return &lineDecoder{appendLine: appendLine, decode: objects.Decode, start: objects.Start}
}

func newJSONDecoder(f *Format, l Layout, needed []int) Decoder {
	return f.jsonLines(l, needed, appendObject)
}

var errNotObject = record.Malformed("the message is not a JSON object")

func appendObject(_ context.Context, dst, value []byte) ([]byte, int64, error) {
	if len(value) == 0 || value[0] != '{' {
		if len(value) > 0 && value[0] == 0 {
			return nil, 0, errNotObject.WithHint("It starts as those of a schema registry do. Try format = 'avro'.")
		}
		if value = bytes.TrimSpace(bytes.TrimPrefix(value, []byte(record.ByteOrderMark))); !bytes.HasPrefix(value, []byte("{")) {
			return nil, 0, errNotObject.WithDetail("It starts with %.40q.", value)
		}
	}
	line := append(dst, value...)
	if bytes.IndexByte(value, '\n') < 0 {
		return line, 1, nil
	}
	jsonl.JoinLines(line[len(dst):])
	return line, 1, jsonb.Validate(value) // a line break inside a string has just been hidden
}

func newJSONEncoder(_ context.Context, _ *Format, l Layout, _ string) (Encoder, error) {
	return withoutLineEnd(jsonl.NewWriter(l.Columns, l.Zone).AppendRow), nil
}

func withoutLineEnd(appendLine Encoder) Encoder {
	return func(dst []byte, b *vector.Batch, row int) []byte {
		dst = appendLine(dst, b, row)
		return dst[:len(dst)-1]
	}
}
