package session

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A parameter is something that SHOW gives and, if it has accept, that SET changes.
type parameter struct {
	name, initial string
	// reported says that the client is told of each change.
	reported bool
	// accept returns a value as SHOW will give it.
	accept func(value string) (string, error)
}

const readOnlySetting = "transaction_read_only"

var parameters = []parameter{
	{"application_name", "", true, func(value string) (string, error) { return value, nil }},
	{"client_encoding", "UTF8", true, acceptEncoding},
	{"client_min_messages", "notice", false, oneOf("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error")},
	{"DateStyle", "ISO, MDY", true, acceptDateStyle},
	{"default_transaction_isolation", "read committed", false, acceptIsolation},
	{"default_transaction_read_only", "off", true, acceptBool},
	{"extra_float_digits", "1", false, oneOf("1", "2", "3")},
	{"in_hot_standby", "off", true, nil},
	{"integer_datetimes", "on", true, nil},
	{"IntervalStyle", "postgres", true, oneOf("postgres")},
	{"is_superuser", "on", true, nil},
	{"max_identifier_length", "63", false, nil},
	{"search_path", `"$user", public`, false, acceptSearchPath},
	{"server_encoding", "UTF8", true, nil},
	{"server_version", "18.0", true, nil},
	{"server_version_num", "180000", false, nil},
	{"session_authorization", "", true, nil},
	{parser.DialectSetting, string(lexer.Postgres), false, oneOf(string(lexer.Postgres), string(lexer.MySQL))},
	{conformingSetting, "on", true, oneOf("on")},
	{bind.StartFrom, "earliest", false, oneOf("earliest", "now")},
	{"statement_timeout", "0", false, acceptTimeout},
	{"TimeZone", "UTC", true, acceptZone},
	{isolationSetting, "read committed", false, acceptIsolation},
	{readOnlySetting, "off", false, acceptBool},
}

// findParameter ignores case. A name with a dot is the user's own, and takes any value.
func findParameter(name string) (parameter, error) {
	var names []string
	for _, p := range parameters {
		if names = append(names, p.name); strings.EqualFold(p.name, name) {
			return p, nil
		}
	}
	if strings.Contains(name, ".") {
		return parameter{name: strings.ToLower(name), accept: parameters[0].accept}, nil
	}
	return parameter{}, sqlerr.New(pgerrcode.UndefinedObject, "unrecognized configuration parameter %q", name).Suggest(name, names)
}

func errValue(value string, allowed ...string) error {
	return sqlerr.Unsupported("the value %q", value).WithHint("Available values: %s.", strings.Join(allowed, ", "))
}

func oneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if lower := strings.ToLower(value); slices.Contains(allowed, lower) {
			return lower, nil
		}
		return "", errValue(value, allowed...)
	}
}

func acceptBool(value string) (string, error) {
	switch strings.ToLower(value) {
	case "on", "true", "yes", "1":
		return "on", nil
	case "off", "false", "no", "0":
		return "off", nil
	}
	return "", sqlerr.New(pgerrcode.InvalidParameterValue, "%q is not a Boolean value", value)
}

// acceptEncoding takes SQL_ASCII too, which asks for no conversion.
func acceptEncoding(value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII":
		return "SQL_ASCII", nil
	}
	return "", errValue(value, "UTF8", "SQL_ASCII")
}

func acceptDateStyle(value string) (string, error) {
	for part := range strings.SplitSeq(strings.ToUpper(value), ",") {
		if part = strings.TrimSpace(part); part != "ISO" && part != "MDY" {
			return "", errValue(value, "'ISO, MDY'")
		}
	}
	return "ISO, MDY", nil
}

func acceptZone(value string) (string, error) {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return "", err
	}
	return zone.Name(), nil
}

func acceptTimeout(value string) (string, error) {
	_, err := parseTimeout(value)
	return value, err
}

// parseTimeout reads a number of milliseconds, or one with a unit.
func parseTimeout(value string) (time.Duration, error) {
	units := map[string]time.Duration{
		"": time.Millisecond, "us": time.Microsecond, "ms": time.Millisecond, "s": time.Second, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
	unit := strings.TrimLeft(value, "0123456789. ")
	amount, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value, unit)), 64)
	if length := amount * float64(units[unit]); err == nil && units[unit] != 0 && length < float64(1<<62) {
		return time.Duration(length), nil
	}
	return 0, sqlerr.New(pgerrcode.InvalidParameterValue, "invalid length of time: %q", value)
}
