package grouped

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/vector"
)

// A partial passes its groups on when it has so many, or so much in their keys, so that they stay in the cache.
const partialGroups, partialKeyBytes = 16 << 10, 4 << 20

type partial struct {
	*plan.Partial
	gauge   memory.Gauge
	groups  *groups
	columns []*vector.Vector
	weights []int64

	gathered  int // how many rows the groups have
	ungrouped int // how many more go on each as a group of its own
	passed    vector.Batch
	// weighted says that some of the rows in groups may have been retractions.
	weighted bool
	ones     []int64
}

// NewPartial returns the operator that reduces rows to partial states.
func NewPartial(env *kit.Env, op *plan.Partial, input []vector.Kind) exec.Operator {
	keys := make([]vector.Kind, len(op.Keys))
	for i, key := range op.Keys {
		keys[i] = input[key]
	}
	specs := make([]aggregate.Spec, len(op.Calls))
	for i, call := range op.Calls {
		specs[i] = call.Spec
	}
	return &partial{Partial: op, gauge: env.Space.Gauge(plan.Name(op), env.Wake), groups: newGroups(keys, specs)}
}

func (p *partial) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	err := p.take(b, out)
	if err == nil && p.gauge.Due(b) {
		err = p.gauge.Measure(p, true)
	}
	if err != nil {
		return err
	}
	return p.Relieve(out)
}

// Relieve passes the groups on early, and gives up the room that it keeps for them.
func (p *partial) Relieve(out exec.Emitter) error {
	if !p.gauge.Pressed() {
		return nil
	}
	defer p.Close()
	err := p.Advance(exec.Progress{}, out)
	p.groups, p.passed = newGroups(p.groups.table.Keys.Kinds(), p.groups.specs), vector.Batch{}
	return err
}

func (p *partial) Close() { p.gauge.Close() }

func (p *partial) take(b *vector.Batch, out exec.Emitter) error {
	p.columns, p.weighted = b.Pick(p.Keys, p.columns), p.weighted || len(b.Weights) > 0
	if p.ungrouped > 0 {
		return p.passOn(b, out)
	}
	p.add(p.groups.find(p.columns, b.Len), b)
	if p.gathered += b.Len; p.groups.len() < partialGroups && p.groups.table.Keys.Size() < partialKeyBytes {
		return nil
	}
	return p.Advance(exec.Progress{}, out)
}

func (p *partial) add(ids []int32, b *vector.Batch) {
	for i, call := range p.Calls {
		p.columns = b.Pick(call.Columns, p.columns)
		p.groups.accumulators[i].Add(ids, p.columns, p.weightsFor(call, b))
	}
}

// passOn spares the hash table when few rows share a key.
func (p *partial) passOn(b *vector.Batch, out exec.Emitter) error {
	g, ids := p.groups, vector.Identity(b.Len)
	p.passed.Columns, p.passed.Len = append(b.Pick(p.Keys, p.passed.Columns), g.exported.Columns[g.keys():]...), b.Len
	for _, accumulator := range g.accumulators {
		accumulator.Resize(b.Len)
	}
	p.add(ids, b)
	for i, accumulator := range g.accumulators {
		accumulator.Export(ids, p.passed.Columns[g.bounds[i]:g.bounds[i+1]])
		accumulator.Resize(0)
	}
	p.ungrouped -= b.Len
	return p.emit(&p.passed, out)
}

// weightsFor gives a weight of zero to the rows that a call's filter leaves out.
func (p *partial) weightsFor(call plan.Call, b *vector.Batch) []int64 {
	if call.Filter == plan.None {
		return b.Weights
	}
	passed := b.Columns[call.Filter].Words
	if len(b.Weights) == 0 {
		return passed
	}
	p.weights = p.weights[:0]
	for row, weight := range b.Weights {
		p.weights = append(p.weights, weight*passed[row])
	}
	return p.weights
}

func (p *partial) Advance(_ exec.Progress, out exec.Emitter) error {
	if p.groups.len() == 0 {
		return nil
	}
	if p.gathered >= 2*vector.BatchRows && 4*p.groups.len() > 3*p.gathered {
		p.ungrouped = 16 * p.gathered // and then grouping is tried again
	}
	p.gathered = 0
	defer p.groups.reset()
	defer func() { p.weighted = false }()
	return p.groups.exportAll(vector.Identity(p.groups.len()), func(b *vector.Batch) error { return p.emit(b, out) })
}

// emit gives groups weights of one if they may hold retractions, which tells a pager to wait until they are whole.
func (p *partial) emit(b *vector.Batch, out exec.Emitter) error {
	if b.Weights = nil; p.weighted {
		for len(p.ones) < b.Len {
			p.ones = append(p.ones, 1)
		}
		b.Weights = p.ones[:b.Len]
	}
	return out.Emit(b)
}
