package exec

import "github.com/streamsql/streamsql/window"

// A Restartable operator can take a second input, as if it had had none.
type Restartable interface {
	Restart()
}

func (output) Restart() {}

// Restart makes a dataflow that has run without an error as good as new, if all of its operators allow that.
func (d *Dataflow) Restart() bool {
	for i := range d.nodes {
		n := &d.nodes[i]
		for w := range n.tasks {
			t := &n.tasks[w]
			if op, ok := t.op.(Restartable); ok {
				op.Restart()
			} else if t.op != nil {
				return false
			}
			t.owed, t.satisfied = false, false
		}
		n.progress = Progress{Watermark: window.Start}
	}
	d.ctx, d.started = nil, false
	return true
}
