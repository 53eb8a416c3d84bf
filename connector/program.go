package connector

import (
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// A Program is the sources and sinks that a Go program gives its engine. SQL names one with connector = 'go' and name.
type Program struct {
	Sources map[string]func(spec.Spec) (exec.Feed, error)
	Sinks   map[string]func(spec.Spec) (exec.RemoteSink, error)
}

func (p Program) connector() Connector {
	return Connector{Feed: byName("source", p.Sources), RemoteSink: byName("sink", p.Sinks), InProcess: true}
}

func byName[T any](role string, registered map[string]func(spec.Spec) (T, error)) func(spec.Spec) (T, error) {
	return func(s spec.Spec) (none T, err error) {
		if err := option.Apply(s.Options, map[string]option.Setter{"name": option.String(new(string))}); err != nil {
			return none, err
		}
		name, given := option.Find(s.Options, "name")
		if !given {
			return none, option.Missing("name")
		}
		if open := registered[name.Value]; open != nil {
			return open(s)
		}
		return none, sqlerr.New(pgerrcode.UndefinedObject, "the Go %s %q is not registered", role, name.Value).
			At(name.Pos).Suggest(name.Value, slices.Sorted(maps.Keys(registered)))
	}
}
