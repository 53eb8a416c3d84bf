package exec

import (
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// eachOf calls visit on every worker's operator for a node, if it is a T.
func eachOf[T any](n *node, visit func(T) error) error {
	for w := range n.tasks {
		if op, ok := n.tasks[w].op.(T); ok {
			if err := visit(op); err != nil {
				return err
			}
		}
	}
	return nil
}

// StateRows is how many rows a node keeps.
func (d *Dataflow) StateRows(node int) (rows int) {
	for w := range d.nodes[node].tasks {
		rows += stateRows(d.nodes[node].tasks[w].op)
	}
	return rows
}

func stateRows(op Operator) int {
	if keeper, ok := op.(interface{ StateRows() int }); ok {
		return keeper.StateRows()
	}
	return 0
}

// Save gives a node's state on all workers, as Stateful's Save does.
func (d *Dataflow) Save(node int, whole bool, write func(part int, b *vector.Batch) error) error {
	return eachOf(&d.nodes[node], func(op Stateful) error { return op.Save(whole, write) })
}

// Load deals saved rows to the workers that now own them.
func (d *Dataflow) Load(node, part int, b *vector.Batch) error {
	n := &d.nodes[node]
	r, workers := router{}, 1
	if edge := n.From[part]; edge.Exchange == plan.Keyed {
		r.keys, workers = vector.Positions(len(edge.Keys)), len(d.workers)
	}
	var share vector.Batch
	for w, rows := range r.route(b, workers) {
		if len(rows) == 0 {
			continue
		}
		share.Gather(b, rows)
		if err := n.tasks[w].op.(Stateful).Load(part, &share); err != nil {
			return err
		}
	}
	return nil
}

// Shelve is Shelving's for a node on all workers, or returns nil if its operator is not Shelving.
func (d *Dataflow) Shelve(node int) (Shelved, error) {
	var workers []Shelved
	err := eachOf(&d.nodes[node], func(op Shelving) error {
		shelved, err := op.Shelve()
		workers = append(workers, shelved)
		return err
	})
	if workers == nil || err != nil {
		return nil, err
	}
	parts := make([]spill.Runs, len(d.nodes[node].From))
	return func() ([]spill.Runs, error) {
		for _, shelved := range workers {
			own, err := shelved()
			if err != nil {
				return nil, err
			}
			for part, runs := range own {
				parts[part] = append(parts[part], runs...)
			}
		}
		return parts, nil
	}, nil
}

// Unshelve gives a node one part of what it shelved.
func (d *Dataflow) Unshelve(node, part int, runs spill.Runs) {
	for _, t := range d.nodes[node].tasks {
		if op, ok := t.op.(Shelving); ok {
			op.Unshelve(part, runs)
		}
	}
}

type resumer interface{ Resume(watermark int64) error }

// Resume follows the last Load, once the inputs have the watermarks and ends that they had at the last Save.
func (d *Dataflow) Resume() error {
	d.propagate(true)
	for i := range d.nodes {
		n := &d.nodes[i]
		if err := eachOf(n, func(op resumer) error { return op.Resume(n.progress.Watermark) }); err != nil {
			return err
		}
	}
	return nil
}

// Deadline is the watermark that the given inputs need, to close all that is open on them and holds a row from
// no later than horizon. lags has an entry for each: how far it trails the watermark that is being asked about.
func (d *Dataflow) Deadline(lags map[int]int64, horizon int64) (int64, error) {
	deadline := int64(window.Start)
	err := d.eachTimed(lags, func(op Timed, lag int64) error {
		own, err := op.Deadline(horizon)
		if own != window.Start {
			deadline = max(deadline, own+lag)
		}
		return err
	})
	return deadline, err
}

// eachTimed visits the Timed operators that the inputs in lags reach, with how far each one's watermark trails.
func (d *Dataflow) eachTimed(lags map[int]int64, visit func(op Timed, lag int64) error) error {
	behind := make([]int64, len(d.nodes)) // of each node's output, or plan.None if those inputs do not reach it
	for i := range d.nodes {
		n := &d.nodes[i]
		lag, reached := lags[i]
		for _, edge := range n.From {
			lag, reached = max(lag, behind[edge.Node]), reached || behind[edge.Node] != plan.None
		}
		if behind[i] = lag + n.Lag; !reached {
			behind[i] = plan.None
		} else if err := eachOf(n, func(op Timed) error { return visit(op, lag) }); err != nil {
			return err
		}
	}
	return nil
}
