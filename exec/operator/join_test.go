package operator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/operator"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var (
	joinKinds = []plan.JoinKind{plan.Inner, plan.Left, plan.Right, plan.Full, plan.Semi, plan.Anti}
	joinModes = []plan.Mode{plan.Once, plan.Appending, plan.Retracting}
	// joinedKinds are the columns of both inputs: two that may be keys, one for the condition, and one that is only shown.
	joinedKinds = []vector.Kind{vector.Numeric, vector.Text, vector.Int4, vector.Text}
)

func binary(name string, left, right *expr.Expr) *expr.Expr {
	return must(new(expr.Builder).Call(name, true, []*expr.Expr{left, right}, 0))
}

func intColumn(index int) *expr.Expr { return expr.Column(index, vector.Int4.Type()) }

func intConstant(n int64) *expr.Expr { return expr.Word(vector.Int4, n) }

// A joinCase is a join with its condition spelled again over rows.
type joinCase struct {
	plan.Join
	holds func(left, right int) (holds, fails bool)
}

func joinCases(kind plan.JoinKind, mode plan.Mode) map[string]joinCase {
	less, divides := binary("<", intColumn(2), intColumn(6)), binary("=", binary("%", intColumn(2), intColumn(6)), intConstant(0))
	isLess := func(l, r int) (bool, bool) { return l < r, false }
	cases := map[string]joinCase{
		"cross":     {Join: plan.Join{Columns: []int{3, 7}}},
		"theta":     {plan.Join{Condition: less, Columns: []int{2, 7}}, isLess},
		"one key":   {Join: plan.Join{NullsMatch: []bool{false}, Columns: []int{4, 0, 3, 7, 3}}},
		"two keys":  {plan.Join{NullsMatch: []bool{true, false}, Condition: less, Columns: []int{1, 3, 5, 6}}, isLess},
		"no output": {Join: plan.Join{NullsMatch: []bool{true}}},
		"failing": {
			plan.Join{NullsMatch: []bool{false, false}, Condition: divides, Columns: []int{3, 7}},
			func(l, r int) (bool, bool) { return r != 0 && l%r == 0, r == 0 },
		},
	}
	for name, c := range cases {
		c.Kind, c.Mode = kind, mode
		if kind == plan.Semi || kind == plan.Anti {
			c.Columns = slices.DeleteFunc(c.Columns, func(column int) bool { return column >= len(joinedKinds) })
		}
		cases[name] = c
	}
	return cases
}

func joinGraph(op plan.Join, left, right []vector.Kind) *plan.Graph {
	join := plan.Node{Op: &op, From: []plan.Edge{byLeading(0, len(op.NullsMatch)), byLeading(1, len(op.NullsMatch))}}
	for _, column := range op.Columns {
		join.Kinds = append(join.Kinds, slices.Concat(left, right)[column])
	}
	return &plan.Graph{Nodes: []plan.Node{scan(left...), scan(right...), join}}
}

func (c joinCase) trial() trial {
	return trial{
		graph: joinGraph(c.Join, joinedKinds, joinedKinds), mode: c.Mode, recompute: c.recompute, seeds: 10, epochs: 8,
		appendOnly: c.Mode == plan.Appending && (c.Kind == plan.Inner || c.Kind == plan.Semi),
		draw: func(r *rand.Rand, _ int) row {
			return row{oneOf(r, "0", "1", "1.0", "2", null), oneOf(r, "", "a", null), below(r, 5), oneOf(r, "x", "yy", null)}
		},
	}
}

// key returns what equal keys share, or false if the row can match nothing.
func (c joinCase) key(r row) (key string, ok bool) {
	for i, nullsMatch := range c.NullsMatch {
		if r[i] == null && !nullsMatch {
			return "", false
		}
		key += strings.TrimSuffix(r[i], ".0") + ","
	}
	return key, true
}

func (c joinCase) recompute(inputs [][]row) (result []row) {
	nulls := row{null, null, null, null}
	give := func(left, right row) {
		var picked row
		for _, column := range c.Columns {
			picked = append(picked, slices.Concat(left, right)[column])
		}
		result = append(result, picked)
	}
	byKey, matched := map[string][]int{}, map[int]bool{}
	for i, right := range inputs[1] {
		if key, ok := c.key(right); ok {
			byKey[key] = append(byKey[key], i)
		}
	}
	choosing := c.Kind == plan.Semi || c.Kind == plan.Anti
	for _, left := range inputs[0] {
		key, _ := c.key(left)
		found, failed := false, false
		for _, i := range byKey[key] {
			holds, fails := c.test(left, inputs[1][i])
			if fails && (!choosing || !failed) { // those joins see equal right rows once
				result = append(result, failure(pgerrcode.DivisionByZero))
			}
			found, failed, matched[i] = found || holds, failed || fails, matched[i] || holds
			if holds && !choosing {
				give(left, inputs[1][i])
			}
		}
		if found && c.Kind == plan.Semi || !found && (c.Kind == plan.Left || c.Kind == plan.Full || c.Kind == plan.Anti) {
			give(left, nulls)
		}
	}
	for i, right := range inputs[1] {
		if !matched[i] && (c.Kind == plan.Right || c.Kind == plan.Full) {
			give(nulls, right)
		}
	}
	return result
}

func (c joinCase) test(left, right row) (holds, fails bool) {
	if c.holds == nil || left[2] == null || right[2] == null {
		return c.holds == nil, false
	}
	return c.holds(left.int(2), right.int(2))
}

func TestJoin(t *testing.T) {
	for _, mode := range joinModes {
		for _, kind := range joinKinds {
			for name, c := range joinCases(kind, mode) {
				tr := c.trial()
				if mode == plan.Once {
					tr.seeds = 40
				}
				if mode == plan.Once && name == "failing" && (kind == plan.Semi || kind == plan.Anti) {
					continue // whether a pair is reached depends on the order
				}
				t.Run(fmt.Sprintf("%s/%s/%s", mode, kind, name), tr.run)
				if mode == plan.Once && kind != plan.Right && kind != plan.Full {
					tr.graph.Root().From = []plan.Edge{{Node: 0}, {Node: 1, Exchange: plan.Broadcast}}
					t.Run(fmt.Sprintf("broadcast/%s/%s", kind, name), tr.run)
				}
			}
		}
	}
}

// These inputs span several batches and chunks, and leave enough dead rows to be compacted.
func TestLargeJoin(t *testing.T) {
	for _, c := range []struct {
		mode                         plan.Mode
		kind                         plan.JoinKind
		seeds, epochs, changes, keys int
	}{
		{plan.Once, plan.Full, 3, 1, 60000, 30000},
		{plan.Once, plan.Left, 3, 1, 500, 1},
		{plan.Once, plan.Anti, 3, 1, 1000, 1},
		{plan.Appending, plan.Full, 1, 3, 25000, 30000},
		{plan.Retracting, plan.Full, 3, 16, 2500, 2000},
		{plan.Retracting, plan.Semi, 2, 16, 2500, 2000},
	} {
		tr := joinCases(c.kind, c.mode)["two keys"].trial()
		tr.seeds, tr.epochs, tr.changes = c.seeds, c.epochs, c.changes
		tr.draw = func(r *rand.Rand, _ int) row {
			return row{strconv.Itoa(r.IntN(c.keys)), "a", below(r, 100), below(r, 1000)}
		}
		t.Run(fmt.Sprintf("%s/%s", c.mode, c.kind), tr.run)
	}
}

// A rig feeds a graph by hand.
type rig struct {
	*exec.Dataflow
	tb    testing.TB
	graph *plan.Graph
}

func newRig(tb testing.TB, graph *plan.Graph, workers int, output func(*vector.Batch) error) rig {
	env := &kit.Env{Graph: graph, Zone: datetime.UTC, Durable: true}
	return rig{must(exec.New(graph, exec.Config{Workers: workers, Build: operator.Builder(env), Output: output})), tb, graph}
}

// into is an output that collects rows.
func into(rows *[]row) func(*vector.Batch) error {
	return func(b *vector.Batch) error {
		*rows = append(*rows, rowsOf(b)...)
		return nil
	}
}

func (r rig) push(node int, b *vector.Batch) {
	if err := r.Run(r.tb.Context(), exec.Step{Morsels: []exec.Morsel{morselOf(node, b)}, EpochEnd: true}); err != nil {
		r.tb.Fatal(err)
	}
}

// finish gives an input of one column its last values.
func (r rig) finish(node int, values ...string) {
	var rows []row
	for _, value := range values {
		rows = append(rows, row{value})
	}
	r.End(node)
	r.push(node, batchOf(r.graph.Nodes[node].Kinds, rows...))
}

func TestSnapshotJoinOrder(t *testing.T) {
	divides := binary("=", binary("%", intColumn(0), intColumn(1)), intConstant(0))
	for _, c := range []struct {
		op          plan.Join
		left, right string
		want        string
	}{
		{plan.Join{Kind: plan.Inner, Columns: []int{0, 1}}, "2 1", "4 3", "[(2, 4) (2, 3) (1, 4) (1, 3)]"},
		{plan.Join{Kind: plan.Left, NullsMatch: []bool{false}, Columns: []int{0, 1}}, "3 1 null 2 0", "2 1", "[(3, null) (1, 1) (null, null) (2, 2) (0, null)]"},
		{plan.Join{Kind: plan.Semi, Condition: divides, Columns: []int{0}}, "9 4", "2 3 0", "[(9) (4)]"}, // zero is never reached
	} {
		var got []row
		r := newRig(t, joinGraph(c.op, oneInt, oneInt), 1, into(&got))
		r.finish(1, strings.Fields(c.right)...)
		r.finish(0, strings.Fields(c.left)...)
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s join: got %v, want %s", c.op.Kind, got, c.want)
		}
	}
}

func TestEmptyRightInputEndsTheLeft(t *testing.T) {
	for _, kind := range joinKinds {
		r := newRig(t, joinGraph(plan.Join{Kind: kind, NullsMatch: []bool{false}}, oneInt, oneInt), 2, nil)
		r.finish(1)
		if got, want := r.Wanted()[0], kind == plan.Left || kind == plan.Full || kind == plan.Anti; got != want {
			t.Errorf("%s join: the left input is wanted: %t", kind, got)
		}
	}
}
