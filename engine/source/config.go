// Package source reads an exec.Source for a dataflow: its positions and watermarks, and what to do with a bad record.
//
// All that is not determined about a Cursor's reading is in the News that it is given. The rounds that follow
// depend only on its Position, so a flow that journals the news reads the same rows again after a crash.
package source

import (
	"slices"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Config is what the connectors of an engine share.
type Config struct {
	Workers    int
	Files      connector.Files
	Program    connector.Program
	Clock      clockwork.Clock
	Rejections *Rejections
}

// Connector returns that of a stream, table or sink, and what to tell it.
func (c Config) Connector(o *catalog.Object) (chosen connector.Connector, s spec.Spec, err error) {
	s = spec.Spec{Clock: c.Clock, Token: o.Token, Stored: o.Fed, Anchor: o.Anchor, Updating: o.Updating}
	s.Check = func(b *vector.Batch) error { return relation.CheckColumns(o, b) }
	for position, column := range o.Columns {
		if column.Formula != nil {
			continue
		}
		if slices.Contains(o.PrimaryKey, position) {
			s.Key = append(s.Key, len(s.Columns))
		}
		s.Columns = append(s.Columns, column.Column)
	}
	if s.Zone, err = datetime.LoadZone(o.Zone); err != nil {
		return chosen, s, err
	}
	choose := connector.Reading
	if o.Kind == ast.Sink {
		choose = connector.Writing
	}
	chosen, s.Options, err = choose(connector.OptionsOf(o.Options), c.Files, c.Program)
	return chosen, s, err
}

func (c Config) open(o *catalog.Object) (exec.Source, error) {
	chosen, s, err := c.Connector(o)
	if err != nil {
		return nil, err
	}
	source, err := chosen.Source(s)
	if err == nil && o.HasFormulas() {
		source = generatingSource{source, o, s.Zone}
	}
	return source, err
}
