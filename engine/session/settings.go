package session

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/activity"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// settings are a session's parameters, and what statements need from them.
type settings struct {
	values   *setting.Values
	database string

	zone     *datetime.Zone
	path     []string
	timeouts timeouts
	// planning spells the values on which a plan can depend.
	planning string
}

type timeouts struct{ statement, lock, transaction, idle, idleInTransaction time.Duration }

func (s *Session) start(startup map[string]string) error {
	s.values, s.database = setting.New(s.settingsChanged), cmp.Or(startup["database"], startup["user"])
	return cmp.Or(s.startAs(s.login.Role), s.values.Start(startup))
}

func (s *Session) settingsChanged() {
	s.zone, _ = datetime.LoadZone(s.Setting(setting.TimeZone)) // it has been accepted
	if s.permitted != nil && s.permitted.Identity != s.identity() {
		s.permitted = nil
	}
	s.path = s.searchPath()
	s.planning = strings.Join(append([]string{s.Setting(setting.TimeZone), s.User()}, s.path...), "\x00")
	length := func(name string) time.Duration { return setting.Timeout(s.Setting(name)) }
	s.timeouts = timeouts{
		statement: length(setting.StatementTimeout), lock: length(setting.LockTimeout), transaction: length(setting.TransactionTimeout),
		idle: length(setting.IdleSessionTimeout), idleInTransaction: length(setting.IdleInTransactionTimeout),
	}
	s.backend.Update(func(status *activity.Status) {
		status.Role = s.login.ID
		status.User, status.Database, status.Application = s.Setting(setting.User), s.database, s.Setting(setting.ApplicationName)
	})
}

// searchPath is never nil, which would mean the default. The temporary schema, once in use, is first unless it is placed.
func (s *Session) searchPath() []string {
	names := setting.Names(s.Setting(setting.SearchPath))
	if !slices.Contains(names, ast.TemporarySchema) {
		names = slices.Insert(names, 0, ast.TemporarySchema)
	}
	path := []string{}
	for _, name := range names {
		if name == "$user" && s.User() != catalog.SystemSchema { // a user of that name does not mean the engine's own schema
			name = s.User()
		}
		if name == ast.TemporarySchema && s.temporary.Schema != "" {
			path = append(path, s.temporary.Schema)
		} else if !catalog.IsTemporary(name) {
			path = append(path, name)
		}
	}
	return path
}

// Setting returns a parameter's value, by the name that SHOW ALL gives it.
func (s *settings) Setting(name string) string { return s.values.Get(name) }

// CurrentSetting returns a parameter's value, by any spelling of its name.
func (s *settings) CurrentSetting(name string) (string, error) { return s.values.Lookup(name) }

// Reports yields the values that the client must be told of, and has not been.
func (s *settings) Reports() iter.Seq2[string, string] { return s.values.Reports() }

// SearchPath returns the schemas in which names are looked for.
func (s *settings) SearchPath() []string { return s.path }

// Zone returns the session's TimeZone.
func (s *settings) Zone() *datetime.Zone { return s.zone }

// Database returns the name that the client asked for. All names mean the same objects.
func (s *settings) Database() string { return s.database }

func (s *settings) dialect() lexer.Dialect { return lexer.Dialect(s.Setting(setting.Dialect)) }

func (s *settings) initialDialect() lexer.Dialect {
	return lexer.Dialect(s.values.Initial(setting.Dialect))
}

// assign sets a parameter. A local value lasts until the transaction ends.
func (s *Session) assign(name, value string, local bool) error {
	p, err := setting.Find(name)
	if err != nil {
		return err
	}
	if p.Name == setting.User || p.Name == setting.Role {
		return s.setIdentity(p.Name, value, local)
	}
	if setting.IsMode(p.Name) {
		return s.setMode(p, value)
	}
	return s.values.Set(p.Name, value, local)
}

// reset gives a parameter the value with which the session started.
func (s *Session) reset(name string, local bool) error {
	p, err := setting.Find(name)
	if err != nil {
		return err
	}
	return s.assign(p.Name, s.values.Initial(p.Name), local)
}

func (x *execution) set(set *ast.Set) (tag string, err error) {
	if set.Local {
		if err := x.warnOutsideBlock("SET LOCAL"); err != nil {
			return "", err
		}
	}
	if set.Reset && !set.ToDefault {
		return "RESET", x.apply(set)
	}
	return "SET", x.apply(set)
}

func (x *execution) apply(set *ast.Set) error {
	switch {
	case !set.Reset:
		return x.assign(set.Name, set.Value, set.Local)
	case set.Name != "all":
		return x.reset(set.Name, set.Local)
	}
	x.values.ResetAll()
	return nil
}

func showColumns(show *ast.Show) []vector.Column {
	if show.Name == "all" {
		return textColumns("name", "setting", "description")
	}
	if p, err := setting.Find(show.Name); err == nil {
		return textColumns(p.Name)
	}
	return textColumns(show.Name)
}

func (x *execution) show(show *ast.Show) error {
	if show.Name != "all" {
		value, err := x.CurrentSetting(show.Name)
		if err != nil {
			return err
		}
		return x.sendText(showColumns(show), [][]string{{value}})
	}
	var rows [][]string
	for _, p := range setting.All() {
		rows = append(rows, []string{p.Name, x.Setting(p.Name), p.Description})
	}
	return x.sendText(showColumns(show), rows)
}

func init() {
	declareLive(12104, "pg_catalog.pg_settings", `name text, setting text, unit text, category text =Client Connection Defaults,
		short_desc text, extra_desc text =null, context text, vartype text, source text, min_val text =null, max_val text =null,
		enumvals _text, boot_val text, reset_val text, sourcefile text =null, sourceline int4 =null, pending_restart bool =false`,
		(*execution).listSettings)
}

func (x *execution) listSettings(rows *pgcatalog.Rows) error {
	for _, p := range setting.All() {
		value, initial := x.Setting(p.Name), x.values.Initial(p.Name)
		context, source := "internal", "default"
		if p.Settable() {
			context = "user"
		}
		if value != initial {
			source = "session"
		} else if value != p.Default {
			source = "client"
		}
		rows.Add(p.Name, p.InUnit(value), pgcatalog.OrNull(p.Unit), p.Description, context, p.Type, source, p.Choices, p.Default, p.InUnit(initial))
	}
	return nil
}
