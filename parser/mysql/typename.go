package mysql

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/charset"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/types"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// typeNames has, for each of MySQL's types, the narrowest that holds its values.
var typeNames = map[byte]string{
	mysql.TypeTiny: "int2", mysql.TypeShort: "int2", mysql.TypeYear: "int2", mysql.TypeInt24: "int4", mysql.TypeLong: "int4", mysql.TypeLonglong: "int8",
	mysql.TypeFloat: "float4", mysql.TypeDouble: "float8", mysql.TypeNewDecimal: "numeric",
	mysql.TypeDate: "date", mysql.TypeDuration: "time", mysql.TypeDatetime: "timestamp", mysql.TypeTimestamp: "timestamp",
	mysql.TypeString: "varchar", mysql.TypeVarchar: "varchar", mysql.TypeVarString: "varchar",
	mysql.TypeTinyBlob: "text", mysql.TypeBlob: "text", mysql.TypeMediumBlob: "text", mysql.TypeLongBlob: "text",
	mysql.TypeEnum: "text", mysql.TypeSet: "text", mysql.TypeJSON: "jsonb", mysql.TypeBit: "bytea",
}

func isUnsigned(t *types.FieldType) bool { return mysql.HasUnsignedFlag(t.GetFlag()) }

func typeName(at ast.At, t *types.FieldType) ast.TypeName {
	const unsignedDigits, defaultDigits = 20, 10
	name, known := typeNames[t.GetType()]
	lowered := ast.TypeName{At: at, Name: name}
	switch length, scale := t.GetFlen(), t.GetDecimal(); {
	case !known || t.IsArray():
		panic(unsupported(at, "the type %s", t))
	case isUnsigned(t) && t.GetType() == mysql.TypeShort:
		lowered.Name = "int4"
	case isUnsigned(t) && t.GetType() == mysql.TypeLong:
		lowered.Name = "int8"
	case isUnsigned(t) && name == "int8":
		lowered.Name, lowered.Modifiers = "numeric", []int{unsignedDigits}
	case name == "numeric" && length <= 0:
		lowered.Modifiers = []int{defaultDigits}
	case name == "numeric":
		lowered.Modifiers = []int{length, max(scale, 0)}
	case (name == "varchar" || name == "text") && t.GetCharset() == charset.CharsetBin:
		lowered.Name = "bytea"
	case name == "varchar" && length > 0:
		lowered.Modifiers = []int{length}
	case (name == "time" || name == "timestamp") && scale > 0:
		lowered.Modifiers = []int{scale}
	}
	return lowered
}

// postgresType reads the type of a column's declaration, if it is one that MySQL lacks, and counts its tokens.
func postgresType(declaration lexer.Span) (name string, tokens int) {
	switch t := declaration.At(1); {
	case t.IsAny("bool", "boolean"):
		return "bool", 1
	case t.IsAny("timestamptz", "interval", "uuid", "bytea", "jsonb"):
		return t.Name(), 1
	case declaration.Has(1, "timestamp", "with", "time", "zone"):
		return "timestamptz", 4
	}
	return "", 0
}

func (l *lowerer) cast(at ast.At, n *tidb.FuncCastExpr) ast.Expr {
	arg, to := l.expr(n.Expr), typeName(at, n.Tp)
	switch {
	case n.FunctionType == tidb.CastBinaryOperator: // it asks for comparison by bytes, as all are
		return arg
	case to.Name == "bytea":
		l.refuseIf(n.Tp.GetFlen() >= 0, "BINARY with a length in a cast")
		return call("convert_to", cast(arg, "text"), text(at, "UTF8"))
	}
	return &ast.Cast{At: at, Arg: arg, Type: to}
}
