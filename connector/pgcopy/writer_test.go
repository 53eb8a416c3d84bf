package pgcopy_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

func TestWrittenRowsReadBack(t *testing.T) {
	const alphabet = "\b\n\r\t\\\",.N1"
	random, b := rand.New(rand.NewPCG(1, 2)), vector.NewBatch(vector.Kinds(columns))
	b.Columns[0].AppendNull()
	b.Columns[1].AppendString(strings.Repeat("long", 100_000))
	for b.Len = 1; b.Len < 5000; b.Len++ {
		text := make([]byte, random.IntN(4))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		b.Columns[0].AppendWord(random.Int64N(2000) - 1000)
		b.Columns[1].AppendBytes(text)
	}
	var want strings.Builder
	for row := range b.Len {
		want.WriteString(form.Format(b.Columns[0], row, nil) + "|" + form.Format(b.Columns[1], row, nil) + ";")
	}
	for _, list := range []string{"", "delimiter=- header=on", "format=csv header=on", `format=csv null=N escape=\`, "format=csv null=1", "format=binary"} {
		options, err := pgcopy.ParseWriteOptions(optionsOf(list))
		if err != nil {
			t.Fatal(err)
		}
		w, data := pgcopy.NewWriter(options, columns, datetime.UTC), []byte(nil)
		write := func() {
			data = w.AppendHeader(data[:0])
			for row := range b.Len {
				data = w.AppendRow(data, b, row)
			}
			data = w.AppendEnd(data)
		}
		if write(); run(list, bytes.NewReader(data)) != want.String() {
			t.Errorf("%q: the rows came back changed", list)
		}
		if allocations := testing.AllocsPerRun(3, write); allocations > 0 {
			t.Errorf("%q: %v allocations", list, allocations)
		}
	}
}

// optionsOf reads "name=value name=value".
func optionsOf(list string) (options []option.Option) {
	for pair := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(pair, "=")
		options = append(options, option.Option{Name: name, Value: value})
	}
	return options
}

func TestSurveyChangesNoRow(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(3, 4)), []string{"a", "bc", "def", "g", "", "N", `\.`, "a,b", "\t", "\n", `"`}
	for _, list := range []string{"", "format=csv", "format=csv null=N"} {
		options, err := pgcopy.ParseWriteOptions(optionsOf(list))
		if err != nil {
			t.Fatal(err)
		}
		for _, columns := range [][]vector.Column{columns[1:], {columns[1], columns[1]}} {
			surveying, plain := pgcopy.NewWriter(options, columns, datetime.UTC), pgcopy.NewWriter(options, columns, datetime.UTC)
			for range 200 {
				b := vector.NewBatch(vector.Kinds(columns))
				for b.Len = 0; b.Len < 2; b.Len++ {
					for _, column := range b.Columns {
						column.AppendString(texts[random.IntN(len(texts))])
					}
				}
				surveying.Survey(b)
				for row := range b.Len {
					if got, want := surveying.AppendRow(nil, b, row), plain.AppendRow(nil, b, row); !bytes.Equal(got, want) {
						t.Fatalf("%q: got %q, want %q", list, got, want)
					}
				}
			}
		}
	}
}
