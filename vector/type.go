package vector

import "fmt"

// A Kind is a SQL type without its modifier. The numbers are stored on disk: add new ones last.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota // a quoted literal, NULL or parameter whose type the context has yet to give
	Bool
	Int2
	Int4
	Int8
	Float4
	Float8
	Numeric
	Text
	Varchar
	Date
	Timestamp
	TimestampTZ
	Interval
)

type layout uint8

const (
	inWord layout = iota // the word is the value
	inData               // the word is a span of Data
	inWordOrData
)

var kinds = [...]struct {
	name, sqlName string
	oid           uint32
	size          int16
	layout        layout
}{
	Unknown:     {"unknown", "unknown", 705, -2, inData},
	Bool:        {"bool", "boolean", 16, 1, inWord},
	Int2:        {"int2", "smallint", 21, 2, inWord},
	Int4:        {"int4", "integer", 23, 4, inWord},
	Int8:        {"int8", "bigint", 20, 8, inWord},
	Float4:      {"float4", "real", 700, 4, inWord},
	Float8:      {"float8", "double precision", 701, 8, inWord},
	Numeric:     {"numeric", "numeric", 1700, -1, inWordOrData},
	Text:        {"text", "text", 25, -1, inData},
	Varchar:     {"varchar", "character varying", 1043, -1, inData},
	Date:        {"date", "date", 1082, 4, inWord},
	Timestamp:   {"timestamp", "timestamp without time zone", 1114, 8, inWord},
	TimestampTZ: {"timestamptz", "timestamp with time zone", 1184, 8, inWord},
	Interval:    {"interval", "interval", 1186, 16, inData},
}

// KindNamed finds a kind by its name in pg_type, such as "int4".
func KindNamed(name string) (Kind, bool) {
	return findKind(func(k Kind) bool { return k.Name() == name })
}

// KindWithOID finds a kind by its OID in pg_type.
func KindWithOID(oid uint32) (Kind, bool) {
	return findKind(func(k Kind) bool { return k.OID() == oid })
}

func findKind(matches func(Kind) bool) (Kind, bool) {
	for k := range Kind(len(kinds)) {
		if matches(k) {
			return k, true
		}
	}
	return Unknown, false
}

// Name is the kind's name in pg_type.
func (k Kind) Name() string { return kinds[k].name }

// String is the kind's name in messages, such as "double precision".
func (k Kind) String() string { return kinds[k].sqlName }

// OID is the kind's OID in pg_type.
func (k Kind) OID() uint32 { return kinds[k].oid }

// Size is the kind's typlen.
func (k Kind) Size() int16 { return kinds[k].size }

// IsInteger reports whether k is Int2, Int4 or Int8.
func (k Kind) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsFloat reports whether k is Float4 or Float8.
func (k Kind) IsFloat() bool { return k == Float4 || k == Float8 }

// IsText reports whether k holds characters.
func (k Kind) IsText() bool { return k == Text || k == Varchar || k == Unknown }

// IsTimestamp reports whether k is Timestamp or TimestampTZ.
func (k Kind) IsTimestamp() bool { return k == Timestamp || k == TimestampTZ }

// UsesData reports whether words of this kind may point into a vector's Data.
func (k Kind) UsesData() bool { return kinds[k].layout != inWord }

// Type returns the kind with no modifier.
func (k Kind) Type() Type { return Type{Kind: k} }

// A Type is a kind and its modifier, as in varchar(20), numeric(10,2) or timestamp(3).
type Type struct {
	Kind      Kind
	Modified  bool  `json:",omitempty"`
	Precision int32 `json:",omitempty"` // characters, digits, or digits of a second
	Scale     int32 `json:",omitempty"`
}

func (t Type) String() string {
	switch {
	case !t.Modified:
		return t.Kind.String()
	case t.Kind == Numeric:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case t.Kind.IsTimestamp():
		return fmt.Sprintf("timestamp(%d)%s", t.Precision, t.Kind.String()[len("timestamp"):])
	}
	return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
}

// Typmod is the modifier as PostgreSQL's protocol and catalog give it.
func (t Type) Typmod() int32 {
	const header, allIntervalFields = 4, 0x7fff
	switch {
	case !t.Modified:
		return -1
	case t.Kind == Numeric:
		return (t.Precision<<16 | t.Scale&0x7ff) + header
	case t.Kind == Varchar:
		return t.Precision + header
	case t.Kind == Interval:
		return allIntervalFields<<16 | t.Precision
	}
	return t.Precision
}

// A Column names one position of a row.
type Column struct {
	Name string
	Type Type
}

// Kinds returns the kind of each column.
func Kinds(columns []Column) []Kind {
	result := make([]Kind, len(columns))
	for i, c := range columns {
		result[i] = c.Type.Kind
	}
	return result
}
