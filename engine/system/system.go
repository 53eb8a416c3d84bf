// Package system shows how an engine is doing: as the relations of the schema streamsql, as metrics, and in the log.
//
// All three read the same reports, through an Observer, which leaves out what its role may not know.
package system

import (
	"context"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/window"
)

// An Observer is a role that looks at an engine, as of a state that is pinned.
type Observer struct {
	Runtime *runtime.Runtime
	State   *runtime.State
	Rights  catalog.Rights

	seesAll bool // whatever its rights
}

// A Relation has its rows listed anew for each scan.
type Relation struct {
	*pgcatalog.Relation
	List func(Observer, context.Context, *pgcatalog.Rows) error
}

const reportColumns = "connector text, status text, lag int8, last_error text, last_error_at timestamptz, schema text"

// Relations are those of the schema streamsql.
var Relations = []Relation{
	{pgcatalog.Declare(1, "streamsql.views", "name text, kind text, watermark timestamp, late_rows int8, state_rows int8, error text, schema text"), Observer.listViews},
	{pgcatalog.Declare(3, "streamsql.sources", "name text, reader text, "+reportColumns), Observer.listSources},
	{pgcatalog.Declare(4, "streamsql.sinks", "name text, "+reportColumns), Observer.listSinks},
	{pgcatalog.Declare(5, "streamsql.rejected_rows", "name text, place text, code text, error text, record text, rejected_at timestamptz"), Observer.listRejections},
	{pgcatalog.Declare(6, "streamsql.operators", `view text, node int4, kind text, detail text, inputs _int4, rows_in int8, rows_out int8,
		state_rows int8, state_bytes int8, watermark timestamp, schema text`), Observer.listOperators},
	{pgcatalog.Declare(8, "streamsql.watermarks", `view text, input text, partition text, watermark timestamp, holding bool,
		next_close timestamp, reason text, stream text, schema text`), Observer.listWatermarks},
	{pgcatalog.Declare(9, "streamsql.metrics", "name text, labels jsonb, value float8, type text, help text"), Observer.listMetrics},
}

// flows returns the views and sinks on which the role has some right.
func (o Observer) flows() []flow.Stored {
	return slices.DeleteFunc(o.State.Flows(), func(stored flow.Stored) bool { return !o.sees(stored.Object) })
}

func (o Observer) sees(object *catalog.Object) bool { return o.seesAll || o.Rights.Sees(object) }

// latest returns the present definition of what a flow reads, which may have been renamed or granted since it began.
func (o Observer) latest(object *catalog.Object) *catalog.Object {
	if now := o.State.Catalog.ByID(object.ID); now != nil {
		return now
	}
	return object
}

// ErrOthers stands in for the error of a view, source or sink that a role may not read.
func ErrOthers(err error) *sqlerr.Error {
	return sqlerr.New(sqlerr.From(err).Code, "a view, source or sink that you may not read is failing")
}

// FailureSeenBy returns what a role may know of the error of a view or sink.
func FailureSeenBy(rights catalog.Rights, o *catalog.Object, err error) *sqlerr.Error {
	switch cause := secret.Scrub(sqlerr.From(err), o.Options); {
	case rights.RequireUse(o, catalog.Select) != nil && !rights.Superuser:
		return ErrOthers(err)
	case !rights.ReadsAllBehind(o):
		return cause.WithDetail("")
	default:
		return cause
	}
}

// failure returns the value of a column that shows an object's error.
func (o Observer) failure(object *catalog.Object, err error) any {
	if err == nil {
		return nil
	}
	return summarize(FailureSeenBy(o.Rights, object, err))
}

func summarize(err *sqlerr.Error) string {
	parts := []string{err.Message}
	for _, part := range []string{err.Detail, err.Where} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

// timeUnless returns the value of a column that shows a watermark.
func timeUnless(none, time int64) any {
	if time == none {
		return nil
	}
	return time
}

func watermark(time int64) any { return timeUnless(window.Start, time) }
