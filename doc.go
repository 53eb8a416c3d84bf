// Package streamsql runs the streaming SQL engine inside a Go program.
//
// It is the only supported Go API of this module. The other packages are the engine's insides, and change without notice.
//
// [Open] a directory, or [OpenInMemory]. Then [DB.Exec] runs statements, [Append] adds rows, [Query] ranges over a
// result, which may be continuous, and [Subscribe] follows a relation from an epoch. [Function], [Aggregate],
// [Reducer], [Source], [ResumableSource] and [Sink] give the engine Go code. A [Flow] is a piece of query that can be
// composed, and attached to any relation. Every error is an [*Error].
//
// # Rows
//
// A row is a struct, or a single value if it has one column. An exported field goes with the column of its name,
// ignoring case and underscores. The tag `db:"name"` names the column exactly, and `db:"-"` leaves the field out.
// The fields of an embedded struct count as the outer one's. Every field needs a column and, except in [Append],
// every column needs a field.
//
//	Go                                 SQL
//	bool                               boolean
//	int8, uint8, int16                 smallint
//	uint16, int32                      integer
//	the other integers                 bigint
//	float32, float64                   real, double precision
//	string, json.RawMessage            text
//	has MarshalText and UnmarshalText  text
//	[]byte                             bytea
//	time.Time                          timestamptz, cut to microseconds, and read in UTC
//	time.Duration                      interval, likewise cut; a day is read as 24 hours, and months are refused
//	*T, []T                            T's type or its array, with nil for NULL
//
// A column of another type is converted as by an assignment in SQL, so a timestamp is a time in the session's
// TimeZone, which is UTC unless it is set. Text converts to and from any type, such as numeric, uuid and jsonb.
// Nothing is rounded to an integer, and a value that does not fit is an error.
//
// A row may also be read as []any or map[string]any. Its values are then nil, bool, int64, float64, time.Time,
// []byte or, for all other types, string.
//
// # Names
//
// A name that is given as an argument, such as a relation's or a column's, is one identifier, exactly as the catalog
// has it. It is never read as SQL: case matters, and a dot is a character like any other.
package streamsql
