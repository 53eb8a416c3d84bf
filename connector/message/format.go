// Package message is the formats in which a row is one message, for any connector that has messages.
package message

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Message whose Value is nil is a tombstone: it deletes the row that has its Key.
type Message struct{ Key, Value []byte }

// A Decoder turns messages into rows. One goroutine uses it.
type Decoder interface {
	// Decode returns a row for each message or fewer, which last until the next call.
	Decode(ctx context.Context, messages []Message) (Rows, *Fault)
}

// Rows are decoded. Those of a keyed Layout may have weights, as the Rows of an exec.Change do.
type Rows struct {
	*vector.Batch
	Origins []int32 // each row's message
}

// A Fault is a malformed message, or an exec.Outage that was met at it.
type Fault struct {
	Err     *sqlerr.Error
	Message int
	Column  string // the one at fault, if one is
}

// An Encoder adds one row of b to dst. One goroutine uses it.
type Encoder func(dst []byte, b *vector.Batch, row int) []byte

// A Layout is the columns that messages have.
type Layout struct {
	Columns []vector.Column
	Zone    *datetime.Zone
	// Keyed says that they are a table's, so tombstones count. Key has those that are in a message's key.
	Keyed bool
	Key   []int
}

// Pick returns the layout of some of the columns.
func (l Layout) Pick(positions []int) Layout {
	picked := Layout{Zone: l.Zone}
	for _, position := range positions {
		picked.Columns = append(picked.Columns, l.Columns[position])
	}
	return picked
}

// A codec is one format.
type codec struct {
	// changes says that a value tells an addition from a retraction. Its keys are then JSON, and tombstones add nothing.
	changes    bool
	newDecoder func(f *Format, l Layout, needed []int) Decoder
	newEncoder func(ctx context.Context, f *Format, l Layout, subject string) (Encoder, error)
}

var codecs = map[string]codec{
	"json":          {false, newJSONDecoder, newJSONEncoder},
	"csv":           {false, newCSVDecoder, newCSVEncoder},
	"debezium-json": {true, newDebeziumDecoder, newDebeziumEncoder},
	"avro":          {false, newAvroDecoder, newAvroEncoder},
}

// A Format is one of them with its options. It is safe for concurrent use.
type Format struct {
	Name string
	codec
	csv      []option.Option
	spelling record.Spelling
	registry *avro.Registry
}

// Apply is option.Apply for a connector's own setters and those of a format, which is JSON unless they name another.
func Apply(options []option.Option, own map[string]option.Setter) (*Format, error) {
	f := &Format{Name: "json"}
	setters := map[string]option.Setter{
		"format":       option.OneOf(&f.Name, slices.Sorted(maps.Keys(codecs))...),
		"delimiter":    f.addCSVOption,
		"null":         f.addCSVOption,
		"registry_url": f.setRegistry,
	}
	maps.Copy(setters, f.spelling.Setters())
	maps.Copy(setters, own)
	if err := option.Apply(options, setters); err != nil {
		return nil, err
	}
	switch f.codec = codecs[f.Name]; {
	case f.csv != nil && f.Name != "csv":
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "option %q requires format = 'csv'", f.csv[0].Name).At(f.csv[0].Pos)
	case f.registry != nil && f.Name != "avro":
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, `option "registry_url" requires format = 'avro'`)
	case f.registry == nil && f.Name == "avro":
		return nil, option.Missing("registry_url").WithHint("Name the schema registry, such as registry_url = 'http://localhost:8081'.")
	}
	_, err := f.dialect()
	return f, err
}

func (f *Format) spellingIn(l Layout) record.Spelling {
	spelling := f.spelling
	spelling.Zone = l.Zone
	return spelling
}

// Changes reports whether a message can say that a row is retracted. Its encoder then heeds weights.
func (f *Format) Changes() bool { return f.changes }

// NewDecoder returns one whose rows have the needed columns, which are distinct positions in the layout.
func (f *Format) NewDecoder(l Layout, needed []int) Decoder {
	values := f.newDecoder(f, l, needed)
	if !l.Keyed || f.changes {
		return values
	}
	return newUpserts(f, l, needed, values)
}

// NewEncoder returns one for values. A format that has schemas registers the layout's under the subject.
func (f *Format) NewEncoder(ctx context.Context, l Layout, subject string) (Encoder, error) {
	return f.newEncoder(ctx, f, l, subject)
}

// NewKeyEncoder is NewEncoder for keys.
func (f *Format) NewKeyEncoder(ctx context.Context, l Layout, subject string) (Encoder, error) {
	if f.changes {
		return newJSONEncoder(ctx, f, l, subject)
	}
	return f.NewEncoder(ctx, l, subject)
}
