package vector

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
)

// A Shape lists the fields of a record type. It is a string so that types stay comparable.
type Shape string

// RecordOf returns the type of records with these fields.
func RecordOf(fields []Column) Type {
	text, _ := json.Marshal(fields) // columns are plain data
	return Type{Kind: Record, Shape: Shape(text)}
}

// Fields returns those that RecordOf was given, or false if they are not known.
func (s Shape) Fields() (fields []Column, known bool) {
	err := json.Unmarshal([]byte(s), &fields)
	return fields, err == nil
}

// MarshalJSON writes the list as it is: quoting it would double the size at each level of nesting.
func (s Shape) MarshalJSON() ([]byte, error) { return []byte(s), nil }

// UnmarshalJSON is the inverse of MarshalJSON.
func (s *Shape) UnmarshalJSON(text []byte) error {
	*s = Shape(text)
	return nil
}

// A Field is one of a record's. A record describes itself, since operators and forms know only its kind:
//
//	for each field:  kind (1 byte) | length (4) | name | length (4) | the value, as an array of one element
type Field struct {
	Name  []byte
	Value Vector // of one row
}

// Fields are those of a record that have yet to be read.
type Fields []byte

// Fields returns a row's record without copying it. That of a NULL has no fields.
func (v *Vector) Fields(row int) Fields { return v.Bytes(row) }

// Next moves the first field to f, which then points into the record. It reports false if none is left.
func (r *Fields) Next(f *Field) bool {
	if len(*r) == 0 {
		return false
	}
	kind := Kind((*r)[0])
	name, rest := cutSized((*r)[1:])
	value, rest := cutSized(rest)
	f.Name, f.Value, *r = name, decodeElements(kind, value), rest
	return true
}

func cutSized(b []byte) (part, rest []byte) {
	end := 4 + binary.LittleEndian.Uint32(b)
	return b[4:end], b[end:]
}

// AppendField adds a field to a record's bytes. The value is an array of one element of the kind.
func AppendField(record []byte, kind Kind, name string, value []byte) []byte {
	record = append(binary.LittleEndian.AppendUint32(append(record, byte(kind)), uint32(len(name))), name...)
	return append(binary.LittleEndian.AppendUint32(record, uint32(len(value))), value...)
}

// compareRecords goes by the first fields that differ, with NULL above all others. Names do not count.
func compareRecords(a, b Fields) int {
	var x, y Field
	for len(a) > 0 && len(b) > 0 {
		a.Next(&x)
		b.Next(&y)
		if x.Value.Kind != y.Value.Kind {
			return cmp.Compare(x.Value.Kind, y.Value.Kind)
		}
		if order := compareArrays(x.Value, y.Value); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func hashRecord(fields Fields) uint64 {
	hash := uint64(hashSeed)
	for f := (Field{}); fields.Next(&f); {
		hash = mix(hash, f.Value.canonicalWord(0))
	}
	return hash
}
