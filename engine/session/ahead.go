package session

import (
	"cmp"
	"context"

	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// aheadBytes is about how much a continuous query may emit that its paused cursor has yet to take.
const aheadBytes = 1 << 20

// runContinuous runs a continuous query. A cursor's goes on between fetches, on a goroutine of its own, so that FLUSH STREAM
// finds its windows and a fetch takes all the emissions that are ready, as one.
func (x *execution) runContinuous(graph *plan.Graph, labels flow.Labeller, deliver func([]*vector.Batch) error) error {
	if _, pauses := x.client.(*relay); !pauses {
		return x.runtime.Follow(x.ctx, graph, labels, deliver, x.censoredNotice)
	}
	ctx, cancel := context.WithCancel(x.ctx)
	defer cancel()
	box := mailbox{ready: make(chan []*vector.Batch, 1)}
	notices := make(chan *sqlerr.Error, 1)
	notify := func(notice *sqlerr.Error) error {
		notices <- notice
		return context.Cause(ctx)
	}
	var queryErr, deliveryErr error
	go func() {
		defer close(box.ready)
		queryErr = x.runtime.Follow(ctx, graph, labels, func(emission []*vector.Batch) error { return box.put(ctx, emission) }, notify)
	}()
	for open := true; open; {
		var emission []*vector.Batch
		select {
		case notice := <-notices:
			deliveryErr = cmp.Or(deliveryErr, x.censoredNotice(notice))
		case emission, open = <-box.ready:
			if open && deliveryErr == nil {
				deliveryErr = deliver(emission)
			}
		}
		if deliveryErr != nil {
			cancel()
		}
	}
	if deliveryErr != nil {
		return deliveryErr
	}
	return queryErr
}

// A mailbox joins emissions until they are taken.
type mailbox struct {
	ready chan []*vector.Batch
	bytes int // of what was last put there
}

func (m *mailbox) put(ctx context.Context, emission []*vector.Batch) error {
	bytes := 0
	for _, b := range emission {
		bytes += b.Size() + 128*len(b.Columns) // a small batch is mostly headers
	}
	if m.bytes < aheadBytes {
		select {
		case earlier := <-m.ready:
			emission, bytes = append(earlier, emission...), m.bytes+bytes
		default:
		}
	}
	m.bytes = bytes
	select {
	case m.ready <- emission:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
