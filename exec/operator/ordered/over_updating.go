package ordered

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// An updatingOver keeps each row until it is retracted, and no results. It evaluates the stretches around an
// epoch's changes twice, as they were and as they are, and emits the difference.
type updatingOver struct {
	*ranked.Rows
	env       *kit.Env
	evaluator *frame.Evaluator
	stretcher stretcher
	summaries summaries

	was, now overInput
	// netted numbers each pair of a row's ID and its results, and weights has the net change to each.
	netted  *keytable.Table
	weights []int64

	ids                      []ranked.ID
	numbers                  []int32
	idColumn                 vector.Vector
	rows, keyed, share, wide vector.Batch
}

// An overInput is stretches that wait to be evaluated.
type overInput struct {
	ids   []ranked.ID
	parts []frame.Part
}

func newUpdatingOver(env *kit.Env, op *plan.Over, evaluator *frame.Evaluator, input, output []vector.Kind) *updatingOver {
	rows := ranked.New(input, op.Partition, op.Keys, env.Durable)
	return &updatingOver{
		Rows: rows, env: env, evaluator: evaluator,
		stretcher: stretcher{rows: rows, reach: frame.NewReach(op, input)},
		summaries: summaries{rows: rows, evaluator: evaluator, marks: map[int32][]frame.Summary{}},
		netted:    keytable.NewExact(append([]vector.Kind{vector.Int8}, output[len(input):]...)),
		idColumn:  vector.Vector{Kind: vector.Int8},
	}
}

func (o *updatingOver) Push(input int, b *vector.Batch, _ exec.Emitter) error {
	return o.Load(input, b)
}

func (o *updatingOver) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd {
		return nil
	}
	for _, partition := range o.Touched() {
		for _, s := range o.stretcher.stretches(partition) {
			o.enqueue(partition, s)
		}
		if len(o.was.ids)+len(o.now.ids) >= overRows {
			if err := o.emitChanges(out); err != nil {
				return err
			}
		}
	}
	err := o.emitChanges(out)
	o.summaries.marks = renumberedMap(o.summaries.marks, o.Settle())
	return err
}

func (o *updatingOver) enqueue(partition int32, s stretch) {
	var head ranked.Span
	var omitted frame.Summary
	if reach := o.stretcher.reach; reach.Running {
		head.End = min(reach.Head, s.now.Start)
		omitted.Rows = s.now.Start - head.End
		if reach.Summarized {
			omitted = o.summaries.after(partition, reach.Head, omitted.Rows)
		}
	}
	add := func(in *overInput, span ranked.Span, past bool) {
		start := len(in.ids)
		in.ids = o.List(o.List(in.ids, partition, head, past), partition, span, past)
		if len(in.ids) > start {
			in.parts = append(in.parts, frame.Part{Start: int32(start), End: int32(len(in.ids)), Omitted: omitted})
		}
	}
	add(&o.was, s.was, true)
	add(&o.now, s.now, false)
}

func (o *updatingOver) emitChanges(out exec.Emitter) error {
	o.netted.Reset()
	o.weights = o.weights[:0]
	if err := o.evaluate(&o.was, -1); err != nil {
		return err
	}
	if err := o.evaluate(&o.now, 1); err != nil {
		return err
	}
	o.numbers = o.numbers[:0]
	for number, weight := range o.weights {
		if weight != 0 {
			o.numbers = append(o.numbers, int32(number))
		}
	}
	for numbers := range slices.Chunk(o.numbers, vector.BatchRows) {
		if err := out.Emit(o.changes(numbers)); err != nil {
			return err
		}
	}
	return nil
}

// evaluate empties in, and adds its results to netted.
func (o *updatingOver) evaluate(in *overInput, weight int64) error {
	if len(in.ids) == 0 {
		return nil
	}
	o.Read(in.ids, &o.rows)
	sound, err := evaluateOver(o.env, o.evaluator, &o.rows, in.parts, weight)
	words := o.idColumn.Resize(len(in.ids))
	for row, id := range in.ids {
		words[row] = int64(id)
	}
	kit.Widened(&o.keyed, &vector.Batch{Columns: []*vector.Vector{&o.idColumn}, Len: len(words)}, o.evaluator.Results...)
	for rows := range slices.Chunk(sound, vector.BatchRows) {
		o.share.Gather(&o.keyed, rows)
		o.numbers = o.netted.Insert(o.share.Columns, o.share.Len, o.numbers)
		o.weights = append(o.weights, make([]int64, o.netted.Len()-len(o.weights))...)
		for _, number := range o.numbers {
			o.weights[number] += weight
		}
	}
	in.ids, in.parts = in.ids[:0], in.parts[:0]
	return err
}

// changes returns the output for some entries of netted.
func (o *updatingOver) changes(numbers []int32) *vector.Batch {
	o.share.Gather(o.netted.Keys, numbers)
	o.ids = o.ids[:0]
	for _, id := range o.share.Columns[0].Words {
		o.ids = append(o.ids, ranked.ID(id))
	}
	o.Read(o.ids, &o.rows)
	for _, number := range numbers {
		o.rows.Weights = append(o.rows.Weights, o.weights[number])
	}
	return kit.Widened(&o.wide, &o.rows, o.share.Columns[1:]...)
}

func (o *updatingOver) Load(_ int, b *vector.Batch) error {
	o.stretcher.reach.Observe(b)
	o.Add(b)
	return nil
}

func (o *updatingOver) Resume(int64) error {
	o.summaries.marks = renumberedMap(o.summaries.marks, o.SettleLoaded())
	return nil
}
