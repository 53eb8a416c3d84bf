package exec

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// keyGroups is the fixed number of shares into which keys are dealt. Each worker owns a range of them.
const keyGroups = 1 << 10

// An outlet is one worker's end of an edge.
type outlet struct {
	input  int
	direct *task // if rows stay on the worker; otherwise they are posted
	router router
	toAll  bool
	boxes  []mailbox // one for each worker that may get rows
}

func newOutlet(edge plan.Edge, input int, targets []task, worker int) outlet {
	if edge.Exchange == plan.Forward || len(targets) == 1 {
		return outlet{input: input, direct: &targets[worker]}
	}
	if edge.Exchange == plan.Gather {
		targets = targets[:1]
	}
	o := outlet{input: input, router: router{keys: edge.Keys}, toAll: edge.Exchange == plan.Broadcast, boxes: make([]mailbox, len(targets))}
	for w := range targets {
		o.boxes[w].input = input
		targets[w].inbox = append(targets[w].inbox, &o.boxes[w])
	}
	return o
}

func (o *outlet) post(b *vector.Batch, sequence int) {
	if o.toAll {
		for w := range o.boxes {
			o.boxes[w].add(b, vector.Identity(b.Len), sequence)
		}
		return
	}
	for w, rows := range o.router.route(b, len(o.boxes)) {
		if len(rows) > 0 {
			o.boxes[w].add(b, rows, sequence)
		}
	}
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

// A mailbox holds copies of what one worker sent to another in this step.
type mailbox struct {
	input   int
	letters []letter // those past its length keep their memory for the next step
}

type letter struct {
	rows            *vector.Batch
	input, sequence int
}

func (m *mailbox) add(b *vector.Batch, rows []int32, sequence int) {
	last := len(m.letters) - 1
	if last < 0 || m.letters[last].sequence != sequence || m.letters[last].rows.Len+len(rows) > vector.BatchRows {
		last++
		m.letters = slices.Grow(m.letters, 1)[:last+1]
		l := &m.letters[last]
		if l.rows == nil {
			l.rows = vector.NewBatch(b.Kinds())
		}
		l.rows.Reset()
		l.input, l.sequence = m.input, sequence
	}
	m.letters[last].rows.Append(b, rows)
}

// receive pushes what was posted to the task, in the order of the morsels that it came from.
func (t *task) receive() error {
	const lettersKept = 64
	var letters []letter
	for _, box := range t.inbox {
		letters = append(letters, box.letters...)
		if box.letters = box.letters[:0]; cap(box.letters) > lettersKept {
			box.letters = nil
		}
	}
	slices.SortStableFunc(letters, func(a, b letter) int { return cmp.Compare(a.sequence, b.sequence) })
	for _, l := range letters {
		t.worker.sequence = l.sequence
		if err := t.push(l.input, l.rows); err != nil {
			return err
		}
	}
	return nil
}
