package mysql

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
)

// renamed are the functions and aggregates that PostgreSQL has under another name.
var renamed = map[string]string{
	"ifnull": "coalesce", "lcase": "lower", "ucase": "upper", "length": "octet_length", "instr": "strpos", "rand": "random",
	"uuid": "gen_random_uuid", "curdate": "current_date", "curtime": "localtime", "current_time": "localtime", "sysdate": "clock_timestamp",
	"json_object": "jsonb_build_object", "json_array": "jsonb_build_array", "json_arrayagg": "jsonb_agg", "json_objectagg": "jsonb_object_agg",
	"std": "stddev_pop", "stddev": "stddev_pop", "variance": "var_pop", "group_concat": "string_agg",
}

// repeating is the depth charged to a call whose lowering repeats an argument, since nesting those multiplies the work.
const repeating = lexer.MaxDepth / 6

// A signature is a function's name and its number of arguments.
type signature struct {
	name string
	args int
}

func (l *lowerer) call(at ast.At, n *tidb.FuncCallExpr) ast.Expr {
	name := fold(n.FnName)
	if name == anyFunction && n.Schema.O == "" {
		name = l.token(at).Name()
	}
	if name == "substring" || name == "substr" || name == "mid" || name == "timestampdiff" {
		defer l.descend(repeating, at)()
	}
	args := each(n.Args, l.expr)
	if n.Schema.O != "" {
		return &ast.Call{At: at, Schema: strings.TrimPrefix(fold(n.Schema), "pg_catalog"), Name: name, Args: args}
	}
	for _, translate := range []func(signature, []ast.Expr) ast.Expr{generalFunction, textFunction, timeFunction, timeField, jsonFunction} {
		if e := translate(signature{name, len(args)}, args); e != nil {
			return e
		}
	}
	return &ast.Call{At: at, Name: cmp.Or(renamed[name], name), Args: args}
}

// generalFunction, like the others of its kind, returns nil for a function that is not its to translate.
func generalFunction(f signature, a []ast.Expr) ast.Expr {
	switch f {
	case signature{"if", 3}:
		return choose(a[0], a[1], a[2])
	case signature{"isnull", 1}:
		return isNull(a[0])
	case signature{"log", 1}:
		return call("ln", a[0])
	case signature{"log2", 1}:
		return operate("/", call("ln", cast(a[0], "float8")), call("ln", cast(number(2), "float8")))
	case signature{"round", 2}:
		return call("round", cast(a[0], "numeric"), a[1])
	case signature{"truncate", 2}:
		return call("trunc", cast(a[0], "numeric"), a[1])
	case signature{"format", 2}, signature{"format", 3}:
		panic(unsupported(start(a[0]), "MySQL's FORMAT").WithHint("Use to_char."))
	}
	return nil
}

func textFunction(f signature, a []ast.Expr) ast.Expr {
	if f.name == "concat" && f.args > 0 {
		return concat(a)
	}
	switch f {
	case signature{"substring", 2}, signature{"substring", 3}, signature{"substr", 2}, signature{"substr", 3}, signature{"mid", 3}:
		return substring(cast(a[0], "text"), cast(a[1], "int4"), a[2:])
	case signature{"substring_index", 3}:
		return substringIndex(a[0], text(start(a[1]), constantText(a[1], "a delimiter")), constantText(a[2], "a count"))
	case signature{"locate", 2}, signature{"position", 2}:
		return call("strpos", a[1], a[0])
	case signature{"space", 1}:
		return call("repeat", text(start(a[0]), " "), a[0])
	case signature{"convert", 2}: // USING a character set
		return cast(a[0], "text")
	case signature{"trim", 1}:
		return call("btrim", a[0])
	case signature{"trim", 2}:
		return trim(a[0], a[1], "BOTH")
	case signature{"trim", 3}:
		return trim(a[0], a[1], constantText(a[2], "a side"))
	}
	return nil
}

// concat is NULL if any argument is. Its tree is balanced, so that a long list is not deep.
func concat(args []ast.Expr) ast.Expr {
	if len(args) == 1 {
		return cast(args[0], "text")
	}
	return operate("||", concat(args[:len(args)/2]), concat(args[len(args)/2:]))
}

// substring counts a negative position from the end. Position 0, one before the start, and a negative length give nothing.
func substring(s, position ast.Expr, length []ast.Expr) ast.Expr {
	past := operate("+", call("length", s), number(1))
	fromEnd := operate("+", past, position)
	first := choose(operate(">", position, number(0)), position, choose(operate("<=", fromEnd, number(0)), past, fromEnd))
	if len(length) == 0 {
		return call("substring", s, first)
	}
	return call("substring", s, first, choose(operate("<", length[0], number(0)), number(0), cast(length[0], "int4")))
}

func substringIndex(s, delimiter ast.Expr, count string) ast.Expr {
	n, err := strconv.Atoi(count)
	if err != nil {
		panic(unsupported(start(s), "a count that is not an integer"))
	}
	parts := call("string_to_array", s, delimiter)
	first := func(array ast.Expr, n int) ast.Expr {
		return &ast.Subscript{At: start(s), Arg: array, High: number(n), Slice: true}
	}
	if n < 0 {
		return call("array_to_string", call("array_reverse", first(call("array_reverse", parts), -n)), delimiter)
	}
	return call("array_to_string", first(parts, n), delimiter)
}

// trim removes repeats of a string, where PostgreSQL's removes any of its characters. For one character they agree.
func trim(s, removed ast.Expr, side string) ast.Expr {
	if utf8.RuneCountInString(constantText(removed, "TRIM of a string")) != 1 {
		panic(unsupported(start(s), "TRIM of a string of several characters"))
	}
	return call(map[string]string{"BOTH": "btrim", "LEADING": "ltrim", "TRAILING": "rtrim"}[side], s, removed)
}

func jsonFunction(f signature, a []ast.Expr) ast.Expr {
	switch f {
	case signature{"json_extract", 2}:
		return operate("#>", cast(a[0], "jsonb"), jsonPath(a[1]))
	case signature{"json_unquote", 1}:
		return operate("#>>", cast(a[0], "jsonb"), text(start(a[0]), "{}"))
	}
	return nil
}

// jsonPath turns a path of plain steps, such as $.a[0], into an array of them.
func jsonPath(e ast.Expr) ast.Expr {
	path, rooted := strings.CutPrefix(constantText(e, "a JSON path"), "$")
	if !rooted || strings.ContainsAny(path, `*"\ `) || strings.Contains(path, "[last") {
		panic(unsupported(start(e), "a JSON path with more than names and indexes"))
	}
	steps := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
	array := &ast.Array{At: start(e), Elements: each(steps, func(step string) ast.Expr { return text(start(e), step) })}
	return &ast.Cast{At: start(e), Arg: array, Type: ast.TypeName{Name: "text", Array: true}}
}

func (l *lowerer) aggregateCall(at ast.At, n *tidb.AggregateFuncExpr) ast.Expr {
	name := strings.ToLower(n.F)
	c := l.aggregate(at, name, n.Args, n.Distinct)
	if c.OrderBy = l.orderBy(n.Order); name != tidb.AggFuncGroupConcat || !n.Distinct || len(n.Args) != 2 {
		return c
	}
	// With DISTINCT the order must be on the argument itself, so that cannot be cast to text first.
	defer l.descend(repeating, at)()
	value, separator := l.expr(n.Args[0]), c.Args[1]
	c.Name, c.Args, c.Filter = "array_agg", []ast.Expr{value}, negateIf(true, isNull(value))
	return call("array_to_string", c, separator)
}

// aggregate lowers the call of an aggregate or a window function.
func (l *lowerer) aggregate(at ast.At, name string, args []tidb.ExprNode, distinct bool) *ast.Call {
	if name == tidb.AggFuncGroupConcat {
		defer l.descend(repeating, at)()
	}
	c := &ast.Call{At: at, Name: cmp.Or(renamed[name], name), Args: each(args, l.expr), Distinct: distinct}
	switch last := len(args) - 1; {
	case name == tidb.AggFuncGroupConcat:
		c.Args = []ast.Expr{concat(c.Args[:last]), c.Args[last]}
	case name == tidb.AggFuncCount && last == 0 && args[0].OriginTextPosition() == 0: // TiDB puts a 1 for the star
		c.Args, c.Star = nil, true
	}
	return c
}
