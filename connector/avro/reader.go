// Package avro reads and writes Avro records and container files, and talks to a schema registry.
//
// A record is read by rewriting it as a JSON object, so its fields meet the columns by the rules of every other format.
package avro

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/google/uuid"
	"github.com/hamba/avro/v2"

	"github.com/streamsql/streamsql/connector/jsonl"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// maxDepth bounds the nesting of a recursive type's values.
const maxDepth = 200

// jsonType is the logical type of a string that holds JSON. Readers that do not know it take the string.
const jsonType = "json"

var errMalformed = record.Malformed("the Avro record does not fit its schema")

// A Reader reads the values of one schema. One goroutine uses it.
type Reader struct {
	root    func()
	records map[string]*func() // by full name, so that a type may refer to itself

	in, out []byte
	start   int // of the value in out
	depth   int
}

// NewReader returns one for a schema.
func NewReader(schema avro.Schema) *Reader {
	r := &Reader{records: map[string]*func(){}}
	r.root = r.compile(schema)
	return r
}

// AppendJSON adds the value that data starts with, on one line, and returns the data after it.
func (r *Reader) AppendJSON(dst, data []byte) (_, rest []byte, err error) {
	defer sqlerr.Recover(&err)
	r.in, r.out, r.start, r.depth = data, dst, len(dst), 0
	r.root()
	return r.out, r.in, nil
}

func (r *Reader) long() int64 {
	n, size := binary.Varint(r.in)
	if size <= 0 {
		panic(errMalformed)
	}
	r.in = r.in[size:]
	return n
}

func (r *Reader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.in)) {
		panic(errMalformed)
	}
	taken, r.in = r.in[:n], r.in[n:]
	return taken
}

// index reads a choice among n.
func (r *Reader) index(n int) int64 {
	i := r.long()
	if i < 0 || i >= int64(n) {
		panic(errMalformed)
	}
	return i
}

func (r *Reader) boolean() {
	b := r.take(1)[0]
	if b > 1 {
		panic(errMalformed)
	}
	r.out = strconv.AppendBool(r.out, b == 1)
}

func (r *Reader) text() { r.out = jsonb.AppendQuoted(r.out, r.take(r.long())) }

// document reads a string that holds JSON.
func (r *Reader) document() {
	text, start := r.take(r.long()), len(r.out)
	if err := jsonb.Validate(text); err != nil {
		panic(sqlerr.From(err))
	}
	r.out = append(r.out, text...)
	jsonl.JoinLines(r.out[start:])
}

func (r *Reader) float(f float64, bits int) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		r.out = append(strconv.AppendFloat(append(r.out, '"'), f, 'g', -1, bits), '"')
	} else {
		r.out = strconv.AppendFloat(r.out, f, 'g', -1, bits)
	}
}

// compile returns what rewrites one value of a schema.
func (r *Reader) compile(schema avro.Schema) func() {
	switch s := schema.(type) {
	case *avro.RefSchema:
		return r.compile(s.Schema())
	case *avro.RecordSchema:
		return r.compileRecord(s)
	case *avro.UnionSchema:
		var branches []func()
		for _, branch := range s.Types() {
			branches = append(branches, r.compile(branch))
		}
		return func() { branches[r.index(len(branches))]() }
	case *avro.ArraySchema:
		item := r.compile(s.Items())
		return func() { r.blocks('[', item, ']') }
	case *avro.MapSchema:
		value := r.compile(s.Values())
		entry := func() { r.text(); r.out = append(r.out, ':'); value() }
		return func() { r.blocks('{', entry, '}') }
	case *avro.EnumSchema:
		return func() { r.out = jsonb.AppendQuoted(r.out, []byte(s.Symbols()[r.index(len(s.Symbols()))])) }
	case *avro.FixedSchema:
		if isUUID(s) {
			return func() { r.out = strconv.AppendQuote(r.out, uuid.UUID(r.take(16)).String()) }
		}
		return r.compileBytes(s.Logical(), func() int64 { return int64(s.Size()) })
	case *avro.PrimitiveSchema:
		return r.compilePrimitive(s)
	}
	return func() { r.out = append(r.out, "null"...) }
}

func (r *Reader) compilePrimitive(s *avro.PrimitiveSchema) func() {
	switch s.Type() {
	case avro.Boolean:
		return r.boolean
	case avro.Int, avro.Long:
		return r.compileInteger(s)
	case avro.Float:
		return func() { r.float(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4)))), 32) }
	case avro.Double:
		return func() { r.float(math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))), 64) }
	case avro.Bytes:
		return r.compileBytes(s.Logical(), r.long)
	case avro.String:
		if logicalName(s) == jsonType || s.Prop("connect.name") == "io.debezium.data.Json" {
			return r.document
		}
		return r.text
	}
	return func() { r.out = append(r.out, "null"...) }
}

func isUUID(s *avro.FixedSchema) bool { return s.Size() == 16 && s.Prop("logicalType") == "uuid" }

// logicalName is empty for a logical type that is unknown or invalid, which a reader must ignore.
func logicalName(s *avro.PrimitiveSchema) string {
	if s.Logical() != nil {
		return string(s.Logical().Type())
	}
	name, _ := s.Prop("logicalType").(string) // the library keeps one that it does not know as a property
	if unit := TimeUnit(name); s.Type() == avro.Long && (unit == Nanos || unit == LocalNanos) || s.Type() == avro.String && name == jsonType {
		return name
	}
	return ""
}

func (r *Reader) compileInteger(s *avro.PrimitiveSchema) func() {
	unit := TimeUnit(logicalName(s))
	if !unit.isKnown() {
		return func() { r.out = strconv.AppendInt(r.out, r.long(), 10) }
	}
	return func() {
		var err error
		if r.out, err = unit.AppendJSON(r.out, r.long()); err != nil {
			panic(err)
		}
	}
}

func (r *Reader) compileBytes(logical avro.LogicalSchema, size func() int64) func() {
	if decimal, ok := logical.(*avro.DecimalLogicalSchema); ok {
		return func() { r.out = AppendDecimal(r.out, r.take(size()), decimal.Scale()) }
	}
	return func() { r.out = AppendBytea(r.out, r.take(size())) }
}

func (r *Reader) compileRecord(s *avro.RecordSchema) func() {
	if known := r.records[s.FullName()]; known != nil {
		return func() { (*known)() }
	}
	var keys [][]byte
	var values []func()
	read := func() {
		if r.depth++; r.depth > maxDepth {
			panic(record.Malformed("the Avro record is nested more than %d deep", maxDepth))
		}
		r.out = append(r.out, '{')
		for i, value := range values {
			r.out = append(r.out, keys[i]...)
			value()
		}
		r.out, r.depth = append(r.out, '}'), r.depth-1
		r.checkSize()
	}
	r.records[s.FullName()] = &read
	for i, field := range s.Fields() {
		key := append(jsonb.AppendQuoted([]byte(",")[:min(i, 1)], []byte(field.Name())), ':')
		keys, values = append(keys, key), append(values, r.compile(field.Type()))
	}
	return read
}

// blocks reads the items of an array or map.
func (r *Reader) blocks(opening byte, item func(), closing byte) {
	r.out = append(r.out, opening)
	for count, first := r.long(), true; count != 0; count = r.long() {
		if count < 0 { // the block's size in bytes follows
			count, _ = -count, r.long()
		}
		for ; count > 0; count, first = count-1, false {
			if !first {
				r.out = append(r.out, ',')
			}
			item()
			r.checkSize()
		}
	}
	r.out = append(r.out, closing)
}

// checkSize is needed because a value may take no input at all.
func (r *Reader) checkSize() {
	if len(r.out)-r.start > record.MaxSize {
		panic(record.Malformed("the Avro record comes to more than %d MB of text", record.MaxSize>>20))
	}
}
