package system

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/sqlerr"
)

// watchEvery also bounds how often anything is logged, however fast it fails and recovers.
const watchEvery = time.Second

// A part of the engine is what may fail and recover: a view, a sink, one reading of a source or, if zero, the disk.
type part struct{ object, reader catalog.ID }

// A trouble is what is logged of a part's failure.
type trouble struct {
	failing, recovered string
	names              []any
	cause              *sqlerr.Error
}

// Watch logs each part that begins to fail or recovers, until ctx ends. It looks at what the relations show, so no
// part has to report for itself.
func Watch(ctx context.Context, r *runtime.Runtime, log *slog.Logger) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var known map[part]trouble
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if troubles, err := findTroubles(r); err == nil { // or else it has met a bug, which has been logged
			logChanges(log, known, troubles, r.State().Catalog)
			known = troubles
		}
	}
}

func findTroubles(r *runtime.Runtime) (_ map[part]trouble, err error) {
	defer sqlerr.Recover(&err)
	o, troubles := Observer{Runtime: r, State: r.Pin(), seesAll: true}, map[part]trouble{}
	defer r.Unpin(o.State)
	note := func(noun string, object, reader *catalog.Object, err error) {
		if err == nil {
			return
		}
		p, names := part{object: object.ID}, []any{"schema", object.Schema, "name", object.Name}
		if reader != nil {
			p.reader, names = reader.ID, append(names, "reader", reader.Name)
		}
		troubles[p] = trouble{"a " + noun + " is failing", "a " + noun + " has recovered", names, runtime.Blame(err, object)}
	}
	for _, stored := range o.flows() {
		note(stored.Object.Noun(), stored.Object, nil, stored.Flow.Trouble(o.State.Epoch))
	}
	for _, r := range o.sinks() {
		_, err := r.status()
		note("sink", r.Object, nil, err)
	}
	for _, r := range o.sources() {
		_, err := r.status()
		note("source", r.Object, r.reader, err)
	}
	if err := o.Runtime.Store.CheckFloor(); err != nil {
		troubles[part{}] = trouble{"writes are refused", "the disk has room again", nil, sqlerr.From(err)}
	}
	return troubles, nil
}

// logChanges leaves out an error's detail, which may quote a row, and says nothing of what has been dropped.
func logChanges(log *slog.Logger, before, after map[part]trouble, c *catalog.Catalog) {
	exists := func(p part) bool { return p == part{} || c.ByID(cmp.Or(p.reader, p.object)) != nil }
	for p, t := range after {
		if was, known := before[p]; exists(p) && (!known || was.cause.Code != t.cause.Code) {
			log.With(t.names...).Error(t.failing, "code", t.cause.Code, "cause", t.cause.Message, "where", t.cause.Where)
		}
	}
	for p, t := range before {
		if _, still := after[p]; exists(p) && !still {
			log.Info(t.recovered, t.names...)
		}
	}
}
