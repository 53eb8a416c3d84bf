package connector

import (
	"github.com/streamsql/streamsql/connector/generator"
	"github.com/streamsql/streamsql/connector/kafka"
	"github.com/streamsql/streamsql/connector/pgcdc"
	"github.com/streamsql/streamsql/connector/pgsink"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/connector/webhook"
	"github.com/streamsql/streamsql/exec"
)

// A Connector makes what it can be: a Source or a Feed, and a Sink or a RemoteSink. The others are nil.
type Connector struct {
	Source     func(spec.Spec) (exec.Source, error)
	Feed       func(spec.Spec) (exec.Feed, error)
	Sink       func(spec.Spec) (exec.Sink, error)
	RemoteSink func(spec.Spec) (exec.RemoteSink, error)
	// InProcess says that it is a Program's. Its Feed may fill a stream, and nothing upstream keeps anything for it.
	InProcess bool
}

// registry has every connector, by name.
func registry(files Files, program Program) map[string]Connector {
	return map[string]Connector{
		"blackhole": {Sink: newBlackhole},
		"counter":   {Source: generator.NewCounter},
		"file":      {Source: files.NewSource, Sink: files.NewSink},
		"go":        program.connector(),
		"kafka":     {Source: kafka.NewSource, RemoteSink: kafka.NewSink},
		"nexmark":   {Source: generator.NewNexmark},
		"webhook":   {RemoteSink: webhook.NewSink},

		"postgres":     {RemoteSink: pgsink.New},
		"postgres-cdc": {Feed: pgcdc.New},
	}
}
