package system

import (
	"context"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/parser/ast"
)

// A report is on a source or sink on which the role has some right.
type report struct {
	flow.Report
	// reader is the view or sink that reads an external source.
	reader *catalog.Object
}

// sources has one for each fed relation, and for each view's or sink's reading of an external one.
func (o Observer) sources() (reports []report) {
	add := func(r flow.Report, reader *catalog.Object) {
		if r.Object = o.latest(r.Object); o.sees(r.Object) {
			reports = append(reports, report{r, reader})
		}
	}
	for _, r := range o.State.Feeders() {
		add(r, nil)
	}
	for _, reader := range o.State.Flows() {
		for _, r := range reader.Flow.Sources() {
			add(r, reader.Object)
		}
	}
	return reports
}

func (o Observer) sinks() (reports []report) {
	for _, stored := range o.flows() {
		if stored.Object.Kind == ast.Sink {
			r := o.State.Sink(stored.Object.ID)
			r.Object = stored.Object
			reports = append(reports, report{Report: r})
		}
	}
	return reports
}

// status also returns the error that keeps it from going on now, if any.
func (r report) status() (string, error) {
	switch {
	case r.Err != nil:
		return "stopped", r.Err
	case r.Held != nil:
		return "held", r.Held
	case r.Ended:
		return "ended", nil
	case r.Failing:
		return "retrying", r.LastError
	}
	return "running", nil
}

func (o Observer) listSources(_ context.Context, rows *pgcatalog.Rows) error {
	for _, r := range o.sources() {
		var reader any
		if r.reader != nil && o.sees(r.reader) {
			reader = r.reader.Name
		}
		o.addReport(rows, r, r.Object.Name, reader)
	}
	return nil
}

func (o Observer) listSinks(_ context.Context, rows *pgcatalog.Rows) error {
	for _, r := range o.sinks() {
		o.addReport(rows, r, r.Object.Name)
	}
	return nil
}

func (o Observer) addReport(rows *pgcatalog.Rows, r report, names ...any) {
	status, err := r.status()
	if r.Err != nil || r.Held != nil {
		r.LastError, r.FailedAt = err, time.Time{}
	}
	named, _ := option.Find(connector.OptionsOf(r.Object.Options), "connector")
	rows.Add(append(names, named.Value, status, r.Lag, o.failure(r.Object, r.LastError), r.FailedAt, r.Object.Schema)...)
}

// listRejections is only for those who may act as the owner: a record has fields that no column shows.
func (o Observer) listRejections(_ context.Context, rows *pgcatalog.Rows) error {
	for _, object := range o.State.Catalog.Objects() {
		if !o.Rights.Owns(object) {
			continue
		}
		for _, r := range o.Runtime.Rejections.Of(object.ID) {
			cause := *r.Cause
			cause.Where = ""
			rows.Add(object.Name, r.Cause.Where, cause.Code, summarize(&cause), r.Record, r.At)
		}
	}
	return nil
}
