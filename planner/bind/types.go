package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// missingTypes are PostgreSQL's that there is no kind for. They are refused as unsupported, not as unknown.
var missingTypes = []string{
	"box", "circle", "line", "lseg", "path", "point", "polygon",
	"daterange", "int4range", "int8range", "numrange", "tsrange", "tstzrange",
	"datemultirange", "int4multirange", "int8multirange", "nummultirange", "tsmultirange", "tstzmultirange",
	"bit", "varbit", "jsonpath", "macaddr", "macaddr8", "money", "timetz", "tsquery", "tsvector", "gtsvector", "xml",
	"cid", "tid", "xid8", "pg_lsn", "pg_snapshot", "txid_snapshot", "refcursor", "cstring",
	"regcollation", "regdictionary", "regoper", "regoperator",
}

func typeNamed(name ast.TypeName) vector.Type {
	if name.Schema != "" {
		name.Name = name.Schema + "." + name.Name // which no type is called
	}
	kind, ok := vector.KindNamed(name.Name)
	if !ok && slices.Contains(missingTypes, strings.TrimPrefix(name.Name, "_")) {
		panic(sqlerr.Unsupported("the type %s", name.Name).At(name.Pos))
	}
	if !ok || kind == vector.Unknown {
		err := errorAt(name.Pos, pgerrcode.UndefinedObject, "type %q does not exist", name.Name)
		if ours, known := foreignTypes[name.Name]; known {
			err = err.WithHint("Write %s.", ours)
		}
		panic(err)
	}
	t := kind.Type()
	if len(name.Modifiers) > 0 {
		t = modified(kind, name)
	}
	if name.Array && !kind.IsArray() {
		t.Kind = kind.Array()
	}
	return t
}

func modified(kind vector.Kind, name ast.TypeName) vector.Type {
	const mostDigits, mostCharacters, mostSecondDigits = 1000, 10 << 20, 6
	within := func(i int, what string, low, high int) int32 {
		if n := name.Modifiers[i]; n < low || n > high {
			panic(errorAt(name.Pos, pgerrcode.InvalidParameterValue, "%s %s %d must be between %d and %d", kind, what, n, low, high))
		}
		return int32(name.Modifiers[i])
	}
	t, count := vector.Type{Kind: kind, Modified: true}, 1
	switch kind {
	case vector.Numeric:
		if t.Precision, count = within(0, "precision", 1, mostDigits), 2; len(name.Modifiers) > 1 {
			t.Scale = within(1, "scale", -mostDigits, mostDigits)
		}
	case vector.Varchar, vector.Char:
		t.Precision = within(0, "length", 1, mostCharacters)
	case vector.Time, vector.Timestamp, vector.TimestampTZ, vector.Interval:
		t.Precision = min(within(0, "precision", 0, mostDigits), mostSecondDigits)
	default:
		panic(errorAt(name.Pos, pgerrcode.SyntaxError, "type modifier is not allowed for type %q", name.Name))
	}
	if len(name.Modifiers) > count {
		panic(errorAt(name.Pos, pgerrcode.InvalidParameterValue, "invalid type modifier"))
	}
	return t
}
