package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

type kinds = []vector.Kind

var (
	integers   = kinds{vector.Int2, vector.Int4, vector.Int8}
	floats     = kinds{vector.Float4, vector.Float8}
	timestamps = kinds{vector.Timestamp, vector.TimestampTZ}
	// ordered are the kinds with comparison operators. Varchar is compared as text.
	ordered = kinds{
		vector.Bool, vector.Int2, vector.Int4, vector.Int8, vector.Float4, vector.Float8, vector.Numeric,
		vector.Text, vector.Date, vector.Timestamp, vector.TimestampTZ, vector.Interval,
		vector.Time, vector.UUID, vector.Bytea, vector.Char, kernel.AnyArray, vector.JSONB,
		vector.OID, vector.XID, vector.Name, vector.InternalChar, vector.OIDVector, vector.ACLItem, vector.Record, vector.Inet,
	}
)

// A Category is a family of kinds that may meet in a CASE or UNION: pg_type's typcategory.
type Category byte

// The categories.
const (
	Arrays    Category = 'A'
	Booleans  Category = 'B'
	DateTimes Category = 'D'
	Networks  Category = 'I'
	Numbers   Category = 'N'
	Pseudo    Category = 'P'
	Strings   Category = 'S'
	Timespans Category = 'T'
	Others    Category = 'U'
	Untyped   Category = 'X'
	Internals Category = 'Z'
)

// CategoryOf returns a kind's category.
func CategoryOf(k vector.Kind) Category {
	switch k {
	case vector.Unknown:
		return Untyped
	case vector.Bool:
		return Booleans
	case vector.Int2, vector.Int4, vector.Int8, vector.Float4, vector.Float8, vector.Numeric, vector.OID:
		return Numbers
	case vector.Text, vector.Varchar, vector.Char, vector.Name:
		return Strings
	case vector.Date, vector.Time, vector.Timestamp, vector.TimestampTZ:
		return DateTimes
	case vector.Interval:
		return Timespans
	case vector.Inet, vector.CIDR:
		return Networks
	case vector.InternalChar, vector.NodeTree:
		return Internals
	case vector.OpaqueArray, vector.Void, vector.Record, vector.Record.Array():
		return Pseudo
	}
	switch {
	case k.AsArray().IsArray():
		return Arrays
	case k.IsReference():
		return Numbers
	case kernel.IsPolymorphic(k):
		return Pseudo
	}
	return Others
}

// IsPreferred reports whether k wins ties within its category.
func IsPreferred(k vector.Kind) bool {
	return k == vector.Bool || k == vector.Float8 || k == vector.Text || k == vector.TimestampTZ || k == vector.Interval || k == vector.OID || k == vector.Inet
}
