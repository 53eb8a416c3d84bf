package operator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/operator"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// The columns of the rows under an Over.
const (
	_ = iota // the partition
	overKey
	overText
	overOtherText
	overCount // from -1 to 3
	overFlag
	overBounds // for RANGE: 2 and 5 before the key, then 2 and 5 after it

)

var overKinds = []vector.Kind{
	vector.Int4, vector.Int4, vector.Text, vector.Text, vector.Int4, vector.Int4, vector.Int4, vector.Int4, vector.Int4, vector.Int4,
}

func TestOver(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for i := range 400 {
		tr := overTrial(randomOver(r, allModes[i%3]), []int{6, 100}[r.IntN(2)], false)
		tr.seeds, tr.epochs, tr.changes = 1, 8, 30
		if i%3 == 0 {
			tr.changes = 300
		}
		t.Run(strconv.Itoa(i), tr.run)
	}
}

// Large partitions are cut into lanes, and only their ends change, so that stretches are short and summaries long.
func TestOverLarge(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for i := range 30 {
		op := randomOver(r, allModes[i%3])
		op.Partition, op.Keys = 0, []vector.SortKey{{Column: overKey, NullsFirst: true}}
		op.Calls = append(op.Calls[:1], aggregateOver("sum", runningFrame, overKey))
		tr := overTrial(op, 0, true)
		tr.seeds, tr.epochs, tr.changes = 1, 6, 250
		if op.Mode == plan.Once {
			tr.changes = 1200
		}
		t.Run(strconv.Itoa(i), tr.run)
	}
}

func TestOverManyPartitions(t *testing.T) {
	sliding := plan.Frame{Unit: "rows", Start: plan.FrameBound{Side: -1, Offset: 1}}
	for _, mode := range allModes {
		calls := []plan.OverCall{aggregateOver("sum", runningFrame, overKey), aggregateOver("max", sliding, overText)}
		tr := overTrial(&plan.Over{Mode: mode, Partition: 2, Keys: []vector.SortKey{{Column: overText}}, Calls: calls}, 3000, false)
		tr.seeds, tr.epochs, tr.changes = 2, 3, 12000
		t.Run(string(mode), tr.run)
	}
}

// The planner may turn row_number into a TopN, so both must order ties alike, 1.0 and 1.00 too.
func TestRowNumberIsAsTopN(t *testing.T) {
	for _, mode := range allModes {
		keys := []vector.SortKey{{Column: 1}}
		tr := topNTrial(plan.TopN{Mode: mode, Partition: 1, Keys: keys, Count: plan.None, Numbered: true}, 2, 2)
		tr.graph.Root().Op = &plan.Over{Mode: mode, Partition: 1, Keys: keys, Calls: []plan.OverCall{{Name: "row_number"}}}
		tr.seeds, tr.changes = 5, 60
		t.Run(string(mode), tr.run)
	}
}

var runningFrame = plan.Frame{Unit: "range", Start: plan.FrameBound{Side: -1, Unbounded: true}}

func aggregateOver(name string, frame plan.Frame, columns ...int) plan.OverCall {
	spec := &aggregate.Spec{Name: name}
	for _, column := range columns {
		spec.Args = append(spec.Args, overKinds[column])
	}
	return plan.OverCall{Aggregate: spec, Columns: columns, Filter: plan.None, Frame: frame}
}

func randomOver(r *rand.Rand, mode plan.Mode) *plan.Over {
	op := &plan.Over{Mode: mode, Partition: r.IntN(2)}
	if r.IntN(8) > 0 {
		op.Keys = []vector.SortKey{{Column: overKey, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}}
	}
	for range 1 + r.IntN(2) {
		op.Calls = append(op.Calls, randomOverCall(r, randomFrame(r, len(op.Keys) > 0)))
	}
	return op
}

func randomOverCall(r *rand.Rand, frame plan.Frame) plan.OverCall {
	if r.IntN(3) == 0 {
		calls := []plan.OverCall{aggregateOver("count", frame), aggregateOver("sum", frame, overKey), aggregateOver("max", frame, overText)}
		call := calls[r.IntN(len(calls))]
		call.Filter = []int{plan.None, overFlag}[r.IntN(2)]
		return call
	}
	f := ranking.Functions()[r.IntN(len(ranking.Functions()))]
	columns := []int{overText, overCount, overOtherText}
	if f.Name == "ntile" {
		columns = columns[1:]
	}
	return plan.OverCall{Name: f.Name, Columns: columns[:len(f.Args)-r.IntN(f.Optional+1)], Filter: plan.None, Frame: frame}
}

func randomFrame(r *rand.Rand, ordered bool) plan.Frame {
	f := plan.Frame{Unit: "rows", Exclude: oneOf(r, "", "", "", "", "current row", "group", "ties"), Key: overKey}
	if ordered {
		f.Unit = oneOf(r, "rows", "range", "groups")
	}
	bound := func(side int) plan.FrameBound {
		far := r.IntN(2)
		switch {
		case side == 0:
			return plan.FrameBound{}
		case f.Unit == "range":
			return plan.FrameBound{Side: side, Value: overBounds + side + 1 + far}
		}
		return plan.FrameBound{Side: side, Offset: r.Int64N(2) + 3*int64(far)}
	}
	sides := []int{r.IntN(3) - 1, r.IntN(3) - 1}
	f.Start, f.End = bound(slices.Min(sides)), bound(slices.Max(sides))
	if r.IntN(3) == 0 {
		f.Start = runningFrame.Start
	}
	if r.IntN(8) == 0 {
		f.End = plan.FrameBound{Side: 1, Unbounded: true}
	}
	return f
}

// overTrial draws keys below the given number or, if rising, ones that grow with a little disorder.
func overTrial(op *plan.Over, keys int, rising bool) trial {
	drawn, direction := 0, 1
	if len(op.Keys) > 0 && op.Keys[0].Descending {
		direction = -1
	}
	draw := func(r *rand.Rand, _ int) row {
		key := strconv.Itoa(drawn/2 + r.IntN(5))
		if drawn++; !rising {
			key = below(r, keys)
		}
		result := row{below(r, 2), key, below(r, 3), below(r, 10), oneOf(r, "-1", "0", "1", "2", "2", "3", "3", null), below(r, 2)}
		for _, offset := range []int{-2, -5, 2, 5} {
			if result = append(result, null); key != null {
				result[len(result)-1] = fmt.Sprint(result.int(overKey) + direction*offset)
			}
		}
		return result
	}
	return trial{mode: op.Mode, graph: overGraph(op), draw: draw, recompute: func(inputs [][]row) []row { return overResult(op, inputs[0]) }}
}

func overGraph(op *plan.Over) *plan.Graph {
	kinds := slices.Clone(overKinds)
	for _, call := range op.Calls {
		if call.Aggregate != nil {
			kinds = append(kinds, call.Aggregate.ResultKind())
			continue
		}
		var args []vector.Kind
		for _, column := range call.Columns {
			args = append(args, overKinds[column])
		}
		_, result, _ := ranking.Resolve(call.Name, args)
		kinds = append(kinds, result)
	}
	return &plan.Graph{Nodes: []plan.Node{scan(overKinds...), {Op: op, From: []plan.Edge{byLeading(0, op.Partition)}, Kinds: kinds}}}
}

// Only what differs is emitted, and a frame whose aggregate overflows fails its row until the frame changes.
func TestRankedChanges(t *testing.T) {
	keys, kinds := []vector.SortKey{{}}, []vector.Kind{vector.Float8}
	pairs := plan.OverCall{
		Aggregate: &aggregate.Spec{Name: "sum", Args: kinds}, Columns: []int{0}, Filter: plan.None,
		Frame: plan.Frame{Unit: "rows", Start: plan.FrameBound{Side: -1, Offset: 1}},
	}
	over := &plan.Graph{Nodes: []plan.Node{scan(kinds...), {
		Op:   &plan.Over{Mode: plan.Retracting, Keys: keys, Calls: []plan.OverCall{pairs}},
		From: []plan.Edge{{Node: 0}}, Kinds: slices.Concat(kinds, kinds),
	}}}
	topN := topNGraph(plan.TopN{Mode: plan.Retracting, Keys: keys, Offset: 1, Count: 3, Numbered: true}, kinds...)
	for graph, epochs := range map[*plan.Graph][][2]string{
		over: {
			{"+1 +2 +4 +8", "+(1, 1) +(2, 3) +(4, 6) +(8, 12)"},
			{"-2 +3 +5 -5", "+(3, 4) +(4, 7) -(2, 3) -(4, 6)"},
			{"+1e308 +1.5e308", "+(1e+308, 1e+308) +(error 22003)"},
			{"-1e308", "+(1.5e+308, 1.5e+308) -(1e+308, 1e+308) -(error 22003)"},
		},
		topN: {{"+1 +2 +2 +2 +3", "+(2, 2) +(2, 3) +(2, 4)"}, {"+0 +9", "+(1, 2) -(2, 2)"}, {"-0 +0.5", ""}},
	} {
		var got []string
		note := func(r row, weight int64) { got = append(got, fmt.Sprintf("%+d", weight)[:1]+r.String()) }
		env := &kit.Env{Graph: graph, Zone: datetime.UTC, Failures: new(kit.Failures)}
		r := rig{must(exec.New(graph, exec.Config{Workers: 1, Build: operator.Builder(env), Output: func(b *vector.Batch) error {
			for i, r := range rowsOf(b) {
				note(r, b.Weight(i))
			}
			return nil
		}})), t, graph}
		for _, epoch := range epochs {
			var changes []change
			for field := range strings.FieldsSeq(epoch[0]) {
				changes = append(changes, change{row{field[1:]}, int64(row{field[:1] + "1"}.int(0))})
			}
			got = nil
			r.push(0, changeBatch(kinds, changes))
			for i, failures := 0, env.Failures.Take(); failures != nil && i < failures.Len; i++ {
				note(failure(kit.FailureAt(failures, i).Code), failures.Weight(i))
			}
			if slices.Sort(got); strings.Join(got, " ") != epoch[1] {
				t.Errorf("after %s: got %s, want %s", epoch[0], got, epoch[1])
			}
		}
	}
}
