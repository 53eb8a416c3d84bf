package session

import (
	"context"

	model "github.com/prometheus/client_model/go"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/engine/system"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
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
	for _, r := range system.Relations {
		liveRelations[r.ID] = liveRelation{r.Relation, func(x *execution, rows *pgcatalog.Rows) error { return r.List(x.observer(), x.ctx, rows) }}
	}
}

func (x *execution) observer() system.Observer {
	return system.Observer{Runtime: x.runtime, State: x.state, Rights: x.began.Rights}
}

// Metrics returns those that the session's role may see.
func (s *Session) Metrics(ctx context.Context) (_ []*model.MetricFamily, err error) {
	defer sqlerr.Recover(&err)
	state := s.runtime.Pin()
	defer s.runtime.Unpin(state)
	return system.Observer{Runtime: s.runtime, State: state, Rights: permit.New(s.identity(), state.Catalog).Rights}.Metrics(ctx)
}
