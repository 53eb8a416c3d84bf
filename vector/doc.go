// Package vector holds SQL values in columns.
//
// Every value is one 64-bit word. What the word means depends on the Kind:
//
//	Bool                    0 or 1
//	Int2, Int4, Int8        the number
//	Float4, Float8          the bits of a float64; a Float4 is one that float32 holds exactly
//	Date                    days since 2000-01-01
//	Timestamp, TimestampTZ  microseconds since 2000-01-01 00:00
//	Text, Varchar, Unknown  a span of Data:  offset (34 bits) | length (30 bits)
//	Char, Bytea, JSON       likewise; a Char keeps its padding
//	JSONB                   a span, in the form of package jsonb
//	Time                    microseconds since midnight
//	any array               a span, in the form of package array
//	OID, XID                the number, which is never negative
//	Name, NodeTree, ACLItem a span of text, as is an OpaqueArray
//	InternalChar, Void      a span of at most one byte, and of none
//	Int2Vector, OIDVector   a span, in the form of an array that starts at 0
//	RegClass and its like   a span: see Reference
//	Inet, CIDR              a span: see StoreAddress
//	Record                  a span: see Field
//	UUID, Interval          a span of 16 bytes
//	Numeric                 a numeric.Value's word; if wide: offset (34) | length (24) | 111111
//
// The word of a NULL is zero, so a kernel that cannot fail may run over NULLs without looking.
// Spans may overlap, repeat and leave gaps: many vectors can point into one buffer.
//
// Nothing here locks. A vector that nobody changes may be read from any number of goroutines.
package vector
