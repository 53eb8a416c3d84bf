package vector

import (
	"fmt"
	"iter"
	"strings"
)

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
	Time
	UUID
	Bytea
	Char // char(n): padded with spaces, which comparisons ignore
	JSON
	JSONB
	OID
	XID
	Name
	InternalChar // "char": one byte
	Int2Vector
	OIDVector
	NodeTree
	ACLItem
	OpaqueArray // anyarray as the type of a catalog's column
	Void
	Record
	RegProc
	RegProcedure
	RegOper
	RegOperator
	RegClass
	RegType
	RegConfig
	RegDictionary
	RegNamespace
	RegRole
	RegCollation
	Inet
	CIDR
)

// arrayFlag is added to a kind to give that of its arrays. Numbers from three times this up are no kind.
const arrayFlag Kind = 64

type layout uint8

const (
	inWord layout = iota // the word is the value
	inData               // the word is a span of Data
	inWordOrData
)

var kinds = [...]struct {
	name, sqlName string
	oid, arrayOID uint32
	size          int16
	layout        layout
}{
	Unknown:     {"unknown", "unknown", 705, 0, -2, inData},
	Bool:        {"bool", "boolean", 16, 1000, 1, inWord},
	Int2:        {"int2", "smallint", 21, 1005, 2, inWord},
	Int4:        {"int4", "integer", 23, 1007, 4, inWord},
	Int8:        {"int8", "bigint", 20, 1016, 8, inWord},
	Float4:      {"float4", "real", 700, 1021, 4, inWord},
	Float8:      {"float8", "double precision", 701, 1022, 8, inWord},
	Numeric:     {"numeric", "numeric", 1700, 1231, -1, inWordOrData},
	Text:        {"text", "text", 25, 1009, -1, inData},
	Varchar:     {"varchar", "character varying", 1043, 1015, -1, inData},
	Date:        {"date", "date", 1082, 1182, 4, inWord},
	Timestamp:   {"timestamp", "timestamp without time zone", 1114, 1115, 8, inWord},
	TimestampTZ: {"timestamptz", "timestamp with time zone", 1184, 1185, 8, inWord},
	Interval:    {"interval", "interval", 1186, 1187, 16, inData},
	Time:        {"time", "time without time zone", 1083, 1183, 8, inWord},
	UUID:        {"uuid", "uuid", 2950, 2951, 16, inData},
	Bytea:       {"bytea", "bytea", 17, 1001, -1, inData},
	Char:        {"bpchar", "character", 1042, 1014, -1, inData},
	JSON:        {"json", "json", 114, 199, -1, inData},
	JSONB:       {"jsonb", "jsonb", 3802, 3807, -1, inData},

	OID:          {"oid", "oid", 26, 1028, 4, inWord},
	XID:          {"xid", "xid", 28, 1011, 4, inWord},
	Name:         {"name", "name", 19, 1003, 64, inData},
	InternalChar: {"char", `"char"`, 18, 1002, 1, inData},
	Int2Vector:   {"int2vector", "int2vector", 22, 1006, -1, inData},
	OIDVector:    {"oidvector", "oidvector", 30, 1013, -1, inData},
	NodeTree:     {"pg_node_tree", "pg_node_tree", 194, 0, -1, inData},
	ACLItem:      {"aclitem", "aclitem", 1033, 1034, 16, inData},
	OpaqueArray:  {"anyarray", "anyarray", 2277, 0, -1, inData},
	Void:         {"void", "void", 2278, 0, 4, inData},
	Inet:         {"inet", "inet", 869, 1041, -1, inData},
	CIDR:         {"cidr", "cidr", 650, 651, -1, inData},
	Record:       {"record", "record", 2249, 2287, -1, inData},

	RegProc:       {"regproc", "regproc", 24, 1008, 4, inData},
	RegProcedure:  {"regprocedure", "regprocedure", 2202, 2207, 4, inData},
	RegOper:       {"regoper", "regoper", 2203, 2208, 4, inData},
	RegOperator:   {"regoperator", "regoperator", 2204, 2209, 4, inData},
	RegClass:      {"regclass", "regclass", 2205, 2210, 4, inData},
	RegType:       {"regtype", "regtype", 2206, 2211, 4, inData},
	RegConfig:     {"regconfig", "regconfig", 3734, 3735, 4, inData},
	RegDictionary: {"regdictionary", "regdictionary", 3769, 3770, 4, inData},
	RegNamespace:  {"regnamespace", "regnamespace", 4089, 4090, 4, inData},
	RegRole:       {"regrole", "regrole", 4096, 4097, 4, inData},
	RegCollation:  {"regcollation", "regcollation", 4191, 4192, 4, inData},
}

// AllKinds yields every kind, each followed by that of its arrays if it has any.
func AllKinds() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for k := range Kind(len(kinds)) {
			if !yield(k) || kinds[k].arrayOID != 0 && !yield(k.Array()) {
				return
			}
		}
	}
}

// KindNamed finds a kind by its name in pg_type, such as "int4", or "_int4" for its arrays.
func KindNamed(name string) (Kind, bool) {
	element, isArray := strings.CutPrefix(name, "_")
	return findKind(func(k Kind) bool { return k.IsArray() == isArray && k.Element().Name() == element })
}

// KindWithOID finds a kind by its OID in pg_type.
func KindWithOID(oid uint32) (Kind, bool) {
	return findKind(func(k Kind) bool { return k.OID() == oid })
}

func findKind(matches func(Kind) bool) (Kind, bool) {
	for k := range AllKinds() {
		if matches(k) {
			return k, true
		}
	}
	return Unknown, false
}

// Name is the kind's name in pg_type.
func (k Kind) Name() string {
	if k.IsArray() {
		return "_" + k.Element().Name()
	}
	return kinds[k].name
}

// String is the kind's name in messages, such as "double precision".
func (k Kind) String() string {
	if k.IsArray() {
		return k.Element().String() + "[]"
	}
	return kinds[k].sqlName
}

// OID is the kind's OID in pg_type.
func (k Kind) OID() uint32 {
	if k.IsArray() {
		return kinds[k.Element()].arrayOID
	}
	return kinds[k].oid
}

// Size is the kind's typlen.
func (k Kind) Size() int16 {
	if k.IsArray() {
		return -1
	}
	return kinds[k].size
}

func (k Kind) layout() layout {
	if k.IsArray() {
		return inData
	}
	return kinds[k].layout
}

// IsArray reports whether k is the kind of arrays. They have one dimension.
func (k Kind) IsArray() bool { return k >= arrayFlag && k < 3*arrayFlag }

// Array returns the kind of arrays of k. No SQL value is an array of arrays, but a set function's rows may be.
func (k Kind) Array() Kind {
	if k == Unknown {
		k = Text
	}
	return k + arrayFlag
}

// Element returns the kind of an array's elements, and any other kind as it is.
func (k Kind) Element() Kind {
	if k.IsArray() {
		return k - arrayFlag
	}
	return k
}

// AsArray returns the kind of arrays that an Int2Vector or OIDVector stands in for, and any other kind as it is.
func (k Kind) AsArray() Kind {
	switch k {
	case Int2Vector:
		return Int2.Array()
	case OIDVector:
		return OID.Array()
	}
	return k
}

// IsReference reports whether k is RegClass or one of its like: an OID that is read and written as a name.
func (k Kind) IsReference() bool { return k >= RegProc && k <= RegCollation }

// Comparable reports whether SQL may group and order by the kind. The engine itself can by any.
func (k Kind) Comparable() bool { return k.Element() != JSON }

// IsInteger reports whether k is Int2, Int4 or Int8.
func (k Kind) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsFloat reports whether k is Float4 or Float8.
func (k Kind) IsFloat() bool { return k == Float4 || k == Float8 }

// IsText reports whether k holds characters that all count, which those of a Char do not.
func (k Kind) IsText() bool { return k == Text || k == Varchar || k == Unknown || k == Name }

// IsTimestamp reports whether k is Timestamp or TimestampTZ.
func (k Kind) IsTimestamp() bool { return k == Timestamp || k == TimestampTZ }

// UsesData reports whether words of this kind may point into a vector's Data.
func (k Kind) UsesData() bool { return k.layout() != inWord }

// Type returns the kind with no modifier.
func (k Kind) Type() Type { return Type{Kind: k} }

// A Type is a kind and its modifier, as in varchar(20), numeric(10,2) or timestamp(3).
// The modifier of an array is that of its elements.
type Type struct {
	Kind      Kind
	Modified  bool  `json:",omitempty"`
	Precision int32 `json:",omitempty"` // characters, digits, or digits of a second
	Scale     int32 `json:",omitempty"`
	Shape     Shape `json:",omitempty"` // of a Record, if it is known
}

// Array returns the type of arrays of t.
func (t Type) Array() Type {
	t.Kind = t.Kind.Array()
	return t
}

// Element returns the type of an array's elements, and any other type as it is.
func (t Type) Element() Type {
	t.Kind = t.Kind.Element()
	return t
}

func (t Type) String() string {
	switch {
	case t.Kind.IsArray():
		return t.Element().String() + "[]"
	case !t.Modified:
		return t.Kind.String()
	case t.Kind == Numeric:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case t.Kind.IsTimestamp() || t.Kind == Time:
		name, zone, _ := strings.Cut(t.Kind.String(), " ")
		return fmt.Sprintf("%s(%d) %s", name, t.Precision, zone)
	}
	return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
}

// Typmod is the modifier as PostgreSQL's protocol and catalog give it.
func (t Type) Typmod() int32 {
	const header, allIntervalFields = 4, 0x7fff
	switch {
	case !t.Modified:
		return -1
	case t.Kind.IsArray():
		return t.Element().Typmod()
	case t.Kind == Numeric:
		return (t.Precision<<16 | t.Scale&0x7ff) + header
	case t.Kind == Varchar || t.Kind == Char:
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
	// Origin is set in a result's column that is a relation's own.
	Origin Origin `json:"-"`
}

// An Origin is a relation's OID, and the number of one of its columns.
type Origin struct {
	Relation uint32
	Number   uint16
}

// Kinds returns the kind of each column.
func Kinds(columns []Column) []Kind {
	result := make([]Kind, len(columns))
	for i, c := range columns {
		result[i] = c.Type.Kind
	}
	return result
}
