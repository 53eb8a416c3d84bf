package exec

import (
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
)

// keyGroups is the fixed number of shares into which keys are dealt. Each worker owns a range of them.
const keyGroups = 1 << spill.KeyGroupBits

// An outlet is one worker's end of an edge.
type outlet struct {
	input  int
	direct *task // if rows stay on the worker; otherwise they are posted
	router router
	toAll  bool
	boxes  []mailbox // one for each worker that may get rows
}

func newOutlet(edge plan.Edge, input int, targets []task, worker int, space *spill.Space) outlet {
	if edge.Exchange == plan.Forward || len(targets) == 1 {
		return outlet{input: input, direct: &targets[worker]}
	}
	if edge.Exchange == plan.Gather {
		targets = targets[:1]
	}
	o := outlet{input: input, router: router{keys: edge.Keys}, toAll: edge.Exchange == plan.Broadcast, boxes: make([]mailbox, len(targets))}
	for w := range targets {
		if o.boxes[w].input = input; space != nil {
			o.boxes[w].store, o.boxes[w].room = space.Store, int(space.Pool.Limit()/16)/len(targets)
		}
		targets[w].inbox = append(targets[w].inbox, &o.boxes[w])
	}
	return o
}

func (o *outlet) post(b *vector.Batch, sequence int) error {
	var shares [][]int32
	if !o.toAll {
		shares = o.router.route(b, len(o.boxes))
	}
	for w := range o.boxes {
		rows := vector.Identity(b.Len)
		if !o.toAll {
			rows = shares[w]
		}
		if err := o.boxes[w].add(b, rows, sequence); err != nil {
			return err
		}
	}
	return nil
}

// A router deals rows to the owners of their keys.
type router struct {
	keys    []int
	columns []*vector.Vector
	hashes  []uint64
	shares  [][]int32
}

// route returns the rows of b that go to each worker.
func (r *router) route(b *vector.Batch, workers int) [][]int32 {
	if r.shares == nil {
		r.shares = make([][]int32, workers)
	}
	if workers == 1 {
		r.shares[0] = vector.Identity(b.Len)
		return r.shares
	}
	for w := range r.shares {
		r.shares[w] = r.shares[w][:0]
	}
	r.columns = b.Pick(r.keys, r.columns)
	r.hashes = vector.Hash(r.columns, b.Len, r.hashes)
	for row, hash := range r.hashes {
		owner := hash % keyGroups * uint64(workers) / keyGroups
		r.shares[owner] = append(r.shares[owner], int32(row))
	}
	return r.shares
}
