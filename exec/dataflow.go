package exec

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A Dataflow is a running graph. One goroutine at a time uses it, and is its first worker.
type Dataflow struct {
	_       memory.Apart
	nodes   []node // the graph's, then one that delivers the result
	stages  [][]int
	workers []worker
	adopt   func(*storage.Segment)

	ctx     context.Context // of the step that is running
	started bool
	// profiles has one for each node's task on each worker, once Profile has been called.
	profiles [][]profile
}

type node struct {
	plan.Node
	stage    int
	gathered bool // only the first worker has its rows
	progress Progress
	given    int64  // an input's watermark in the last step; its progress may be set between steps
	moved    bool   // progress has news in this step
	roused   bool   // it is advanced in the next step, news or none
	tasks    []task // one for each worker
}

// Config says how to run a graph.
type Config struct {
	Workers int
	// Build makes one worker's operator for a node that has inputs.
	Build func(n *plan.Node, worker, workers int) (Operator, error)
	// Output borrows each batch of the result, in arrival order, on the goroutine that called Step.
	Output func(*vector.Batch) error
	// Space, if set, bounds the memory that it takes.
	Space *spill.Space
}

// New prepares a graph to run.
func New(graph *plan.Graph, config Config) (*Dataflow, error) {
	d := &Dataflow{nodes: make([]node, len(graph.Nodes)+1), workers: make([]worker, config.Workers)}
	tasks := make([]task, len(d.nodes)*config.Workers)
	for i := range d.nodes {
		n := &d.nodes[i]
		n.tasks, n.progress.Watermark, n.given = tasks[i*config.Workers:][:config.Workers], window.Start, window.Start
		if i < len(graph.Nodes) {
			n.Node = graph.Nodes[i]
		} else {
			n.From = []plan.Edge{{Node: i - 1, Exchange: plan.Gather}}
		}
		if err := d.build(n, config); err != nil {
			return nil, err
		}
		d.connect(i, config.Space)
	}
	return d, nil
}

func (d *Dataflow) build(n *node, config Config) (err error) {
	for w := range n.tasks {
		t := &n.tasks[w]
		t.flow, t.worker = d, &d.workers[w]
		switch {
		case n.Op == nil:
			t.op = output(config.Output)
		case len(n.From) > 0:
			if t.op, err = config.Build(&n.Node, w, len(n.tasks)); err != nil {
				return err
			}
			t.watch(config.Space, n.Op)
			t.mayWiden = mayWiden(n.Op)
		}
	}
	return nil
}

// connect joins a node to its inputs, and puts it in the first stage that they allow.
func (d *Dataflow) connect(index int, space *spill.Space) {
	n := &d.nodes[index]
	n.gathered = len(n.From) > 0
	for input, edge := range n.From {
		from := &d.nodes[edge.Node]
		n.gathered = n.gathered && (edge.Exchange == plan.Gather || edge.Exchange == plan.Forward && from.gathered)
		if edge.InPlace || edge.Exchange == plan.Gather && from.gathered && len(n.From) == 1 {
			edge.Exchange = plan.Forward // saves a copy, and lets a limit stop an operator that would never end
		}
		n.stage = max(n.stage, from.stage)
		if edge.Exchange != plan.Forward && len(d.workers) > 1 {
			n.stage = max(n.stage, from.stage+1)
		}
		for w := range from.tasks {
			from.tasks[w].outlets = append(from.tasks[w].outlets, newOutlet(edge, input, n.tasks, w, space))
		}
	}
	if n.stage == len(d.stages) {
		d.stages = append(d.stages, nil)
	}
	d.stages[n.stage] = append(d.stages[n.stage], index)
}

// SetWatermark gives an input's watermark for the end of the next step.
func (d *Dataflow) SetWatermark(input int, watermark int64) {
	p := &d.nodes[input].progress
	p.Watermark = max(p.Watermark, watermark)
}

// End says that an input has no rows after those of the next step.
func (d *Dataflow) End(input int) {
	d.nodes[input].progress = Progress{Watermark: window.End, Ended: true}
}

// Progress says how far the result has come.
func (d *Dataflow) Progress() Progress { return d.nodes[len(d.nodes)-1].progress }

// Wanted says, for each node, whether more of its rows could change the result.
func (d *Dataflow) Wanted() []bool {
	wanted := make([]bool, len(d.nodes))
	wanted[len(wanted)-1] = true
	for i := len(d.nodes) - 1; i >= 0; i-- {
		n := &d.nodes[i]
		if !wanted[i] || n.satisfied() {
			continue
		}
		for _, edge := range n.From {
			wanted[edge.Node] = true
		}
	}
	return wanted
}

func (n *node) satisfied() bool {
	if len(n.From) > 0 && n.From[0].Exchange == plan.Gather {
		return n.tasks[0].satisfied
	}
	return !slices.ContainsFunc(n.tasks, func(t task) bool { return !t.satisfied })
}

// propagate works out every operator's Progress at the end of this step.
func (d *Dataflow) propagate(epochEnd bool) {
	for i := range d.nodes {
		n := &d.nodes[i]
		if len(n.From) == 0 {
			n.given = n.progress.Watermark
			continue
		}
		p := Progress{Watermark: window.End, Ended: true}
		for input, edge := range n.From {
			from := &d.nodes[edge.Node]
			if !edge.Aside {
				p.Watermark = min(p.Watermark, window.Before(from.progress.Watermark, from.Lag))
				p.Ended = p.Ended && from.progress.Ended
			}
			p.EndedInputs |= uint64(vector.BoolWord(from.progress.Ended)) << input
		}
		p.EpochEnd = epochEnd || p.Ended
		n.moved = !d.started || n.roused || p.Watermark != n.progress.Watermark || p.EndedInputs != n.progress.EndedInputs ||
			p.Ended != n.progress.Ended
		n.progress, n.roused = p, false
	}
	d.started = true
}

type output func(*vector.Batch) error

func (o output) Push(_ int, b *vector.Batch, _ Emitter) error { return o(b) }
func (output) Advance(Progress, Emitter) error                { return nil }
