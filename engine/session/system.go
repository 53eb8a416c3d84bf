package session

import (
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A liveRelation is built in, and has its rows listed anew for each scan.
type liveRelation struct {
	*pgcatalog.Relation
	list func(*execution, *pgcatalog.Rows) error
}

var liveRelations = map[catalog.ID]liveRelation{}

// declareLive is pgcatalog.Declare for a liveRelation. It is called from an init function.
func declareLive(oid catalog.ID, qualifiedName, columns string, list func(*execution, *pgcatalog.Rows) error) {
	liveRelations[oid] = liveRelation{pgcatalog.Declare(oid, qualifiedName, columns), list}
}

func (x *execution) scanBuiltIn(o *catalog.Object, columns []int) (chunks []relation.Chunk, err error) {
	var batches []*vector.Batch
	if live, isLive := liveRelations[o.ID]; isLive {
		rows := live.NewRows()
		if err := live.list(x, rows); err != nil {
			return nil, err
		}
		batches = rows.Read(&x.scope, columns)
	} else {
		scope := x.scope
		scope.OmitsMatviews = o.Schema == catalog.InformationSchema && x.Setting(setting.MatviewsListed) == "off"
		batches = scope.Scan(o, columns)
	}
	for _, b := range batches {
		chunks = append(chunks, relation.Chunk{Len: b.Len, Read: func() (*vector.Batch, error) { return b, nil }})
	}
	return chunks, nil
}

// Measure implements pgcatalog.Storage.
func (x *execution) Measure(o *catalog.Object) (rows, bytes int64) {
	if o.IsConnected() || o.IsBuiltIn() {
		return 0, 0
	}
	for _, layer := range x.layers(o) {
		for _, segment := range layer.Log.Segments() {
			bytes += segment.Bytes
		}
	}
	return int64(x.estimateRows(o)), bytes
}

func init() {
	declareLive(1, "streamsql.views", "name text, kind text, watermark timestamp, late_rows int8, state_rows int8, error text", (*execution).listViews)
}

// listViews waits for each view to catch up.
func (x *execution) listViews(rows *pgcatalog.Rows) error {
	for _, stored := range x.state.Flows() {
		if !x.began.rights.Sees(stored.Object) {
			continue
		}
		var watermark, failure any
		if err := x.awaitView(stored.Flow); err != nil {
			failure = summarize(failureSeenBy(x.began.rights, stored.Object, err))
		}
		if err := x.ctx.Err(); err != nil {
			return err
		}
		status := stored.Flow.Status()
		if status.Watermark != window.Start {
			watermark = status.Watermark
		}
		rows.Add(stored.Object.Name, stored.Object.Noun(), watermark, status.LateRows, status.StateRows, failure)
	}
	return nil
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
