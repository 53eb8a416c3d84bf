package fuzz

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

var columns = []vector.Column{
	{Name: "n", Type: vector.Int8.Type()}, {Name: "s", Type: vector.Text.Type()}, {Name: "ts", Type: vector.Timestamp.Type()},
	{Name: "d", Type: vector.Numeric.Type()}, {Name: "j", Type: vector.JSONB.Type()}, {Name: "a", Type: vector.Float8.Array().Type()},
}

// FuzzDecoders gives the same bytes to the decoders of CSV, JSON Lines, and each format of COPY.
func FuzzDecoders(f *testing.F) {
	for _, seed := range []string{
		strings.Repeat("12345678,abc,2024-01-01 00:00:00.123,1.50,1,{1}\n", 5),
		strings.Repeat("1,\"a\"\"\nb\",,,\"{\"\"k\"\": []}\",\"{1,2}\"\r\n", 3),
		"1\ta\\tb\\101\t\\N\t-0.5\tnull\t{NULL}\n\\.\n",
		strings.Repeat(`{"n": 1, "S": "\ud83d\ude00\n", "ts": "2024-01-01T00:00:00Z", "x": [{}], "d": 1e2, "j": {"k": true}, "a": [1.5, null]}`+"\n", 2),
		"PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x06\xff\xff\xff\xff\x00\x00\x00\x01a" + strings.Repeat("\xff", 18),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		data := bytes.Clone(input)
		check := func(b *vector.Batch, fault *record.Fault) {
			if fault != nil {
				notInternal(t, fault.Err)
			} else {
				checkRows(t, b)
			}
		}
		for _, needed := range [][]int{{0, 1, 2, 3, 4, 5}, {1}} {
			check(csv.NewDecoder(csv.CSV(), columns, needed, datetime.UTC).Decode(data, csv.InOrder(len(columns))))
			check(jsonl.NewDecoder(columns, needed, datetime.UTC).Decode(data))
		}
		for _, format := range []string{"text", "csv", "binary"} {
			copyIn(t, format, data)
		}
		if !bytes.Equal(data, input) {
			t.Fatal("a decoder changed its input")
		}
	})
}

func copyIn(t *testing.T, format string, data []byte) {
	options, err := pgcopy.ParseOptions([]option.Option{{Name: "format", Value: format}})
	must(t, err)
	reader := pgcopy.NewReader(bytes.NewReader(data), options, "t", columns, datetime.UTC)
	b, err := reader.Next()
	for ; err == nil; b, err = reader.Next() {
		checkRows(t, b)
	}
	if !errors.Is(err, io.EOF) {
		notInternal(t, err)
	}
}

func checkRows(t *testing.T, b *vector.Batch) {
	for _, v := range b.Columns {
		for row := range b.Len {
			if text := form.Format(v, row, datetime.UTC); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Fatalf("%q is not text", text)
			}
		}
	}
}
