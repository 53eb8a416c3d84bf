package streamsql

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/udf"
	"github.com/streamsql/streamsql/internal/usercode"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
)

// An Option configures one engine, or gives it Go code. If it is invalid, [Open] says so. The zero Option does nothing.
type Option struct{ apply func(*config) error }

type config struct {
	engine   engine.Config
	settings map[string]string
	notify   func(Notice)
	sources  []*usercode.Source
}

func newConfig(options []Option) (*config, error) {
	c := &config{settings: map[string]string{}, engine: engine.Config{
		Memory: memory.Default(), GoFunctions: udf.Set{},
		Program: connector.Program{
			Sources: map[string]func(spec.Spec) (exec.Feed, error){},
			Sinks:   map[string]func(spec.Spec) (exec.RemoteSink, error){},
		},
	}}
	for _, option := range options {
		if option.apply == nil {
			continue
		}
		if err := option.apply(c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func errInvalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, format, args...)
}

// Workers sets how many goroutines each query or view may use. The default is GOMAXPROCS.
func Workers(n int) Option {
	return Option{func(c *config) error {
		if c.engine.Workers = n; n < 1 {
			return errInvalid("there must be at least one worker")
		}
		return nil
	}}
}

// Memory sets the budget for state, sorts and caches, past which they spill. The default is 60% of what the machine
// or its cgroup has, and the least is 64 MB. It leaves the Go runtime's memory limit alone.
func Memory(bytes int64) Option {
	return Option{func(c *config) error {
		if c.engine.Memory = memory.Budget(bytes); c.engine.Memory < memory.Least {
			return errInvalid("the memory budget must be at least %d bytes", memory.Least)
		}
		return nil
	}}
}

// Files lets SQL reach the files under a directory, as the server's --files does. By default it reaches none.
func Files(dir string) Option {
	return Option{func(c *config) error {
		c.engine.Files.Dir = dir
		return nil
	}}
}

// Setting gives every statement and session a setting to start with, such as TimeZone or search_path.
// It refuses sql_dialect, which a [Session] may SET.
func Setting(name, value string) Option {
	return Option{func(c *config) error {
		if name := strings.ToLower(name); name == dialectSetting || name == "options" { // which could set the other
			return errInvalid("%s cannot be set for a whole engine", name)
		}
		c.settings[name] = value
		return nil
	}}
}

// A Notice tells of something that is no failure, such as late rows, or a window that nothing closes.
type Notice struct{ Message, Detail, Hint string }

// OnNotice has a function called with each notice of any statement, maybe by several goroutines at once.
// By default they are dropped.
func OnNotice(notify func(Notice)) Option {
	return Option{func(c *config) error {
		c.notify = notify
		return nil
	}}
}
