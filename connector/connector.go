// Package connector finds the source or sink that a WITH list names. To add one, give it a line in registry.go.
package connector

import (
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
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

// Reading returns the connector that some options name, which has a Source or a Feed, and the other options.
func Reading(options []Option, files Files, program Program) (Connector, []Option, error) {
	return choose(options, files, program, "source", func(c Connector) bool { return c.Source != nil || c.Feed != nil })
}

// Writing returns the connector that some options name, which has a Sink or a RemoteSink, and the other options.
func Writing(options []Option, files Files, program Program) (Connector, []Option, error) {
	return choose(options, files, program, "sink", func(c Connector) bool { return c.Sink != nil || c.RemoteSink != nil })
}

func choose(options []Option, files Files, program Program, role string, fits func(Connector) bool) (Connector, []Option, error) {
	const name = "connector"
	i := slices.IndexFunc(options, func(o Option) bool { return o.Name == name })
	if i < 0 && len(options) > 0 {
		return Connector{}, nil, sqlerr.New(pgerrcode.InvalidParameterValue, "option %q is not recognized without a connector", options[0].Name).
			At(options[0].Pos).WithHint("Check its spelling, or add connector = 'file'.")
	}
	if i < 0 {
		return Connector{}, nil, option.Missing(name).WithHint("Add connector = 'file'.")
	}
	all := registry(files, program)
	chosen, known := all[options[i].Value]
	if known && !fits(chosen) {
		return Connector{}, nil, sqlerr.New(pgerrcode.InvalidParameterValue, "connector %q cannot be a %s", options[i].Value, role).At(options[i].Pos)
	}
	if err := options[i].Choose(slices.Sorted(maps.Keys(all))); err != nil {
		return Connector{}, nil, err
	}
	return chosen, slices.Concat(options[:i], options[i+1:]), nil
}

// blackhole discards what it is given.
type blackhole struct{}

func newBlackhole(s spec.Spec) (exec.Sink, error) { return blackhole{}, option.Apply(s.Options, nil) }

func (b blackhole) NewWriter() (exec.SinkWriter, error) { return b, nil }

func (blackhole) Write(*vector.Batch) error { return nil }
