package subscription

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
)

// queryLabels make a subscription of a continuous query, for a relation that stores no changes.
type queryLabels struct {
	Request
	nulls *vector.Batch // the rest of a progress row
}

// LabelsFor returns those for a query that gives _op and then all the columns of a relation.
func LabelsFor(o *catalog.Object, request Request) flow.Labeller {
	return queryLabels{request, nullRow(vector.Kinds(o.Shape()))}
}

func (l queryLabels) Label(epoch storage.Epoch, first bool, emission []*vector.Batch) (rows []*vector.Batch) {
	if first && !l.Snapshot {
		return nil
	}
	for _, b := range emission {
		rows = append(rows, numbered(epoch, b))
	}
	return rows
}

func (l queryLabels) Whole(epoch storage.Epoch) []*vector.Batch {
	if !l.Progress {
		return nil
	}
	return []*vector.Batch{labelled(epoch, progress, l.nulls)}
}
