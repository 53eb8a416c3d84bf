package avro

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A Writer turns rows into records, whose fields may all be null. One goroutine uses it.
type Writer struct {
	Schema string
	fields []fieldWriter
}

type fieldWriter func(dst []byte, v *vector.Vector, row int) []byte

var validName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// NewWriter returns a writer of rows that have the given columns.
func NewWriter(columns []vector.Column, zone *datetime.Zone) (*Writer, error) {
	w := new(Writer)
	var fields []string
	for _, column := range columns {
		if !validName.MatchString(column.Name) {
			return nil, sqlerr.New(pgerrcode.InvalidName, "%q cannot be the name of an Avro field", column.Name).
				WithHint("Use AS to give the column a name of ASCII letters, digits and underscores.")
		}
		schema, write := fieldOf(column.Type.Kind, zone)
		fields = append(fields, fmt.Sprintf(`{"name":%s,"type":["null",%s],"default":null}`, jsonb.AppendQuoted(nil, []byte(column.Name)), schema))
		w.fields = append(w.fields, write)
	}
	w.Schema = `{"type":"record","name":"Row","fields":[` + strings.Join(fields, ",") + "]}"
	return w, nil
}

// AppendRow adds one row of b.
func (w *Writer) AppendRow(dst []byte, b *vector.Batch, row int) []byte {
	for i, column := range b.Columns {
		if column.IsNull(row) {
			dst = binary.AppendVarint(dst, 0)
		} else {
			dst = w.fields[i](binary.AppendVarint(dst, 1), column, row)
		}
	}
	return dst
}

// fieldOf gives a kind that Avro has no type for its text form.
func fieldOf(kind vector.Kind, zone *datetime.Zone) (schema string, write fieldWriter) {
	logical := func(base string, unit TimeUnit) string {
		return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, unit)
	}
	switch kind {
	case vector.Bool:
		return `"boolean"`, func(dst []byte, v *vector.Vector, row int) []byte { return append(dst, byte(v.Words[row])) }
	case vector.Int2, vector.Int4:
		return `"int"`, appendInteger
	case vector.Int8:
		return `"long"`, appendInteger
	case vector.Float4:
		return `"float"`, func(dst []byte, v *vector.Vector, row int) []byte {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v.Floats()[row])))
		}
	case vector.Float8:
		return `"double"`, func(dst []byte, v *vector.Vector, row int) []byte {
			return binary.LittleEndian.AppendUint64(dst, uint64(v.Words[row]))
		}
	case vector.Bytea:
		return `"bytes"`, func(dst []byte, v *vector.Vector, row int) []byte { return appendSized(dst, v.Bytes(row)) }
	case vector.Date:
		return logical("int", Date), sinceUnix(unixDay, datetime.IsDateInfinite, math.MaxInt32)
	case vector.Time:
		return logical("long", TimeMicros), appendInteger
	case vector.Timestamp:
		return logical("long", LocalMicros), sinceUnix(datetime.UnixEpoch, datetime.IsInfinite, math.MaxInt64)
	case vector.TimestampTZ:
		return logical("long", Micros), sinceUnix(datetime.UnixEpoch, datetime.IsInfinite, math.MaxInt64)
	}
	if schema = `"string"`; kind == vector.JSON || kind == vector.JSONB {
		schema = logical("string", jsonType)
	}
	format, text := form.TextFormatter(kind, zone), []byte(nil)
	return schema, func(dst []byte, v *vector.Vector, row int) []byte {
		text = format(text[:0], v, row)
		return appendSized(dst, text)
	}
}

func appendInteger(dst []byte, v *vector.Vector, row int) []byte {
	return binary.AppendVarint(dst, v.Words[row])
}

func appendSized(dst, value []byte) []byte {
	return append(binary.AppendVarint(dst, int64(len(value))), value...)
}

// sinceUnix writes the infinities, and what is too late to count from 1970, as the extremes.
func sinceUnix(epoch int64, isInfinite func(int64) bool, greatest int64) fieldWriter {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		switch t := v.Words[row]; {
		case t > greatest+min(epoch, 0):
			return binary.AppendVarint(dst, greatest)
		case isInfinite(t):
			return binary.AppendVarint(dst, -greatest-1)
		default:
			return binary.AppendVarint(dst, t-epoch)
		}
	}
}
