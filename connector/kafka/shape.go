package kafka

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/message"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// The options that name a column which is not in a record's value.
const (
	keyColumn       = "key_column"
	partitionColumn = "partition_column"
	offsetColumn    = "offset_column"
	timestampColumn = "timestamp_column"
)

// A shape says which of a source's columns come from where.
type shape struct {
	spec.Spec
	outside map[int]string // by position, the option that names it
}

func (s *shape) setters() map[string]option.Setter {
	s.outside = map[int]string{}
	return map[string]option.Setter{
		keyColumn:       s.setter(),
		partitionColumn: s.setter(vector.Int4, vector.Int8),
		offsetColumn:    s.setter(vector.Int8),
		timestampColumn: s.setter(vector.TimestampTZ, vector.Timestamp),
	}
}

// setter takes a column of one of some kinds or, with none, of any.
func (s *shape) setter(kinds ...vector.Kind) option.Setter {
	return func(o option.Option) *sqlerr.Error {
		var named []int
		if err := s.ColumnList(&named)(o); err != nil {
			return err
		}
		switch column := s.Columns[named[0]]; {
		case len(named) > 1 || s.outside[named[0]] != "":
			return o.Invalid().WithHint("Name one column, which no other option names.")
		case kinds != nil && !slices.Contains(kinds, column.Type.Kind):
			return sqlerr.New(pgerrcode.DatatypeMismatch, "the %s must be of type %s, not %s", o.Name, kinds[0].Type(), column.Type)
		}
		s.outside[named[0]] = o.Name
		return nil
	}
}

// layout returns that of the values, and each column's place in it.
func (s *shape) layout() (l message.Layout, places []int) {
	l = message.Layout{Zone: s.Zone, Keyed: s.Key != nil}
	for position, column := range s.Columns {
		if places = append(places, len(l.Columns)); s.outside[position] != "" {
			continue
		}
		if slices.Contains(s.Key, position) {
			l.Key = append(l.Key, len(l.Columns))
		}
		l.Columns = append(l.Columns, column)
	}
	return l, places
}

// A filler makes a column that is not in the values.
type filler struct {
	column string
	values *vector.Vector
	add    func(v *vector.Vector, r *reader, record int32) error
}

// newFiller returns nil for a column that is in the values.
func (s *shape) newFiller(position int) *filler {
	column := s.Columns[position]
	f := &filler{column: column.Name, values: vector.New(column.Type.Kind)}
	words := func(word func(*reader, int32) int64) {
		f.add = func(v *vector.Vector, r *reader, record int32) error {
			v.AppendWord(word(r, record))
			return nil
		}
	}
	switch s.outside[position] {
	case keyColumn:
		f.add = keyReader(column.Type, s.Zone)
	case partitionColumn:
		words(func(r *reader, _ int32) int64 { return int64(r.number) })
	case offsetColumn:
		words(func(r *reader, record int32) int64 { return r.records.offsets[record] })
	case timestampColumn:
		zone := s.Zone
		if column.Type.Kind == vector.TimestampTZ {
			zone = datetime.UTC
		}
		words(func(r *reader, record int32) int64 { return zone.ToLocal(r.records.times[record]) })
	default:
		return nil
	}
	return f
}

// keyReader takes a key as it is for bytea, and otherwise as the text of a value.
func keyReader(t vector.Type, zone *datetime.Zone) func(*vector.Vector, *reader, int32) error {
	parse := form.TextParser(t, zone)
	return func(v *vector.Vector, r *reader, record int32) error {
		switch key := r.records.messages[record].Key; {
		case key == nil:
			v.AppendNull()
		case t.Kind == vector.Bytea:
			v.AppendBytes(key)
		case form.ValidPrefix(key) < len(key):
			return sqlerr.From(form.CheckEncoding(key)).WithHint("Declare the key's column as bytea.")
		default:
			word, err := parse(v, key)
			v.AppendWord(word)
			return err
		}
		return nil
	}
}
