// Package connector opens the source or sink that a WITH list names.
package connector

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

type (
	// An Option is one name = value of a WITH list or of COPY.
	Option = option.Option
	// Files says which files SQL may reach.
	Files = file.Access
)

// OptionsOf returns the options that a statement gives.
func OptionsOf(written []ast.Option) []Option {
	options := make([]Option, len(written))
	for i, o := range written {
		options[i] = Option{Name: o.Name, Value: o.Value, Pos: o.Pos}
	}
	return options
}

// Env is what a connector needs from the engine.
type Env struct {
	Zone  *datetime.Zone
	Files Files

	Token    string // a sink's alone, and the same after a restart
	Updating bool   // a sink's rows can be retracted
}

// OpenSource checks the options and holds nothing open. The source's batches have the needed columns,
// which are distinct positions in columns, in that order.
func OpenSource(options []Option, columns []vector.Column, needed []int, env Env) (exec.Source, error) {
	options, err := choose(options, []string{"file"}, []string{"kafka", "postgres-cdc"})
	if err != nil {
		return nil, err
	}
	return file.NewSource(options, columns, needed, env.Zone, env.Files)
}

// ErrUpdating refuses a sink that could not express a change to a row.
var ErrUpdating = sqlerr.New(pgerrcode.InvalidObjectDefinition, "a file sink needs rows that never change").
	WithHint("Group by a window over a stream's event time, or keep the result in a materialized view and COPY it.")

// OpenSink checks the options and holds nothing open.
func OpenSink(options []Option, columns []vector.Column, env Env) (exec.Sink, error) {
	chosen, _ := option.Find(options, "connector")
	options, err := choose(options, []string{"file", "blackhole"}, []string{"kafka", "postgres", "webhook"})
	switch {
	case err != nil:
		return nil, err
	case chosen.Value == "blackhole":
		return blackhole{}, option.Apply(options, nil)
	case env.Updating:
		return nil, ErrUpdating
	}
	return file.NewSink(options, columns, env.Zone, env.Files, env.Token)
}

// choose checks the option that names the connector, and returns the others.
func choose(options []Option, built, planned []string) ([]Option, error) {
	const name = "connector"
	i := slices.IndexFunc(options, func(o Option) bool { return o.Name == name })
	if i < 0 && len(options) > 0 {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "option %q is not recognized without a connector", options[0].Name).
			At(options[0].Pos).WithHint("Check its spelling, or add connector = '%s'.", built[0])
	}
	if i < 0 {
		return nil, sqlerr.New(pgerrcode.InvalidParameterValue, "option %q is required", name).
			WithHint("Add connector = '%s'.", built[0])
	}
	if err := options[i].Choose(built, planned); err != nil {
		return nil, err
	}
	return slices.Concat(options[:i], options[i+1:]), nil
}

// blackhole discards what it is given.
type blackhole struct{}

func (b blackhole) NewWriter() (exec.SinkWriter, error) { return b, nil }

func (blackhole) Write(*vector.Batch) error { return nil }
