// Package subscription sends the changes of a table, stream or materialized view to clients.
//
// A subscription is a position in the relation's log, and has no dataflow and no queue. It reads on its client's
// goroutine, at its client's pace, so a slow one holds up nobody. It keeps no history from being forgotten
// either: one that falls too far behind gets an error.
package subscription

import (
	"context"
	"sync"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/storage"
)

// A Hub has a feed for each relation that has subscribers. It is safe for concurrent use.
type Hub struct {
	durable func() storage.Epoch

	mu    sync.Mutex
	feeds map[*relation.Relation]*feed
}

// NewHub returns a hub. durable gives the last epoch that is whole in the logs of tables and streams.
func NewHub(durable func() storage.Epoch) *Hub {
	return &Hub{durable: durable, feeds: map[*relation.Relation]*feed{}}
}

// End gives a relation's subscribers the changes that it has had, and then an error.
func (h *Hub) End(id catalog.ID, cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for rows, f := range h.feeds {
		if f.Object.ID == id {
			f.stop(cause)
			delete(h.feeds, rows)
		}
	}
}

func (h *Hub) join(stored flow.Stored) *feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.feeds[stored.Rows]
	if f == nil {
		ctx, stop := context.WithCancelCause(context.Background())
		f = &feed{Stored: stored, durable: h.durable, stop: stop}
		f.latest.Store(&news{stale: make(chan struct{})})
		h.feeds[stored.Rows] = f
		go f.run(ctx)
	}
	f.users++
	return f
}

func (h *Hub) leave(f *feed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.users--; f.users == 0 && h.feeds[f.Rows] == f {
		f.stop(nil)
		delete(h.feeds, f.Rows)
	}
}
