package avro

import (
	"github.com/hamba/avro/v2"

	"github.com/streamsql/streamsql/vector"
)

// Columns returns the records' fields, with the types that are nearest theirs.
func (c *Container) Columns() (columns []vector.Column) {
	for _, field := range c.schema.Fields() {
		columns = append(columns, vector.Column{Name: field.Name(), Type: kindOf(field.Type()).Type()})
	}
	return columns
}

var kinds = map[string]vector.Kind{
	"boolean": vector.Bool, "int": vector.Int4, "long": vector.Int8, "float": vector.Float4, "double": vector.Float8,
	"string": vector.Text, "enum": vector.Text, "null": vector.Text, "bytes": vector.Bytea, "fixed": vector.Bytea,
	"decimal": vector.Numeric, "uuid": vector.UUID, jsonType: vector.JSONB,
	string(Date): vector.Date, string(TimeMillis): vector.Time, string(TimeMicros): vector.Time,
	string(Millis): vector.TimestampTZ, string(Micros): vector.TimestampTZ, string(Nanos): vector.TimestampTZ,
	string(LocalMillis): vector.Timestamp, string(LocalMicros): vector.Timestamp, string(LocalNanos): vector.Timestamp,
}

func kindOf(schema avro.Schema) vector.Kind {
	switch s := schema.(type) {
	case *avro.RefSchema:
		return kindOf(s.Schema())
	case *avro.UnionSchema:
		if _, value := s.Indices(); s.Nullable() {
			return kindOf(s.Types()[value])
		}
	case *avro.ArraySchema:
		if item := kindOf(s.Items()); !item.IsArray() && item != vector.JSONB {
			return item.Array()
		}
	case *avro.FixedSchema:
		if _, isDecimal := s.Logical().(*avro.DecimalLogicalSchema); isDecimal {
			return vector.Numeric
		}
		if isUUID(s) {
			return vector.UUID
		}
	case *avro.PrimitiveSchema:
		if kind, known := kinds[logicalName(s)]; known {
			return kind
		}
	}
	if kind, known := kinds[string(schema.Type())]; known {
		return kind
	}
	return vector.JSONB
}
