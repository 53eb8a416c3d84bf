package session

import (
	"cmp"
	"iter"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// settings are the values of a session's parameters, by their exact names. A transaction's changes are undone with it.
type settings struct {
	initial, current map[string]string
	// before and after are the values that a rollback and a commit will leave. They are nil if nothing has been set.
	before, after map[string]string

	reported   map[string]string
	unreported bool

	zone     *datetime.Zone
	timeout  time.Duration
	path     []string
	database string
	// planning spells the values on which a plan can depend.
	planning string
}

func (s *settings) start(startup map[string]string) error {
	s.current, s.reported = map[string]string{}, map[string]string{}
	for _, p := range parameters {
		s.current[p.name] = p.initial
	}
	s.current["session_authorization"] = startup["user"]
	s.database = cmp.Or(startup["database"], startup["user"])
	s.changed()
	for name, value := range startupSettings(startup) {
		if err := s.assign(name, value, false); err != nil {
			return err
		}
	}
	s.endTransaction(true)
	s.initial = maps.Clone(s.current)
	return nil
}

// startupSettings returns those of a start-up message, with the "-c name=value" switches in its options.
func startupSettings(startup map[string]string) map[string]string {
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

// Setting returns a parameter's value, by the name that SHOW ALL gives it.
func (s *settings) Setting(name string) string { return s.current[name] }

// Zone returns the session's TimeZone.
func (s *settings) Zone() *datetime.Zone { return s.zone }

// Reports yields the values that the client must be told of, and has not been.
func (s *settings) Reports() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 0; s.unreported && i < len(parameters); i++ {
			name := parameters[i].name
			if told, ok := s.reported[name]; parameters[i].reported && (!ok || told != s.current[name]) {
				if s.reported[name] = s.current[name]; !yield(name, s.current[name]) {
					return
				}
			}
		}
		s.unreported = false
	}
}

// assign sets a parameter. A local value lasts until the transaction ends.
func (s *settings) assign(name, value string, local bool) error {
	p, err := findParameter(name)
	if err != nil {
		return err
	}
	if p.accept == nil {
		return sqlerr.New(pgerrcode.CantChangeRuntimeParam, "parameter %q cannot be changed", p.name)
	}
	if value, err = p.accept(value); err != nil {
		return sqlerr.From(err).WithWhere("setting %s", p.name)
	}
	if s.before == nil {
		s.before, s.after = maps.Clone(s.current), maps.Clone(s.current)
	}
	if s.current[p.name] = value; !local && !strings.HasPrefix(p.name, "transaction_") {
		s.after[p.name] = value
		if own, isDefault := strings.CutPrefix(p.name, "default_"); isDefault {
			s.after[own] = value
		}
	}
	s.changed()
	return nil
}

func (s *settings) endTransaction(committed bool) {
	if s.before == nil {
		return
	}
	if s.current = s.before; committed {
		s.current = s.after
	}
	s.before, s.after = nil, nil
	s.changed()
}

// changed derives what statements need from values that have been accepted.
func (s *settings) changed() {
	s.zone, _ = datetime.LoadZone(s.current["TimeZone"])
	s.timeout, _ = parseTimeout(s.current["statement_timeout"])
	s.path, _ = parseSearchPath(s.current["search_path"], s.User())
	s.current[conformingSetting] = conformingStrings(dialectIn(s.current))
	s.planning = strings.Join(append([]string{s.current["TimeZone"], s.User()}, s.path...), "\x00")
	s.unreported = true
}

func (x *execution) set(set *ast.Set) (tag string, err error) {
	if set.Also != nil {
		if _, err := x.set(set.Also); err != nil {
			return "", err
		}
	}
	if set.Name == isolationSetting && !set.Reset {
		return "SET", x.setIsolation(set.Value)
	}
	if !set.Reset {
		return "SET", x.assign(set.Name, set.Value, set.Local)
	}
	if set.Name != "all" {
		p, err := findParameter(set.Name)
		if err != nil {
			return "", err
		}
		return "RESET", x.assign(p.name, x.initial[p.name], set.Local)
	}
	for name, value := range maps.Clone(x.current) {
		if value != x.initial[name] && err == nil {
			err = x.assign(name, x.initial[name], false)
		}
	}
	return "RESET", err
}

func showColumns(show *ast.Show) []vector.Column {
	if show.Name == "all" {
		return textColumns("name", "setting")
	}
	if p, err := findParameter(show.Name); err == nil {
		return textColumns(p.name)
	}
	return textColumns(show.Name)
}

func (x *execution) show(show *ast.Show) error {
	if show.Name != "all" {
		p, err := findParameter(show.Name)
		if err != nil {
			return err
		}
		return x.sendText(showColumns(show), [][]string{{x.current[p.name]}})
	}
	var rows [][]string
	for _, p := range parameters {
		rows = append(rows, []string{p.name, x.current[p.name]})
	}
	return x.sendText(showColumns(show), rows)
}
