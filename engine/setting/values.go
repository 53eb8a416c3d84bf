// Package setting holds a session's run-time parameters: what SET changes and SHOW gives.
//
// Changes belong to the transaction that makes them. A rollback undoes them, and a commit ends the local ones.
package setting

import (
	"iter"
	"maps"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// values are by a parameter's exact name. They are copied to be changed.
type values map[string]string

func (v values) with(name, value string) values {
	next := maps.Clone(v)
	next[name] = value
	return next
}

// A Mark is all values at one moment of a transaction.
type Mark struct {
	current values
	kept    values // what a commit will leave
}

// Values are those of one session.
type Values struct {
	now     Mark
	initial values
	before  values // what a rollback will leave; nil if the transaction has set nothing

	told     map[string]string
	untold   bool
	onChange func()
}

// New returns the defaults. onChange is called after each change.
func New(onChange func()) *Values {
	initial := values{}
	for _, p := range parameters {
		initial[p.Name] = p.Default
	}
	return &Values{now: Mark{initial, initial}, initial: initial, told: map[string]string{}, untold: true, onChange: onChange}
}

// Start takes the parameters of a start-up message. They become the values that RESET brings back.
func (v *Values) Start(startup map[string]string) error {
	v.Impose(User, startup["user"], false)
	for name, value := range givenAtStartup(startup) {
		if err := v.Set(name, value, false); err != nil {
			return err
		}
	}
	v.EndTransaction(true)
	v.initial = v.now.current
	return nil
}

// givenAtStartup includes the "-c name=value" switches in the message's options.
func givenAtStartup(startup map[string]string) map[string]string {
	const space = "\x00" // stands for an escaped one, and cannot be in the message
	given := map[string]string{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(startup["options"], `\ `, space)) {
		word = strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(word, space, " "), "-c"), "--")
		if name, value, _ := strings.Cut(word, "="); name != "" {
			given[strings.ReplaceAll(name, "-", "_")] = value
		}
	}
	for name, value := range startup {
		if name != "user" && name != "database" && name != "options" {
			given[name] = value
		}
	}
	return given
}

// Get returns a parameter's value, by its exact name.
func (v *Values) Get(name string) string { return v.now.current[name] }

// Initial returns the value that RESET gives a parameter, by its exact name.
func (v *Values) Initial(name string) string { return v.initial[name] }

// Lookup returns a parameter's value, by any spelling of its name.
func (v *Values) Lookup(name string) (string, error) {
	p, err := Find(name)
	if err != nil {
		return "", err
	}
	value, isSet := v.now.current[p.Name]
	if !isSet {
		return "", errUnknown(name)
	}
	return value, nil
}

// Set gives a parameter a value that a user wrote. A local one lasts until the transaction ends.
func (v *Values) Set(name, value string, local bool) error {
	p, err := Find(name)
	if err == nil {
		value, err = p.Check(value)
	}
	if err == nil {
		v.Impose(p.Name, value, local)
	}
	return err
}

// Impose is Set for a value of the server's own, which is not checked.
func (v *Values) Impose(name, value string, local bool) {
	if v.before == nil {
		v.before = v.now.current
	}
	if v.now.current = v.now.current.with(name, value); !local {
		v.now.kept = v.now.kept.with(name, value)
	}
	if name == Dialect {
		v.Impose(conformingStrings, conformingIn(value), local)
	}
	v.changed()
}

// ResetAll brings back the initial value of all that SET can change, but the modes of the transaction.
func (v *Values) ResetAll() {
	for name, value := range v.now.current {
		p, _ := Find(name)
		if initial := v.initial[name]; p.Settable() && !IsMode(name) && (value != initial || v.now.kept[name] != initial) {
			v.Impose(name, initial, false)
		}
	}
}

// Mark returns a moment to Rewind to, within the transaction.
func (v *Values) Mark() Mark { return v.now }

// Rewind undoes what has been set since a Mark.
func (v *Values) Rewind(to Mark) {
	if v.before != nil {
		v.now = to
		v.changed()
	}
}

// EndTransaction also gives the next one its default modes.
func (v *Values) EndTransaction(committed bool) {
	if v.before == nil {
		return
	}
	next := maps.Clone(v.before)
	if committed {
		maps.Copy(next, v.now.kept)
	}
	for name := range v.now.current {
		next[name] += "" // a parameter of the user's own stays known
	}
	for _, mode := range Modes {
		next[mode] = next[DefaultPrefix+mode]
	}
	v.now, v.before = Mark{next, next}, nil
	v.changed()
}

func (v *Values) changed() {
	v.untold = true
	v.onChange()
}

// Reports yields the values that the client must be told of, and has not been.
func (v *Values) Reports() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 0; v.untold && i < len(parameters); i++ {
			name := parameters[i].Name
			if told, ok := v.told[name]; parameters[i].reported && (!ok || told != v.Get(name)) {
				if v.told[name] = v.Get(name); !yield(name, v.Get(name)) {
					return
				}
			}
		}
		v.untold = false
	}
}

func errUnknown(name string) *sqlerr.Error {
	return sqlerr.New(pgerrcode.UndefinedObject, "unrecognized configuration parameter %q", name)
}
