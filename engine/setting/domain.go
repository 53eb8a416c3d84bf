package setting

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// A Domain is the values that a parameter takes, in the terms of pg_settings.
type Domain struct {
	Type, Unit string
	Choices    []string
	accept     acceptor // nil if the parameter cannot be changed
}

// An acceptor returns a value as SHOW will give it.
type acceptor func(written) (string, error)

// written is what a user gave a parameter.
type written struct{ name, value string }

func (w written) errInvalid() *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "invalid value for parameter %q: %q", w.name, w.value)
}

// errUnbuilt refuses a value that PostgreSQL may take.
func (w written) errUnbuilt(available ...string) error {
	return sqlerr.Unsupported("%s = %q", w.name, w.value).WithHint("Available values: %s.", strings.Join(available, ", "))
}

var (
	text    = textBy(func(w written) (string, error) { return w.value, nil })
	boolean = Domain{Type: "bool", accept: acceptBool}
)

func fixed(typeName string) Domain { return Domain{Type: typeName} }

func textBy(accept acceptor) Domain { return Domain{Type: "string", accept: accept} }

func onlyText(value string) Domain { return textBy(only(value)) }

func only(available ...string) acceptor {
	return func(w written) (string, error) {
		if !slices.Contains(available, w.value) {
			return "", w.errUnbuilt(available...)
		}
		return w.value, nil
	}
}

func choice(choices ...string) Domain {
	return Domain{Type: "enum", Choices: choices, accept: func(w written) (string, error) {
		if lower := strings.ToLower(w.value); slices.Contains(choices, lower) {
			return lower, nil
		}
		return "", w.errInvalid().WithHint("Available values: %s.", strings.Join(choices, ", "))
	}}
}

// lacking names the choices that PostgreSQL has too.
func (d Domain) lacking(unbuilt ...string) Domain {
	accept := d.accept
	d.accept = func(w written) (string, error) {
		if slices.Contains(unbuilt, strings.ToLower(w.value)) {
			return "", w.errUnbuilt(d.Choices...)
		}
		return accept(w)
	}
	return d
}

func acceptBool(w written) (string, error) {
	word, err := form.TextParser(vector.Bool.Type(), nil)(nil, []byte(w.value))
	if err != nil {
		return "", sqlerr.New(pgerrcode.InvalidParameterValue, "parameter %q requires a Boolean value", w.name)
	}
	return [...]string{"off", "on"}[word], nil
}

func acceptOnlyOn(w written) (value string, err error) {
	if value, err = acceptBool(w); value == "off" {
		return "", w.errUnbuilt("on")
	}
	return value, err
}

// acceptEncoding takes SQL_ASCII too, which asks for no conversion.
func acceptEncoding(w written) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(w.value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII":
		return "SQL_ASCII", nil
	}
	return "", w.errUnbuilt("UTF8", "SQL_ASCII")
}

func acceptDateStyle(w written) (string, error) {
	for part := range strings.SplitSeq(strings.ToUpper(w.value), ",") {
		if !slices.Contains([]string{"ISO", "MDY", "US", "NONEUROPEAN", "DEFAULT"}, strings.TrimSpace(part)) {
			return "", w.errUnbuilt("'ISO, MDY'")
		}
	}
	return "ISO, MDY", nil
}

func acceptZone(w written) (string, error) {
	zone, err := datetime.LoadZone(w.value)
	if err != nil {
		return "", w.errInvalid().WithHint("%s", sqlerr.From(err).Hint)
	}
	return zone.Name(), nil
}

func acceptSearchPath(w written) (string, error) {
	if Names(w.value) == nil {
		return "", w.errInvalid().WithDetail("List syntax is invalid.")
	}
	return w.value, nil
}

// listItem is a name, which may be quoted, and the comma after it.
var listItem = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"]+))\s*(?:,|$)`)

// Names returns those in a value of search_path. They are nil only if it is malformed.
func Names(value string) []string {
	names := []string{}
	for rest := strings.TrimSpace(value); rest != ""; {
		item := listItem.FindStringSubmatch(rest)
		if item == nil {
			return nil
		}
		name := strings.ReplaceAll(item[1], `""`, `"`) + strings.ToLower(item[2])
		if rest = rest[len(item[0]):]; name != "" {
			names = append(names, name)
		}
	}
	return names
}
