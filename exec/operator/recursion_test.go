package operator_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

var oneInt, twoInts = []vector.Kind{vector.Int4}, []vector.Kind{vector.Int4, vector.Int4}

// The nodes that edges lead to from some starts. Without Distinct there must be no cycle.
func TestRecursion(t *testing.T) {
	follow := &plan.Join{Kind: plan.Inner, NullsMatch: []bool{false}, Columns: []int{2}}
	step := &plan.Graph{Nodes: []plan.Node{
		{Op: &plan.Feed{Input: 1}, Kinds: twoInts},
		{Op: &plan.Values{Rows: batchOf(twoInts, row{"0", "1"})}, Kinds: twoInts},
		{Op: &plan.Union{}, From: []plan.Edge{{Node: 0}, {Node: 1}}, Kinds: twoInts},
		{Op: &plan.Feed{}, Kinds: oneInt},
		{Op: follow, From: []plan.Edge{byLeading(3, 1), byLeading(2, 1)}, Kinds: oneInt},
	}}
	for _, op := range []plan.Recursion{{}, {Linear: true}, {Distinct: true}, {Distinct: true, Linear: true}} {
		op.Step = step
		t.Run(fmt.Sprintf("distinct %t, linear %t", op.Distinct, op.Linear), trial{
			graph: &plan.Graph{Nodes: []plan.Node{
				scan(oneInt...), scan(twoInts...), {Op: &op, From: []plan.Edge{byLeading(0, 0), byLeading(1, 0)}, Kinds: oneInt},
			}},
			draw: func(r *rand.Rand, input int) row {
				from, to := r.IntN(8), r.IntN(8)
				if !op.Distinct {
					to = from + 1 + to%2
				}
				return row{strconv.Itoa(from), strconv.Itoa(to)}[:input+1]
			},
			recompute: func(inputs [][]row) []row {
				return reached(inputs[0], append([]row{{"0", "1"}}, inputs[1]...), op.Distinct)
			},
		}.run)
	}
}

func reached(starts, edges []row, distinct bool) (result []row) {
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if distinct && slices.ContainsFunc(result, func(r row) bool { return r[0] == queue[0][0] }) {
			continue
		}
		result = append(result, queue[0])
		for _, edge := range edges {
			if edge[0] == queue[0][0] {
				queue = append(queue, edge[1:])
			}
		}
	}
	return result
}

// counting gives its input's numbers and their successors without end, under a limit.
func counting(limit int64) *plan.Graph {
	step := &plan.Graph{Nodes: []plan.Node{
		{Op: &plan.Feed{}, Kinds: oneInt},
		{Op: &plan.Project{Exprs: []*expr.Expr{binary("+", intColumn(0), intConstant(1))}}, From: []plan.Edge{{Node: 0}}, Kinds: oneInt},
	}}
	return &plan.Graph{Nodes: []plan.Node{
		scan(oneInt...),
		{Op: &plan.Recursion{Step: step, Linear: true}, From: []plan.Edge{byLeading(0, 0)}, Kinds: oneInt},
		{Op: &plan.Limit{Count: limit}, From: []plan.Edge{byLeading(1, 0)}, Kinds: oneInt},
	}}
}

func TestEndlessRecursionStops(t *testing.T) {
	for workers := 1; workers <= 2; workers++ {
		var got []row
		newRig(t, counting(4), workers, into(&got)).finish(0, "1")
		if fmt.Sprint(got) != "[(1) (2) (3) (4)]" {
			t.Errorf("%d workers, under a limit: got %v", workers, got)
		}

		ctx, cancel := context.WithCancel(t.Context())
		r := newRig(t, counting(plan.None), workers, func(b *vector.Batch) error {
			if b.Columns[0].Words[0] == 100 {
				cancel()
			}
			return nil
		})
		r.End(0)
		if err := r.Run(ctx, exec.Step{Morsels: []exec.Morsel{morselOf(0, batchOf(oneInt, row{"1"}))}}); !errors.Is(err, context.Canceled) {
			t.Errorf("%d workers, cancelled: got %v", workers, err)
		}
		cancel()
	}
}
