package operator_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/match"
	"github.com/streamsql/streamsql/exec/operator/frame"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

var byOverKey = plan.TimeOrder{Partition: 1, Keys: []vector.SortKey{{Column: overKey}}}

// An orderedTrial runs an operator over a disorderly stream of overKinds, and checks it after every epoch against
// the rows that were on time.
type orderedTrial struct {
	op        plan.Op
	kinds     []vector.Kind
	recompute func(rows []row, watermark int64) []row
	final     bool
	// perKey bounds the state that a key may have once the watermark is far ahead.
	perKey int
	// large has enough rows and passing keys to be compacted.
	large bool
}

func (ot orderedTrial) run(t *testing.T, seed int) {
	r := &trialRun{t: t, seed: seed, rand: rand.New(rand.NewPCG(uint64(seed), 2)), result: bag{}}
	r.inputs, r.tables, r.watermarks = []int{0}, make([][]row, 1), []int64{0}
	r.trial = trial{mode: plan.Appending, appendOnly: ot.final, graph: &plan.Graph{Nodes: []plan.Node{
		scan(overKinds...),
		{Op: &plan.OnTime{Timing: plan.Timing{Time: overKey, Watermarked: true}}, From: []plan.Edge{{}}, Kinds: overKinds},
		{Op: ot.op, From: []plan.Edge{byLeading(1, 1)}, Kinds: ot.kinds},
	}}}
	r.recompute = func(inputs [][]row) []row { return ot.recompute(inputs[0], r.watermarks[0]) }
	r.start()
	steps, keys := 3, map[string]bool{}
	if ot.large {
		steps = 300
	}
	for r.epoch = range 10 {
		for n := r.rand.IntN(steps); n >= 0; n-- {
			advance(r, r.watermarks[0]+r.rand.Int64N(4), exec.Step{Morsels: ot.draw(r, keys), EpochEnd: n == 0})
		}
		if r.check(); r.rand.IntN(3) > 0 {
			if r.save(r.rand.IntN(4) == 0); r.rand.IntN(2) == 0 {
				r.restart()
			}
		}
	}
	advance(r, math.MaxInt32, exec.Step{EpochEnd: true})
	if r.check(); r.flow.StateRows(2) > ot.perKey*len(keys) {
		r.must(fmt.Errorf("%d rows are still kept for %d keys", r.flow.StateRows(2), len(keys)))
	}
	r.flow.End(0)
	advance(r, window.End, exec.Step{})
	r.check()
}

func advance(r *trialRun, watermark int64, step exec.Step) {
	r.watermarks[0] = watermark
	r.flow.SetWatermark(0, watermark)
	r.must(r.flow.Run(r.t.Context(), step))
}

func (ot orderedTrial) draw(r *trialRun, keys map[string]bool) []exec.Morsel {
	var changes []change
	watermark := int(r.watermarks[0])
	for range r.rand.IntN(10) {
		time, key := watermark+r.rand.IntN(8)-1, below(r.rand, 2)
		if ot.large {
			key = strconv.Itoa(watermark/3 + r.rand.IntN(3))
		}
		added := change{row{key, strconv.Itoa(time), below(r.rand, 3), below(r.rand, 10), "2", below(r.rand, 2)}, 1 + r.rand.Int64N(8)/7}
		for _, offset := range []int{-2, -5, 2, 5} {
			added.row = append(added.row, strconv.Itoa(time+offset))
		}
		if changes, keys[key] = append(changes, added), true; time >= watermark {
			r.tables[0] = append(r.tables[0], slices.Repeat([]row{added.row}, int(added.weight))...)
		}
	}
	b := changeBatch(overKinds, changes)
	b.Met = slices.Repeat(r.watermarks, b.Len)
	return []exec.Morsel{morselOf(0, b)}
}

func sealed(rows []row, watermark int64) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return int64(r.int(overKey)) >= watermark })
}

func TestTimedOver(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	for seed := 0; seed < 160; {
		over := &plan.Over{Partition: 1, Keys: byOverKey.Keys}
		for range 1 + r.IntN(2) {
			call := randomOverCall(r, randomFrame(r, true))
			call.Count = new(int64(2))
			for _, bound := range []*plan.FrameBound{&call.Frame.Start, &call.Frame.End} {
				bound.Longest = 2 + 3*int64((bound.Value-overBounds)&1)
			}
			over.Calls = append(over.Calls, call)
		}
		needs := frame.NeedsOf(over.Calls)
		if needs.Endless {
			continue
		}
		op := &plan.TimedOver{TimeOrder: byOverKey, Calls: over.Calls, Final: seed%2 == 0}
		ot := orderedTrial{op: op, kinds: overGraph(over).Root().Kinds, final: op.Final, large: seed < 4}
		switch {
		case needs.KeepsRows() && needs.Back.Rows < math.MaxInt32:
			ot.perKey = 50
		case needs.KeepsRows():
			ot.perKey = math.MaxInt16
		case needs.Running:
			ot.perKey = 1
		}
		ot.recompute = func(rows []row, watermark int64) []row {
			if !op.Final || watermark == window.End {
				return overResult(over, rows)
			}
			return finalOverResult(over, sealed(rows, watermark), watermark)
		}
		ot.run(t, seed)
		seed++
	}
}

// finalOverResult gives the rows that a further one at the watermark would be out of reach of.
func finalOverResult(op *plan.Over, rows []row, watermark int64) (result []row) {
	for _, rows := range sortedPartitions(rows, 1, op.Keys) {
		m := overModel{op, append(rows, row{overKey: strconv.Itoa(int(watermark))}), make([]int, len(rows)+1)}
		for i := 1; i < len(m.rows); i++ {
			m.groups[i] = m.groups[i-1] + compareByKeys(op.Keys, m.rows[i], m.rows[i-1])
		}
		for i, r := range overResult(op, rows) {
			waits := func(call plan.OverCall) bool {
				switch call.Name {
				case "lead":
					return i+min(len(call.Columns), 2) >= len(rows)
				case "lag", "row_number", "rank", "dense_rank":
					return false
				}
				f := call.Frame
				return m.beyond(f, f.End, i, len(rows)) <= 0 || m.beyond(f, f.Start, i, len(rows)) <= 0
			}
			if !slices.ContainsFunc(op.Calls, waits) {
				result = append(result, r)
			}
		}
	}
	return result
}

// The pattern is a+ b. An a has a flag. A b has none, and comes after a second a.
func TestMatch(t *testing.T) {
	flag, time := []*expr.Expr{intColumn(overFlag)}, []*expr.Expr{intColumn(overKey)}
	count := &aggregate.Spec{Name: "count"}
	isNull := func(read int) *expr.Expr { return expr.IsNull(intColumn(read)) }
	a := &match.Pattern{Kind: match.Repeat, Parts: []*match.Pattern{{Kind: match.One}}, Min: 1, Max: match.Unbounded}
	for seed := range 60 {
		c := runsCase{within: int64(seed % 3 * 4), overlap: seed%2 == 0, looksBack: seed%5 < 2}
		op := &plan.Match{Mode: plan.Appending, TimeOrder: byOverKey, Conditions: []plan.Formula{
			{Reads: []plan.MatchRead{{Variable: match.Any, Args: flag}}, Exprs: []*expr.Expr{expr.Not(isNull(0))}},
			{Reads: []plan.MatchRead{{Variable: match.Any, Args: flag}, {Args: time, First: true, Offset: 1}}, Exprs: []*expr.Expr{expr.And(isNull(0), expr.Not(isNull(1)))}},
		}}
		op.Rules = match.Rules{Pattern: &match.Pattern{Kind: match.Sequence, Parts: []*match.Pattern{a, {Kind: match.One, Variable: 1}}}, Within: c.within}
		if c.overlap {
			op.Skip.To = match.NextRow
		}
		op.Measures = plan.Formula{
			Reads: []plan.MatchRead{{Args: time, First: true, Back: int(vector.BoolWord(c.looksBack))}, {Aggregate: count}},
			Exprs: []*expr.Expr{intColumn(0), expr.Column(1, vector.Int8.Type())},
		}
		ot := orderedTrial{op: op, kinds: []vector.Kind{vector.Int4, vector.Int4, vector.Int8}, recompute: c.recompute, final: true, large: seed < 4}
		if ot.perKey = 2 * op.Lookback(); c.within == 0 {
			ot.perKey = 100
		}
		ot.run(t, seed)
	}
}

type runsCase struct {
	within             int64
	overlap, looksBack bool
}

func (c runsCase) recompute(rows []row, watermark int64) (result []row) {
	for _, rows := range sortedPartitions(sealed(rows, watermark), 1, byOverKey.Keys) {
		for start := 0; start < len(rows); start++ {
			run := slices.IndexFunc(rows[start:], func(r row) bool { return r[overFlag] == null })
			if run < 2 || c.within > 0 && int64(rows[start+run].int(overKey)-rows[start].int(overKey)) >= c.within {
				continue
			}
			time := null
			if shown := start - int(vector.BoolWord(c.looksBack)); shown >= 0 {
				time = rows[shown][overKey]
			}
			if result = append(result, row{rows[start][0], time, strconv.Itoa(run)}); !c.overlap {
				start += run
			}
		}
	}
	return result
}
