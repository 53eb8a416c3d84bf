package session

import (
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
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
		rows.Add(append([]any{r.Object.Name, nil}, reportValues(r)...)...)
	}
	for _, reader := range x.state.Flows() {
		for _, r := range reader.Flow.Sources() {
			rows.Add(append([]any{x.state.Catalog.ByID(r.Object.ID).Name, reader.Object.Name}, reportValues(r)...)...)
		}
	}
	return nil
}

func (x *execution) listSinks(rows *pgcatalog.Rows) error {
	for _, stored := range x.state.Flows() {
		if stored.Object.Kind == ast.Sink {
			rows.Add(append([]any{stored.Object.Name}, reportValues(x.state.Sink(stored.Object.ID))...)...)
		}
	}
	return nil
}

func reportValues(r flow.Report) []any {
	status := "running"
	switch {
	case r.Err != nil:
		status, r.LastError, r.FailedAt = "stopped", r.Err, time.Time{}
	case r.Ended:
		status = "ended"
	case r.Failing:
		status = "retrying"
	}
	var lastError any
	if r.LastError != nil {
		lastError = summarize(secret.Scrub(sqlerr.From(r.LastError), r.Object.Options))
	}
	return []any{connectorName(r.Object), status, r.Lag, lastError, r.FailedAt}
}

func connectorName(o *catalog.Object) string {
	named, _ := option.Find(connector.OptionsOf(o.Options), "connector")
	return named.Value
}

func (x *execution) listRejections(rows *pgcatalog.Rows) error {
	for _, o := range x.state.Catalog.Objects() {
		for _, r := range x.runtime.Rejections.Of(o.ID) {
			cause := *r.Cause
			cause.Where = ""
			rows.Add(o.Name, r.Cause.Where, cause.Code, summarize(&cause), r.Record, r.At)
		}
	}
	return nil
}
