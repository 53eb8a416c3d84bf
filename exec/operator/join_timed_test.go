package operator_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// timedKinds are the columns of both inputs: the start of the row's window, a key, the time and a value.
var timedKinds = []vector.Kind{vector.Int4, vector.Text, vector.Int4, vector.Text}

const timedWindow = 8

var bothTimes = [2]int{2, 6}

// A timedTrial runs a join of two disorderly streams, and checks it after every epoch against those of their rows
// that were on time. A watermark far ahead must free them all.
type timedTrial struct {
	graph *plan.Graph
	// byWindow leaves late rows out before the graph, as a window function would.
	byWindow  bool
	recompute func(inputs [][]row, watermark int64) []row
	// keeps says that some rows outlast any watermark.
	keeps bool
	// long adds a run with enough rows to be compacted.
	long bool
}

func (tt timedTrial) run(t *testing.T) {
	for seed := range 8 {
		r := &trialRun{t: t, seed: seed, rand: rand.New(rand.NewPCG(uint64(seed), 1)), result: bag{}, lastEpoch: math.MaxInt}
		r.inputs, r.tables, r.watermarks = []int{0, 1}, make([][]row, 2), []int64{0, 0}
		r.trial = trial{graph: tt.graph, mode: plan.Appending, appendOnly: true, recompute: func(inputs [][]row) []row {
			return tt.recompute(inputs, slices.Min(r.watermarks))
		}}
		r.start()
		steps, keys := 3, 3
		if seed == 0 && tt.long {
			steps, keys = 30, 25
		}
		for r.epoch = range 10 {
			for range r.rand.IntN(steps) {
				tt.step(r, keys, false)
			}
			tt.step(r, keys, true)
			if r.check(); r.rand.IntN(3) > 0 {
				if r.save(r.rand.IntN(4) == 0); r.rand.IntN(2) == 0 {
					r.restart()
				}
			}
		}
		tt.finish(r)
	}
}

func (tt timedTrial) finish(r *trialRun) {
	r.watermarks = []int64{math.MaxInt32, math.MaxInt32}
	r.flow.SetWatermark(0, math.MaxInt32)
	r.flow.SetWatermark(1, math.MaxInt32)
	r.must(r.flow.Run(r.t.Context(), exec.Step{EpochEnd: true}))
	if r.check(); !tt.keeps && r.flow.StateRows(2) > 0 {
		r.must(fmt.Errorf("%d rows are still kept", r.flow.StateRows(2)))
	}
	r.watermarks = []int64{window.End, window.End}
	r.flow.End(0)
	r.flow.End(1)
	r.must(r.flow.Run(r.t.Context(), exec.Step{}))
	r.check()
}

func (tt timedTrial) step(r *trialRun, keys int, epochEnd bool) {
	step := exec.Step{EpochEnd: epochEnd}
	for input, watermark := range r.watermarks {
		var changes []change
		for range r.rand.IntN(4 * keys) {
			time := max(int(watermark)+r.rand.IntN(10)-2, 0)
			start, late := time-time%timedWindow, int64(time) < watermark
			added := change{row{strconv.Itoa(start), below(r.rand, keys), strconv.Itoa(time), below(r.rand, 9)}, 1 + int64(r.rand.IntN(8)/7)}
			if !late {
				r.tables[input] = append(r.tables[input], slices.Repeat([]row{added.row}, int(added.weight))...)
			}
			if !late || !tt.byWindow {
				changes = append(changes, added)
			}
		}
		b := changeBatch(timedKinds, changes)
		b.Met = slices.Repeat([]int64{watermark}, b.Len)
		step.Morsels = append(step.Morsels, morselOf(input, b))
		r.watermarks[input] += int64(r.rand.IntN(4))
		r.flow.SetWatermark(input, r.watermarks[input])
	}
	shuffle(r.rand, step.Morsels)
	r.must(r.flow.Run(r.t.Context(), step))
}

// timedCase joins by the first two columns, and gives the columns of both sides.
func timedCase(kind plan.JoinKind, mode plan.Mode) joinCase {
	c := joinCase{Join: plan.Join{Kind: kind, Mode: mode, NullsMatch: []bool{false, false}, Columns: []int{0, 1, 2, 3, 4, 5, 6, 7}}}
	if kind == plan.Semi || kind == plan.Anti {
		c.Columns = c.Columns[:4]
	}
	return c
}

func (c joinCase) graphOf(op plan.Op) *plan.Graph {
	graph := joinGraph(c.Join, timedKinds, timedKinds)
	graph.Root().Op = op
	return graph
}

func TestWindowJoin(t *testing.T) {
	for _, kind := range joinKinds {
		c := timedCase(kind, plan.Once)
		c.Condition, c.holds = binary("<", intColumn(2), intColumn(6)), func(l, r int) (bool, bool) { return l < r, false }
		recompute := func(inputs [][]row, watermark int64) []row {
			isOpen := func(r row) bool { return int64(r.int(0)+timedWindow) > watermark }
			return c.recompute([][]row{slices.DeleteFunc(slices.Clone(inputs[0]), isOpen), slices.DeleteFunc(slices.Clone(inputs[1]), isOpen)})
		}
		graph := c.graphOf(&plan.EachWindow{Run: plan.Node{Op: &c.Join}, ToEnd: timedWindow})
		t.Run(string(kind), timedTrial{graph: graph, byWindow: true, recompute: recompute}.run)
	}
}

func TestIntervalJoin(t *testing.T) {
	for _, kind := range joinKinds {
		for _, bounds := range [][2]int{{0, 3}, {-2, 1}, {2, 4}, {-3, -3}} {
			c, lower, upper := timedCase(kind, plan.Appending), bounds[0], bounds[1]
			c.holds = func(l, r int) (bool, bool) { return r-l >= lower && r-l <= upper, false }
			recompute := func(inputs [][]row, watermark int64) []row {
				return slices.DeleteFunc(c.recompute(inputs), func(r row) bool {
					if kind == plan.Anti || kind != plan.Semi && r[6] == null {
						return r[1] != null && int64(r.int(2)+upper) >= watermark
					}
					return r[2] == null && r[5] != null && int64(r.int(6)-lower) >= watermark
				})
			}
			graph := c.graphOf(&plan.IntervalJoin{Join: c.Join, Times: bothTimes, Lower: int64(lower), Upper: int64(upper)})
			t.Run(fmt.Sprint(kind, bounds), timedTrial{graph: graph, recompute: recompute, long: lower == -2 && (kind == plan.Full || kind == plan.Semi)}.run)
		}
	}
}

func TestAsofJoin(t *testing.T) {
	for _, kind := range []plan.JoinKind{plan.Inner, plan.Left} {
		for _, operator := range []string{">=", ">", "<=", "<"} {
			c := timedCase(kind, plan.Appending)
			op := &plan.AsofJoin{Join: c.Join, Times: bothTimes, Forward: operator[0] == '<', Strict: len(operator) == 1}
			trial := timedTrial{graph: c.graphOf(op), keeps: true, long: kind == plan.Left && !op.Strict, recompute: func(inputs [][]row, watermark int64) []row {
				return nearestRows(op, inputs, watermark)
			}}
			t.Run(string(kind)+operator, trial.run)
		}
	}
}

func nearestRows(op *plan.AsofJoin, inputs [][]row, watermark int64) (result []row) {
	byKey := map[string][]row{}
	for _, right := range inputs[1] {
		byKey[right[0]+" "+right[1]] = append(byKey[right[0]+" "+right[1]], right)
	}
	for _, left := range inputs[0] {
		distance := func(right row) int {
			return (left.int(2) - right.int(2)) * map[bool]int{false: 1, true: -1}[op.Forward]
		}
		matches := slices.DeleteFunc(slices.Clone(byKey[left[0]+" "+left[1]]), func(right row) bool {
			return left[1] == null || distance(right) < 0 || op.Strict && distance(right) == 0
		})
		if len(matches) > 0 {
			best := slices.MinFunc(matches, func(a, b row) int { return cmp.Or(distance(a)-distance(b), cmp.Compare(a[3], b[3])) })
			if int64(max(left.int(2), best.int(2))) < watermark {
				result = append(result, slices.Concat(left, best))
			}
		} else if op.Kind == plan.Left && (op.Forward && (left[1] == null || watermark == window.End) || !op.Forward && int64(left.int(2)) < watermark) {
			result = append(result, slices.Concat(left, row{null, null, null, null}))
		}
	}
	return result
}

// The table's changes come in epochs of their own, so each row's answer is the plain join's at its arrival.
func TestLookupJoin(t *testing.T) {
	for seed := range 40 {
		c := joinCases([]plan.JoinKind{plan.Inner, plan.Left}[seed%2], plan.Retracting)["two keys"]
		r := &trialRun{trial: c.trial(), t: t, seed: seed, rand: rand.New(rand.NewPCG(uint64(seed), 2)), result: bag{}, lastEpoch: math.MaxInt}
		r.graph.Root().Op, r.inputs, r.tables = &plan.LookupJoin{Join: c.Join}, []int{0, 1}, make([][]row, 2)
		var want []row
		r.recompute = func([][]row) []row { return want }
		r.start()
		for r.epoch = range 20 {
			input := r.rand.IntN(2)
			r.mode, r.tables[0] = []plan.Mode{plan.Appending, plan.Retracting}[input], nil
			changes := changeBatch(joinedKinds, r.drawChanges(input))
			r.must(r.flow.Run(t.Context(), exec.Step{Morsels: []exec.Morsel{morselOf(input, changes)}, EpochEnd: true}))
			want = append(want, c.recompute(r.tables)...)
			r.check()
			if r.save(r.rand.IntN(4) == 0); r.rand.IntN(3) == 0 {
				r.restart()
			}
		}
	}
}
