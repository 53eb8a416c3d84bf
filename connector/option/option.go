// Package option reads the name = value lists that configure connectors and COPY.
package option

import (
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// An Option is one name = value. The name is in lower case.
type Option struct {
	Name, Value string
	Pos         sqlerr.Pos
}

// A Setter checks an option's value and keeps it.
type Setter func(Option) *sqlerr.Error

// Apply calls each option's setter. It refuses an option that has none, or is given twice.
func Apply(options []Option, setters map[string]Setter) error {
	for i, o := range options {
		set, ok := setters[o.Name]
		if !ok {
			err := sqlerr.New(pgerrcode.SyntaxError, "option %q not recognized", o.Name).At(o.Pos)
			if hint, known := foreign[o.Name]; known {
				return err.WithHint("%s", hint)
			}
			return withChoices(err, o.Name, slices.Sorted(maps.Keys(setters)))
		}
		if _, repeated := Find(options[:i], o.Name); repeated {
			return sqlerr.New(pgerrcode.SyntaxError, "conflicting or redundant options").At(o.Pos)
		}
		if err := set(o); err != nil {
			return err.At(o.Pos)
		}
	}
	return nil
}

// Find returns the first option of that name.
func Find(options []Option, name string) (Option, bool) {
	for _, o := range options {
		if o.Name == name {
			return o, true
		}
	}
	return Option{}, false
}

// Bool returns the value as a Boolean.
func (o Option) Bool() (bool, *sqlerr.Error) {
	word, err := form.TextParser(vector.Bool.Type(), nil)(nil, []byte(o.Value))
	if err != nil {
		return false, sqlerr.New(pgerrcode.SyntaxError, "%s requires a Boolean value", o.Name)
	}
	return word == 1, nil
}

// Choose refuses a value that is none of the choices.
func (o Option) Choose(choices []string) *sqlerr.Error {
	if slices.Contains(choices, o.Value) {
		return nil
	}
	return withChoices(sqlerr.New(pgerrcode.InvalidParameterValue, "%s %q not recognized", o.Name, o.Value).At(o.Pos), o.Value, choices)
}

// String returns a setter that keeps any value in dst.
func String(dst *string) Setter {
	return func(o Option) *sqlerr.Error {
		*dst = o.Value
		return nil
	}
}

// Flag returns a setter for a Boolean.
func Flag(dst *bool) Setter {
	return func(o Option) (err *sqlerr.Error) {
		*dst, err = o.Bool()
		return err
	}
}

// Byte returns a setter for a one-byte character.
func Byte(dst *byte) Setter {
	return func(o Option) *sqlerr.Error {
		if len(o.Value) != 1 {
			return sqlerr.New(pgerrcode.FeatureNotSupported, "%s must be a single one-byte character", o.Name)
		}
		*dst = o.Value[0]
		return nil
	}
}

// Unsupported is the setter of an option that is not built.
func Unsupported(o Option) *sqlerr.Error { return sqlerr.Unsupported("option %q", o.Name) }

// Missing is the error of an option that must be given.
func Missing(name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "option %q is required", name)
}

// Invalid refuses the option's value.
func (o Option) Invalid() *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, "invalid value for %s: %q", o.Name, o.Value)
}

// Count returns a setter for a whole number from 1 to most.
func Count(dst *int64, most int64) Setter {
	return func(o Option) *sqlerr.Error {
		n, err := strconv.ParseInt(o.Value, 10, 64)
		if *dst = n; err != nil || n < 1 || n > most {
			return o.Invalid().WithHint("Give a whole number from 1 to %d.", most)
		}
		return nil
	}
}

// OneOf returns a setter that keeps one of some values in dst.
func OneOf(dst *string, values ...string) Setter {
	return func(o Option) *sqlerr.Error {
		*dst = o.Value
		return o.Choose(values)
	}
}
