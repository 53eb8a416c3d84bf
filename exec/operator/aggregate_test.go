package operator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

func TestAggregate(t *testing.T) {
	for _, mode := range []plan.Mode{plan.Once, plan.Appending, plan.Retracting} {
		for keys := range 2 {
			t.Run(fmt.Sprintf("%s/%d keys", mode, keys), aggregateTrial(mode, keys, 5).run)
		}
	}
	large := aggregateTrial(plan.Retracting, 1, 1<<20)
	large.seeds, large.changes = 3, 6000
	t.Run("dead groups are dropped", large.run)
}

// aggregateTrial is SELECT k, sum(v), min(v), count(DISTINCT v) FILTER (WHERE f) ... GROUP BY k, or that with no k.
func aggregateTrial(mode plan.Mode, keys, groups int) trial {
	ofValue := func(name string, distinct bool, filter int) plan.Call {
		spec := aggregate.Spec{Name: name, Args: []vector.Kind{vector.Int4}, Distinct: distinct, Retractable: mode == plan.Retracting}
		return plan.Call{Spec: spec, Columns: []int{1}, Filter: filter}
	}
	input := scan(vector.Text, vector.Int4, vector.Bool)
	partial := &plan.Partial{
		Keys:  []int{0}[:keys],
		Calls: []plan.Call{ofValue("sum", false, plan.None), ofValue("min", false, plan.None), ofValue("count", true, 2)},
	}
	final := &plan.Aggregate{Groups: plan.Groups{Keys: keys}, Updating: mode != plan.Once}
	if final.Updating {
		count := aggregate.Spec{Name: "count", Retractable: mode == plan.Retracting}
		partial.Calls = slices.Insert(partial.Calls, 0, plan.Call{Spec: count, Filter: plan.None})
	}
	states := slices.Clone(input.Kinds[:keys])
	for _, call := range partial.Calls {
		states, final.Aggregates = append(states, call.StateKinds()...), append(final.Aggregates, call.Spec)
	}
	return trial{
		mode: mode,
		graph: &plan.Graph{Nodes: []plan.Node{
			input,
			{Op: partial, From: []plan.Edge{{Node: 0}}, Kinds: states},
			{Op: final, From: []plan.Edge{byLeading(1, keys)}, Kinds: slices.Concat(input.Kinds[:keys], []vector.Kind{vector.Int8, vector.Int4, vector.Int8})},
		}},
		draw:      func(r *rand.Rand, _ int) row { return row{below(r, groups), below(r, 6), oneOf(r, "t", "f", null)} },
		recompute: func(inputs [][]row) []row { return aggregated(inputs[0], keys) },
	}
}

func aggregated(rows []row, keys int) (result []row) {
	groups := map[string][]row{}
	if keys == 0 {
		groups[""] = rows
	} else {
		for _, r := range rows {
			groups[r[0]] = append(groups[r[0]], r)
		}
	}
	for key, members := range groups {
		sum, least, total, distinct := null, null, 0, map[string]bool{}
		for _, r := range members {
			if r[1] == null {
				continue
			}
			total += r.int(1)
			sum, least = strconv.Itoa(total), min(least, r[1]) // a digit sorts before null
			if r[2] == "t" {
				distinct[r[1]] = true
			}
		}
		result = append(result, append(row{key}[:keys], sum, least, strconv.Itoa(len(distinct))))
	}
	return result
}
