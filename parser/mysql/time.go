package mysql

import (
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/streamsql/streamsql/parser/ast"
)

var units = []string{
	"microsecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year",
	"minute_second", "hour_second", "hour_minute", "day_second", "day_minute", "day_hour", "year_month",
}

// interval lowers INTERVAL amount unit.
func interval(amount ast.Expr, unit string) ast.Expr {
	at := start(amount)
	if first, last, compound := strings.Cut(unit, "_"); compound {
		return &ast.Cast{At: at, Arg: amount, Type: ast.TypeName{At: at, Name: "interval", FirstField: first, LastField: last}}
	}
	if unit == "quarter" {
		return operate("*", amount, cast(text(at, "3 months"), "interval"))
	}
	if literal, ok := amount.(*ast.Literal); ok && literal.Kind == ast.String {
		return cast(text(at, literal.Text+" "+unit), "interval")
	}
	return operate("*", amount, cast(text(at, "1 "+unit), "interval"))
}

// isInterval recognises what interval returns.
func isInterval(e ast.Expr) bool {
	if product, ok := e.(*ast.Call); ok && product.Name == "*" {
		e = product.Args[1]
	}
	c, ok := e.(*ast.Cast)
	return ok && c.Type.Name == "interval"
}

// moment reads a bare string as a timestamp, where PostgreSQL could not choose a type for it.
func moment(e ast.Expr) ast.Expr {
	if literal, ok := e.(*ast.Literal); ok && literal.Kind != ast.Number {
		return cast(e, "timestamp")
	}
	return e
}

func shift(operator string, from, by ast.Expr) ast.Expr {
	if !isInterval(by) {
		by = interval(by, "day")
	}
	return operate(operator, moment(from), by)
}

func extract(field string, e ast.Expr) ast.Expr {
	return call("extract", text(start(e), field), moment(e))
}

func timeFunction(f signature, a []ast.Expr) ast.Expr {
	switch f {
	case signature{tidb.DateLiteral, 1}, signature{"date", 1}:
		return cast(a[0], "date")
	case signature{tidb.TimeLiteral, 1}, signature{"time", 1}:
		return cast(a[0], "time")
	case signature{tidb.TimestampLiteral, 1}, signature{"timestamp", 1}:
		return cast(a[0], "timestamp")
	case signature{"now", 1}:
		return call("current_timestamp", a[0])
	case signature{"utc_timestamp", 0}:
		return call("timezone", text(ast.At{}, "UTC"), call("now"))
	case signature{"date_add", 2}, signature{"adddate", 2}:
		return shift("+", a[0], a[1])
	case signature{"date_sub", 2}, signature{"subdate", 2}:
		return shift("-", a[0], a[1])
	case signature{"timestampadd", 3}:
		return shift("+", a[2], interval(a[1], constantText(a[0], "a unit")))
	case signature{"datediff", 2}:
		return operate("-", cast(a[0], "date"), cast(a[1], "date"))
	case signature{"timestampdiff", 3}:
		return timestampDiff(constantText(a[0], "a unit"), cast(a[1], "timestamp"), cast(a[2], "timestamp"))
	case signature{"last_day", 1}:
		month := call("date_trunc", text(start(a[0]), "month"), cast(a[0], "timestamp"))
		return cast(operate("+", month, cast(text(start(a[0]), "1 month -1 day"), "interval")), "date")
	case signature{"unix_timestamp", 0}:
		return whole(extract("epoch", call("now")), "int8")
	case signature{"unix_timestamp", 1}:
		return whole(extract("epoch", cast(a[0], "timestamptz")), "int8")
	case signature{"from_unixtime", 1}:
		return cast(call("to_timestamp", a[0]), "timestamp")
	case signature{"from_unixtime", 2}:
		return call("to_char", call("to_timestamp", a[0]), timePattern(a[1]))
	case signature{"date_format", 2}:
		return call("to_char", moment(a[0]), timePattern(a[1]))
	case signature{"str_to_date", 2}:
		return cast(call("to_timestamp", a[0], timePattern(a[1])), "timestamp")
	}
	return nil
}

func whole(e ast.Expr, typeName string) ast.Expr { return cast(call("trunc", e), typeName) }

func timeField(f signature, a []ast.Expr) ast.Expr {
	if f == (signature{"extract", 2}) {
		unit := constantText(a[0], "a unit")
		if field := timeField(signature{unit, 1}, a[1:]); field != nil {
			return field
		}
		panic(unsupported(start(a[1]), "EXTRACT of %s", strings.ToUpper(unit)))
	}
	if f.args != 1 {
		return nil
	}
	switch f.name {
	case "year", "quarter", "month", "day", "hour", "minute", "second":
		return whole(extract(f.name, a[0]), "int4")
	case "microsecond":
		return operate("%", whole(extract("microseconds", a[0]), "int4"), number(1e6))
	case "dayofmonth":
		return whole(extract("day", a[0]), "int4")
	case "dayofyear":
		return whole(extract("doy", a[0]), "int4")
	case "weekofyear":
		return whole(extract("week", a[0]), "int4")
	case "dayofweek":
		return operate("+", whole(extract("dow", a[0]), "int4"), number(1))
	case "weekday":
		return operate("-", whole(extract("isodow", a[0]), "int4"), number(1))
	case "dayname":
		return call("to_char", moment(a[0]), text(start(a[0]), "FMDay"))
	case "monthname":
		return call("to_char", moment(a[0]), text(start(a[0]), "FMMonth"))
	}
	return nil
}

var (
	unitMonths = map[string]int{"month": 1, "quarter": 3, "year": 12}
	unitMicros = map[string]int{"microsecond": 1, "second": 1e6, "minute": 60e6, "hour": 3600e6, "day": 86400e6, "week": 7 * 86400e6}
)

// timestampDiff counts the whole units from one time to another.
func timestampDiff(unit string, from, to ast.Expr) ast.Expr {
	if months, ok := unitMonths[unit]; ok {
		age := call("age", to, from)
		total := operate("+", operate("*", extract("year", age), number(12)), extract("month", age))
		return cast(call("div", total, number(months)), "int8")
	}
	micros := operate("*", extract("epoch", operate("-", to, from)), number(1e6))
	return cast(call("div", micros, number(unitMicros[unit])), "int8")
}

// specifiers has to_char's pattern for each of DATE_FORMAT's.
var specifiers = map[rune]string{
	'Y': "YYYY", 'y': "YY", 'm': "MM", 'c': "FMMM", 'M': "FMMonth", 'b': "Mon", 'd': "DD", 'e': "FMDD", 'D': "FMDDth", 'j': "DDD",
	'W': "FMDay", 'a': "Dy", 'H': "HH24", 'k': "FMHH24", 'h': "HH12", 'I': "HH12", 'l': "FMHH12", 'i': "MI", 's': "SS", 'S': "SS",
	'f': "US", 'p': "AM", 'T': "HH24:MI:SS", 'r': "HH12:MI:SS AM", 'v': "IW", 'x': "IYYY", '%': "%",
}

func timePattern(format ast.Expr) ast.Expr {
	var pattern strings.Builder
	escaped, afterField := false, false
	for _, r := range constantText(format, "a date format") {
		field, known := specifiers[r]
		switch {
		case escaped && !known:
			panic(unsupported(start(format), "%%%c in a date format", r))
		case escaped && afterField: // kept apart, or two fields might spell a third
			pattern.WriteString(`""` + field)
		case escaped:
			pattern.WriteString(field)
		case r == '%':
			escaped = true
			continue
		case strings.ContainsRune(" -/:.,", r):
			pattern.WriteRune(r)
		default:
			pattern.WriteString(`"\` + string(r) + `"`)
		}
		escaped, afterField = false, escaped
	}
	return text(start(format), pattern.String())
}
