package session

import (
	"cmp"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/parser/ast"
)

func init() {
	const report = "connector text, status text, lag int8, last_error text, last_error_at timestamptz"
	declareLive(3, "streamsql.sources", "name text, reader text, "+report, (*execution).listSources)
	declareLive(4, "streamsql.sinks", "name text, "+report, (*execution).listSinks)
	declareLive(5, "streamsql.rejected_rows", "name text, place text, code text, error text, record text, rejected_at timestamptz", (*execution).listRejections)
}

// listSources has a row for each fed relation, and for each view's or sink's reading of an external one.
func (x *execution) listSources(rows *pgcatalog.Rows) error {
	for _, r := range x.state.Feeders() {
		x.addReport(rows, r.Object, r, r.Object.Name, nil)
	}
	for _, reader := range x.state.Flows() {
		for _, r := range reader.Flow.Sources() {
			source := cmp.Or(x.state.Catalog.ByID(r.Object.ID), r.Object)
			x.addReport(rows, source, r, source.Name, reader.Object.Name)
		}
	}
	return nil
}

func (x *execution) listSinks(rows *pgcatalog.Rows) error {
	for _, stored := range x.state.Flows() {
		if stored.Object.Kind == ast.Sink {
			x.addReport(rows, stored.Object, x.state.Sink(stored.Object.ID), stored.Object.Name)
		}
	}
	return nil
}

// addReport adds that of a source or sink after some names, unless the session has no right on it.
func (x *execution) addReport(rows *pgcatalog.Rows, o *catalog.Object, r flow.Report, names ...any) {
	if !x.began.rights.Sees(o) {
		return
	}
	status := "running"
	switch {
	case r.Err != nil:
		status, r.LastError, r.FailedAt = "stopped", r.Err, time.Time{}
	case r.Held != nil:
		status, r.LastError, r.FailedAt = "held", r.Held, time.Time{}
	case r.Ended:
		status = "ended"
	case r.Failing:
		status = "retrying"
	}
	var lastError any
	if r.LastError != nil {
		lastError = summarize(failureSeenBy(x.began.rights, o, r.LastError))
	}
	rows.Add(append(names, connectorName(r.Object), status, r.Lag, lastError, r.FailedAt)...)
}

func connectorName(o *catalog.Object) string {
	named, _ := option.Find(connector.OptionsOf(o.Options), "connector")
	return named.Value
}

// listRejections is only for those who may act as the owner: a record has fields that no column shows.
func (x *execution) listRejections(rows *pgcatalog.Rows) error {
	for _, o := range x.state.Catalog.Objects() {
		if !x.began.rights.Owns(o) {
			continue
		}
		for _, r := range x.runtime.Rejections.Of(o.ID) {
			cause := *r.Cause
			cause.Where = ""
			rows.Add(o.Name, r.Cause.Where, cause.Code, summarize(&cause), r.Record, r.At)
		}
	}
	return nil
}
