package message

import (
	"bytes"
	"context"
	"slices"

	"github.com/streamsql/streamsql/connector/csv"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func (f *Format) addCSVOption(o option.Option) *sqlerr.Error {
	if o.Name == "delimiter" && o.Value == `\t` {
		o.Value = "\t"
	}
	f.csv = append(f.csv, o)
	return nil
}

func (f *Format) dialect() (csv.Dialect, error) {
	d := csv.CSV()
	d.WholeQuotes = true
	if err := option.Apply(f.csv, map[string]option.Setter{"delimiter": option.Byte(&d.Delimiter), "null": option.String(&d.Null)}); err != nil {
		return d, err
	}
	if err := d.Check(); err != nil {
		return d, err
	}
	return d, nil
}

func newCSVDecoder(f *Format, l Layout, needed []int) Decoder {
	dialect, _ := f.dialect() // Apply has checked it
	records, fields := csv.NewDecoder(dialect, l.Columns, needed, l.Zone), csv.InOrder(len(l.Columns))
	records.Accept(f.spellingIn(l))
	return &lineDecoder{
		appendLine: func(_ context.Context, dst, value []byte) ([]byte, int64, error) {
			return append(dst, bytes.TrimRight(value, "\r\n")...), 1, nil
		},
		decode: func(text []byte) (*vector.Batch, *record.Fault) { return records.Decode(text, fields) },
		start:  records.Start,
	}
}

func newCSVEncoder(_ context.Context, f *Format, l Layout, _ string) (Encoder, error) {
	options, err := pgcopy.ParseWriteOptions(append(slices.Clip(f.csv), option.Option{Name: "format", Value: "csv"}))
	return withoutLineEnd(pgcopy.NewWriter(options, l.Columns, l.Zone).AppendRow), err
}
