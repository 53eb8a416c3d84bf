package streamsql

import (
	"context"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/internal/sqltext"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// An Output is a flow with somewhere for its rows to go. Like the flow, it has no source until [DB.Attach].
type Output struct {
	flow     Flow
	name     string
	isSink   bool
	goSink   string
	branches []Output
}

// View keeps the flow's rows as a materialized view. Any branches read that view, so the flow is computed once for all.
func (f Flow) View(name string, branches ...Output) Output {
	return Output{flow: f, name: name, branches: slices.Clone(branches)}
}

// Sink makes a sink of the given name, which sends the flow's rows to the one that [Sink] has registered as to.
func (f Flow) Sink(name, to string) Output {
	return Output{flow: f, name: name, isSink: true, goSink: to}
}

// Attach creates some outputs over a relation, all or none. They start from its history, and go on after a restart,
// until SQL drops them.
//
// An output that is there already is left running, so a program may attach its flows each time that it starts. If its
// name has another definition, Attach fails with 42P07.
func (db *DB) Attach(ctx context.Context, source string, outputs ...Output) error {
	return db.run(ctx, func(ctx context.Context, s *Session) error {
		if err := s.create(ctx, source, outputs); err != nil {
			return err
		}
		return s.commit(ctx, "")
	})
}

func (s *Session) create(ctx context.Context, source string, outputs []Output) error {
	for _, o := range outputs {
		query, err := o.flow.SQL(source)
		if err != nil {
			return err
		}
		if err := s.ensure(ctx, o, o.heading()+" AS "+query); err != nil {
			return inGenerated(err, "output", o.name)
		}
		if err := s.create(ctx, o.name, o.branches); err != nil {
			return err
		}
	}
	return nil
}

func (o Output) heading() string {
	if o.isSink {
		return "CREATE SINK " + sqltext.Names(o.name) + " WITH (connector = 'go', name = " + sqltext.String(o.goSink) + ")"
	}
	return "CREATE MATERIALIZED VIEW " + sqltext.Names(o.name)
}

// ensure runs an output's definition, unless that has been committed as it is.
func (s *Session) ensure(ctx context.Context, o Output, definition string) error {
	trees, err := parser.Parse(definition)
	if err != nil {
		return err
	}
	create, old := trees[0].(*ast.CreateQuery), s.db.engine.Catalog().Searching(s.inner.SearchPath()).Named("", o.name)
	if old == nil {
		statements, err := s.inner.Parse(definition)
		if err == nil {
			_, err = s.execute(ctx, statements, nil, s.client())
		}
		return err
	}
	if old.Kind != create.Kind || old.Query != create.QueryText || o.isSink && !slices.Contains(old.Options, ast.Option{Name: "name", Value: o.goSink}) {
		return sqlerr.New(pgerrcode.DuplicateTable, "%s %q already exists, with another definition", old.Noun(), old.Name).
			WithHint("Drop it, or use CREATE OR REPLACE with the flow's SQL.")
	}
	return nil
}
