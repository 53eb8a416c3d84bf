package define

import (
	"crypto/rand"
	"errors"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
)

// checkSource refuses bad options, and a source that cannot be reached, before anything reads it.
// It also settles whether the relation stores its rows. If not, its keys are left to its readers.
func (e *Editor) checkSource(o *catalog.Object, keys []*catalog.Index) error {
	for _, key := range keys {
		if key.Primary {
			o.PrimaryKey = key.Columns
		}
	}
	o.Token, o.Fed = rand.Text(), o.Retention > 0
	chosen, spec, err := e.Runtime.Connectors().Connector(o)
	if err != nil {
		return err
	}
	if spec.Stored = o.Fed || o.PrimaryKey != nil; chosen.Feed != nil {
		feed, err := chosen.Feed(spec)
		if err != nil {
			return err
		}
		o.Sequential = chosen.InProcess && o.Kind == ast.Stream
		return e.checkFeed(o, keys, feed)
	}
	source, err := chosen.Source(spec)
	if err != nil {
		return err
	}
	endless, err := e.anchor(o, source)
	switch {
	case err != nil:
		return err
	case o.Kind == ast.Stream:
		o.Endless = endless
	case endless:
		return feedTable(o, keys)
	}
	for _, key := range keys {
		o.SourceKeys = append(o.SourceKeys, key.Columns)
	}
	return nil
}

// anchor ties a source to the present, closes it, and reports whether it is endless.
func (e *Editor) anchor(o *catalog.Object, source exec.Source) (endless bool, err error) {
	defer func() { err = errors.Join(err, source.Close()) }()
	if anchored, ok := source.(exec.Anchored); ok {
		if o.Anchor, err = anchored.Anchor(e.Context()); err != nil {
			return false, err
		}
	}
	listing, err := source.List(e.Context())
	return listing.Endless, err
}

func (e *Editor) checkFeed(o *catalog.Object, keys []*catalog.Index, feed exec.Feed) (err error) {
	defer func() { err = errors.Join(err, feed.Close()) }()
	switch {
	case o.HasFormulas():
		return sqlerr.Unsupported("a generated column with this connector").WithHint("Compute it in a view.")
	case o.SkipsErrors:
		return sqlerr.Unsupported("on_error = 'skip' with this connector")
	case o.Sequential:
		o.Fed = true
		return feed.Check(e.Context())
	}
	if err := feedTable(o, keys); err != nil {
		return err
	}
	return feed.Check(e.Context())
}

// feedTable has a table store the latest row for each key.
func feedTable(o *catalog.Object, keys []*catalog.Index) error {
	switch {
	case o.PrimaryKey == nil && o.Kind == ast.Stream:
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, "this connector changes rows, so it needs a table with a primary key")
	case o.PrimaryKey == nil:
		return sqlerr.New(pgerrcode.InvalidObjectDefinition, "a table that follows a source needs a primary key").
			WithHint("For rows that are only ever added, use CREATE STREAM.")
	case len(keys) > 1:
		return sqlerr.Unsupported("a UNIQUE constraint on a table that follows a source")
	case slices.ContainsFunc(o.PrimaryKey, func(position int) bool { return o.Columns[position].Formula != nil }):
		return sqlerr.Unsupported("a generated column in the key of a table that follows a source")
	}
	o.Fed = true
	return nil
}

// prepareSink settles what the planner needs to know of a sink's connector.
func (e *Editor) prepareSink(o *catalog.Object) error {
	chosen, spec, err := e.Runtime.Connectors().Connector(o)
	if o.Remote = chosen.RemoteSink != nil; err != nil || !o.Remote {
		return err
	}
	sink, err := chosen.RemoteSink(spec)
	if err != nil {
		return err
	}
	o.SinkKey = sink.Key()
	return sink.Close()
}

// checkSink gives a planned sink a new token, and refuses it if its connector would.
func (e *Editor) checkSink(o *catalog.Object, q *logical.Query) error {
	o.Token = rand.Text()
	chosen, spec, err := e.Runtime.Connectors().Connector(o)
	if err != nil {
		return err
	}
	if !o.Remote {
		_, err = chosen.Sink(spec)
	} else if sink, refusal := chosen.RemoteSink(spec); refusal != nil {
		err = refusal
	} else {
		err = sink.Close()
	}
	if err != nil && o.Updating && sqlerr.From(err).Code == pgerrcode.InvalidObjectDefinition {
		return sqlerr.From(err).WithDetail("These could change, because %s.", q.Root.Traits.Changes)
	}
	return err
}

func (e *Editor) setOptions(o *catalog.Object, options []ast.Option) error {
	next := o.Draft()
	if err := bind.SetOptions(next, options); err != nil {
		return err
	}
	return e.Apply(catalog.Change{Old: o, New: next})
}
