// Package upload reads a batch of rows that comes once, as a stream: CSV, JSON Lines or JSON.
package upload

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/zeebo/xxh3"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/pgcopy"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Format is how a batch is written.
type Format int

// The formats.
const (
	CSV       Format = iota + 1 // as for COPY, but with a header unless it is said to have none
	JSONLines                   // an object on each line
	JSON                        // an array of objects, or one object after another
)

// A Batch is read at most once, by Columns and then NewReader.
type Batch struct {
	format   Format
	body     io.Reader
	hash     *xxh3.Hasher
	listed   []string
	csv      pgcopy.Options
	header   bool
	spelling record.Spelling // of JSON
}

// New checks the options, and reads nothing.
func New(format Format, body io.Reader, options []option.Option) (*Batch, error) {
	b := &Batch{format: format, hash: xxh3.New(), header: format == CSV}
	b.body = io.TeeReader(body, b.hash)
	_, _ = fmt.Fprintf(b.hash, "%d %q", format, optionTexts(options)) // a hash never fails

	var forCopy []option.Option
	pass := func(o option.Option) *sqlerr.Error {
		forCopy = append(forCopy, o)
		return nil
	}
	setters := map[string]option.Setter{"columns": b.list}
	if format == CSV {
		setters["header"], setters["delimiter"], setters["null"] = option.Flag(&b.header), pass, pass
	} else {
		maps.Copy(setters, b.spelling.Setters())
	}
	err := option.Apply(options, setters)
	switch {
	case err != nil:
	case b.header && b.listed != nil:
		err = sqlerr.New(pgerrcode.InvalidParameterValue, `option "columns" requires header=false`)
	default:
		b.csv, err = pgcopy.ParseOptions(append(forCopy, option.Option{Name: "format", Value: "csv"}, option.Option{Name: "header", Value: fmt.Sprint(b.header)}))
	}
	return b, err
}

func optionTexts(options []option.Option) (texts []string) {
	for _, o := range options {
		texts = append(texts, o.Name+"="+o.Value)
	}
	slices.Sort(texts)
	return texts
}

func (b *Batch) list(o option.Option) *sqlerr.Error {
	b.listed = strings.Split(o.Value, ",")
	return nil
}

// Given returns the names of those that the rows give, or none if they give all that a relation has.
func (b *Batch) Given(all []string) ([]string, error) {
	if !b.header {
		return b.listed, nil
	}
	dialect := b.csv.Dialect()
	head, end, err := record.Load(&dialect, nil, b.body, 1)
	b.body = io.MultiReader(bytes.NewReader(head), b.body)
	if err != nil || end == 0 {
		return nil, err
	}
	fields, _, err := dialect.Fields(bytes.TrimPrefix(head[:end], []byte(record.ByteOrderMark)))
	if err != nil {
		return nil, sqlerr.From(err).WithWhere("the header")
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		named := record.FieldsNamed(all, strings.TrimSpace(string(field)))
		if len(named) != 1 {
			return nil, sqlerr.New(pgerrcode.UndefinedColumn, "field %.100q of the header does not name one column", field).
				WithDetail("The columns are (%.500s).", strings.Join(all, ", ")).
				WithHint("If the first line is a row, set header=false. If commas do not separate its fields, set delimiter.")
		}
		names[i] = all[named[0]]
	}
	return names, nil
}

// NewReader returns the rows, which have the given columns. The table's name is for errors.
func (b *Batch) NewReader(table string, columns []vector.Column, zone *datetime.Zone) pgcopy.Reader {
	switch b.spelling.Zone = zone; b.format {
	case CSV:
		return pgcopy.NewReader(b.body, b.csv, table, columns, zone)
	case JSON:
		return &jsonReader{cut: cutDocument(b.body), unit: "record", columns: columns, spelling: b.spelling}
	}
	return &jsonReader{cut: cutLines(b.body), unit: "line", columns: columns, spelling: b.spelling}
}

// Digest reads what is left, and returns a hash of the whole batch with its format and options.
func (b *Batch) Digest() ([]byte, error) {
	_, err := io.Copy(io.Discard, b.body)
	sum := b.hash.Sum128().Bytes()
	return sum[:], err
}
