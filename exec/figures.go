package exec

import (
	"time"

	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/vector"
)

// Figures say what a node has done, on all workers. A retraction counts as a row.
type Figures struct {
	RowsIn, RowsOut int64
	// StateRows and StateBytes are what it keeps: now or, after Profile, at the most. The bytes are those in memory.
	StateRows, StateBytes int64
	Watermark             int64
	// Time leaves out that of the nodes after it. It is zero without Profile.
	Time time.Duration
}

// Figures returns those of the graph's nodes. It is called between steps.
func (d *Dataflow) Figures() []Figures {
	all := make([]Figures, len(d.nodes)-1)
	for i := range all {
		n, f := &d.nodes[i], &all[i]
		for w := range n.tasks {
			t, p := &n.tasks[w], new(profile)
			if d.profiles != nil {
				p = &d.profiles[i][w]
			} else {
				p.weigh(t.op)
			}
			f.RowsIn, f.RowsOut, f.Time = f.RowsIn+t.rowsIn, f.RowsOut+t.rowsOut, f.Time+p.time
			f.StateRows, f.StateBytes = f.StateRows+p.rows, f.StateBytes+p.bytes
		}
		if len(n.From) == 0 {
			f.RowsIn, f.Watermark = f.RowsOut, n.given
		} else {
			f.Watermark = n.progress.Watermark
		}
	}
	return all
}

// Profile has a snapshot's dataflow time its nodes and weigh them at every step. It is called before the first.
func (d *Dataflow) Profile() {
	d.profiles = make([][]profile, len(d.nodes))
	for i := range d.nodes {
		d.profiles[i] = make([]profile, len(d.workers))
		for w := range d.workers {
			if t := &d.nodes[i].tasks[w]; t.op != nil {
				t.op = &profiled{op: t.op, profile: &d.profiles[i][w], task: t}
			}
		}
	}
}

// A profile is one task's time, and the most that it has kept.
type profile struct {
	time        time.Duration
	rows, bytes int64
}

func (p *profile) addSince(began time.Time) { p.time += time.Since(began) }

// weigh measures an operator as its gauge does, but however small it is.
func (p *profile) weigh(op Operator) {
	if _, weightless := op.(Weightless); !weightless {
		p.rows, p.bytes = max(p.rows, int64(stateRows(op))), max(p.bytes, memory.SizeOf(op))
	}
}

func (d *Dataflow) profiled(morsels []Morsel) []Morsel {
	timed := make([]Morsel, len(morsels))
	for i, m := range morsels {
		timed[i] = Morsel{m.Input, func(worker int) (*vector.Batch, error) {
			defer d.profiles[m.Input][worker].addSince(time.Now())
			return m.Read(worker)
		}}
	}
	return timed
}

// profiled stands between a task and its operator, both ways, so that a dataflow with no profile reads no clock.
type profiled struct {
	*profile
	op   Operator
	task *task
}

func (p *profiled) Push(input int, b *vector.Batch, _ Emitter) error {
	defer p.addSince(time.Now())
	return p.op.Push(input, b, p)
}

func (p *profiled) Advance(progress Progress, _ Emitter) error {
	p.weigh(p.op)
	defer p.addSince(time.Now())
	return p.op.Advance(progress, p)
}

func (p *profiled) Emit(b *vector.Batch) error {
	began := time.Now()
	err := p.task.Emit(b)
	p.time -= time.Since(began)
	return err
}
