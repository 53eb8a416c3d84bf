package message

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/streamsql/streamsql/connector/avro"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// connectTypes rewrites the values that Kafka Connect's JSON gives as bare numbers or as base64, which only the
// schema that comes with a message explains.
type connectTypes struct {
	columns []vector.Column

	schema []byte                 // the last
	fields map[string]connectType // those of it that need rewriting, by quoted name
	row    []byte
}

type connectType struct {
	Type, Name, Field string
	Parameters        struct{ Scale string }
	Fields            []connectType
	Items             *connectType // of an array
}

var connectTimes = map[string]avro.TimeUnit{
	"io.debezium.time.Date":                   avro.Date,
	"io.debezium.time.Time":                   avro.TimeMillis,
	"io.debezium.time.MicroTime":              avro.TimeMicros,
	"io.debezium.time.Timestamp":              avro.LocalMillis,
	"io.debezium.time.MicroTimestamp":         avro.LocalMicros,
	"io.debezium.time.NanoTimestamp":          avro.LocalNanos,
	"org.apache.kafka.connect.data.Date":      avro.Date,
	"org.apache.kafka.connect.data.Time":      avro.TimeMillis,
	"org.apache.kafka.connect.data.Timestamp": avro.LocalMillis,
}

const (
	connectDecimal  = "org.apache.kafka.connect.data.Decimal"
	variableDecimal = "io.debezium.data.VariableScaleDecimal"
	connectJSON     = "io.debezium.data.Json"
	microDuration   = "io.debezium.time.MicroDuration"
	nanoTime        = "io.debezium.time.NanoTime"
)

// infinities are what Debezium gives for those of PostgreSQL's timestamps, in any unit.
var infinities = map[string]string{"9223372036825200000": `"infinity"`, "-9223372036832400000": `"-infinity"`}

func (t connectType) isTime() bool {
	return connectTimes[t.Name] != "" || t.Name == microDuration || t.Name == nanoTime
}

func (c *connectTypes) learn(schema []byte) error {
	var event connectType
	if err := json.Unmarshal(schema, &event); err != nil {
		return record.Malformed("the message's schema is not one of Kafka Connect")
	}
	c.schema, c.fields = append(c.schema[:0], schema...), map[string]connectType{}
	for _, part := range event.Fields {
		for i := 0; part.Field == "after" && i < len(part.Fields); i++ {
			if field := part.Fields[i]; c.needsRewriting(field) {
				c.fields[string(jsonb.AppendQuoted(nil, []byte(field.Field)))] = field
			}
		}
	}
	return nil
}

// columnOf returns the position of the first column that a field may fill, or -1.
func columnOf(columns []vector.Column, field []byte) int {
	return slices.IndexFunc(columns, func(c vector.Column) bool { return bytes.EqualFold([]byte(c.Name), field) })
}

// needsRewriting is false for a time whose column is an integer, which takes the number as it is.
func (c *connectTypes) needsRewriting(field connectType) bool {
	i := columnOf(c.columns, []byte(field.Field))
	if i < 0 {
		return false
	}
	kind := c.columns[i].Type.Kind
	if field.Items != nil && kind.IsArray() {
		field, kind = *field.Items, kind.Element()
	}
	if field.isTime() {
		return !kind.IsInteger()
	}
	return field.Type == "bytes" || field.Name == variableDecimal || field.Name == connectJSON
}

// plain returns a row with its values as JSON usually has them. It lasts until the next call.
func (c *connectTypes) plain(schema, row jsonb.Text) (_ jsonb.Text, err error) {
	if len(schema) == 0 || !bytes.HasPrefix(row, []byte("{")) {
		return row, nil
	}
	if !bytes.Equal(schema, c.schema) {
		if err := c.learn(schema); err != nil {
			return nil, err
		}
	}
	c.row = append(c.row[:0], '{')
	for name, value := range row.Members() {
		if len(c.row) > 1 {
			c.row = append(c.row, ',')
		}
		c.row = append(append(c.row, name...), ':')
		if field, special := c.fields[string(name)]; !special {
			c.row = append(c.row, value...)
		} else if c.row, err = field.appendPlain(c.row, value); err != nil {
			return nil, record.Malformed("field %s does not fit its schema", name)
		}
	}
	c.row = append(c.row, '}')
	return c.row, nil
}

func (t connectType) appendPlain(dst []byte, value jsonb.Text) ([]byte, error) {
	scale := t.Parameters.Scale
	switch {
	case string(value) == "null":
		return append(dst, value...), nil
	case t.Items != nil:
		return t.Items.appendEach(dst, value)
	case t.isTime():
		return t.appendTime(dst, value)
	case t.Name == connectJSON:
		document := value.AppendUnquoted(nil)
		return append(dst, document...), jsonb.Validate(document)
	case t.Name == variableDecimal:
		scale, value = string(value.Field([]byte("scale"))), value.Field([]byte("value"))
	case t.Name == connectDecimal && value[0] != '"': // the converter's decimal.format is NUMERIC
		return append(dst, value...), nil
	}
	raw, err := base64.StdEncoding.AppendDecode(nil, bytes.Trim(value, `"`))
	if err != nil || scale == "" {
		return avro.AppendBytea(dst, raw), err
	}
	digits, err := strconv.Atoi(scale)
	return avro.AppendDecimal(dst, raw, digits), err
}

func (t connectType) appendEach(dst []byte, array jsonb.Text) (_ []byte, err error) {
	if array.Type() != jsonb.Array {
		return nil, errors.ErrUnsupported
	}
	dst = append(dst, '[')
	first := len(dst)
	for _, item := range array.Members() {
		if len(dst) > first {
			dst = append(dst, ',')
		}
		if dst, err = t.appendPlain(dst, item); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (t connectType) appendTime(dst []byte, value jsonb.Text) ([]byte, error) {
	if infinity, is := infinities[string(value)]; is {
		return append(dst, infinity...), nil
	}
	switch n, err := strconv.ParseInt(string(value), 10, 64); {
	case err != nil:
		return nil, err
	case t.Name == microDuration:
		return fmt.Appendf(dst, `"%d microseconds"`, n), nil
	case t.Name == nanoTime:
		return avro.TimeMicros.AppendJSON(dst, n/1000)
	default:
		return connectTimes[t.Name].AppendJSON(dst, n)
	}
}
