package ordered

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/operator/ranked"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A topN keeps each row until it is retracted or, if none can be, until it is pushed out of the first Offset+Count.
type topN struct {
	*plan.TopN
	*ranked.Rows
	quota ranked.Quota
	// tiesEnd has, if ties can be retracted, where each partition's output ended, if that was past the quota.
	tiesEnd map[int32]int64

	was, now ranked.Span // the positions in the output, of the partition that is being compared

	ids          []ranked.ID // of the changes yet to be emitted
	weights      []int64
	numbers      []int64
	rows, result vector.Batch
}

// NewTopN returns the operator that keeps the first rows of each partition.
func NewTopN(env *kit.Env, op *plan.TopN, input []vector.Kind) exec.Operator {
	t := &topN{
		TopN: op, Rows: ranked.New(input, op.Partition, op.Keys, env.Durable && op.Mode != plan.Once),
		tiesEnd: map[int32]int64{},
	}
	t.quota = ranked.Quota{Rows: math.MaxInt64, WithTies: op.WithTies, Evicted: t.evicted}
	if allTie := op.WithTies && len(op.Keys) == 0; op.Count != plan.None && !allTie {
		t.quota.Rows = op.Offset + min(op.Count, math.MaxInt64-op.Offset)
	}
	t.was = ranked.Span{Start: op.Offset, End: t.quota.Rows}
	if op.WithTies && op.Mode != plan.Retracting {
		t.was.End = math.MaxInt64 // only rows that tie are kept past the quota
	}
	t.now = t.was
	return t
}

func (t *topN) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	switch {
	case t.Count == 0:
	case t.Mode == plan.Retracting:
		t.Add(b)
	default:
		t.AddLeaders(b, &t.quota)
	}
	return nil
}

func (t *topN) evicted(id ranked.ID, position, copies int64) {
	t.change(id, t.was.Overlap(position, copies), ranked.Span{})
}

func (t *topN) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd || t.Mode == plan.Once && !p.Ended {
		return nil
	}
	for _, partition := range t.Touched() {
		t.findTies(partition)
		t.Walk(partition, t.compare)
		if len(t.ids) >= vector.BatchRows {
			if err := t.flush(out); err != nil {
				return err
			}
		}
	}
	if err := t.flush(out); err != nil || t.Mode == plan.Once {
		return err
	}
	t.tiesEnd = renumberedMap(t.tiesEnd, t.Settle())
	return nil
}

// findTies extends was and now over the peers of the last row in a partition's quota.
func (t *topN) findTies(partition int32) {
	if !t.WithTies || t.Mode != plan.Retracting {
		return
	}
	t.was.End, t.now.End = max(t.tiesEnd[partition], t.quota.Rows), t.quota.Rows
	delete(t.tiesEnd, partition)
	if _, size := t.Size(partition); size > t.quota.Rows {
		t.now.End = t.Peers(partition, t.quota.Rows-1).End
	}
	if t.now.End > t.quota.Rows {
		t.tiesEnd[partition] = t.now.End
	}
}

// compare notes how a row's part in the output has changed, and skips a subtree in which none has.
func (t *topN) compare(e *ranked.Entry, was, now int64) bool {
	before, after := t.was.Overlap(was, e.Was), t.now.Overlap(now, e.Count)
	if before.Len() == 0 && after.Len() == 0 {
		return false
	}
	if e.IsRow() {
		t.change(e.ID, before, after)
	}
	sameRows := before.Start-was == after.Start-now && before.Len() == after.Len()
	return e.Changed() || !sameRows || t.Numbered && was != now
}

// change notes that a row's copies in the output have moved from some positions to others.
func (t *topN) change(id ranked.ID, before, after ranked.Span) {
	if t.Numbered || t.Mode == plan.Once {
		t.changeEach(id, before, after, -1)
		t.changeEach(id, after, before, 1)
	} else if weight := after.Len() - before.Len(); weight != 0 {
		t.ids, t.weights = append(t.ids, id), append(t.weights, weight)
	}
}

func (t *topN) changeEach(id ranked.ID, positions, except ranked.Span, weight int64) {
	for position := positions.Start; position < positions.End; position++ {
		if position >= except.Start && position < except.End {
			position = except.End - 1
			continue
		}
		t.ids, t.weights, t.numbers = append(t.ids, id), append(t.weights, weight), append(t.numbers, position+1)
	}
}

func (t *topN) flush(out exec.Emitter) error {
	for first, end := 0, 0; first < len(t.ids); first = end {
		// The last batch takes the few rows by which a partition overran it.
		if end = first + vector.BatchRows; len(t.ids)-end < vector.BatchRows {
			end = len(t.ids)
		}
		t.Read(t.ids[first:end], &t.rows)
		if weights := t.weights[first:end]; slices.ContainsFunc(weights, func(w int64) bool { return w != 1 }) {
			t.rows.Weights = append(t.rows.Weights, weights...)
		}
		b := &t.rows
		if t.Numbered {
			b = kit.Widened(&t.result, b, &vector.Vector{Kind: vector.Int8, Words: t.numbers[first:end]})
		}
		if err := out.Emit(b); err != nil {
			return err
		}
	}
	t.ids, t.weights, t.numbers = t.ids[:0], t.weights[:0], t.numbers[:0]
	return nil
}

func (t *topN) Load(_ int, b *vector.Batch) error {
	t.Add(b)
	return nil
}

func (t *topN) Resume(int64) error {
	for _, partition := range t.Touched() {
		t.findTies(partition)
	}
	t.tiesEnd = renumberedMap(t.tiesEnd, t.SettleLoaded())
	return nil
}

// renumberedMap returns the entries of m whose keys are in kept, by their place there, or m itself if kept is nil.
func renumberedMap[V any](m map[int32]V, kept []int32) map[int32]V {
	if kept == nil || len(m) == 0 {
		return m
	}
	result := make(map[int32]V, len(m))
	for id, old := range kept {
		if value, found := m[old]; found {
			result[int32(id)] = value
		}
	}
	return result
}

func (*topN) CanDrain() bool { return true }

func (t *topN) Drain(write func(input int, b *vector.Batch) error) error {
	t.Settle()
	return t.Save(true, func(_ int, b *vector.Batch) error { return write(0, b.Flattened()) })
}
