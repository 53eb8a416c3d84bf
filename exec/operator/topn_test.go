package operator_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

var allModes = []plan.Mode{plan.Once, plan.Appending, plan.Retracting}

// Every column of these tests' rows reads as a number, and text sorts as it does.
func number(r row, column int) float64 { return must(strconv.ParseFloat(r[column], 64)) }

func compareByKeys(keys []vector.SortKey, a, b row) int {
	place := func(r row, key vector.SortKey) float64 {
		switch {
		case r[key.Column] == null && key.NullsFirst:
			return math.Inf(-1)
		case r[key.Column] == null:
			return math.Inf(1)
		case key.Descending:
			return -number(r, key.Column)
		}
		return number(r, key.Column)
	}
	for _, key := range keys {
		if order := cmp.Compare(place(a, key), place(b, key)); order != 0 {
			return order
		}
	}
	return 0
}

// sortedPartitions groups rows by their first columns, and orders each group by keys, all columns and spelling.
func sortedPartitions(rows []row, partition int, keys []vector.SortKey) map[string][]row {
	partitions, keys := map[string][]row{}, slices.Clone(keys)
	for i, r := range rows {
		partitions[r[:partition].String()] = append(partitions[r[:partition].String()], r)
		for column := 0; i == 0 && column < len(r); column++ {
			keys = append(keys, vector.SortKey{Column: column})
		}
	}
	for _, rows := range partitions {
		slices.SortFunc(rows, func(a, b row) int {
			if order := compareByKeys(keys, a, b); order != 0 {
				return order
			}
			return slices.Compare(a, b)
		})
	}
	return partitions
}

func TestTopN(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for i := range 90 {
		op := plan.TopN{
			Mode: allModes[i%3], Partition: r.IntN(2), WithTies: r.IntN(3) == 0, Numbered: r.IntN(2) == 0,
			Keys:   []vector.SortKey{{Column: 1, Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}, {Column: 3}}[:r.IntN(3)],
			Offset: []int64{0, 0, 2, 50}[r.IntN(4)], Count: []int64{0, 1, 1, 3, 60, plan.None, math.MaxInt64}[r.IntN(7)],
		}
		tr := topNTrial(op, 3, []int{4, 200}[r.IntN(2)])
		tr.seeds, tr.changes = 3, []int{12, 150}[r.IntN(2)]
		t.Run(fmt.Sprintf("%+v", op), tr.run)
	}
}

func TestTopNLarge(t *testing.T) {
	for name, c := range map[string]struct {
		op         plan.TopN
		partitions int
	}{
		"deep trees":       {plan.TopN{Offset: 1200, Count: 1200, Numbered: true}, 1},
		"dead partitions":  {plan.TopN{Partition: 1, Count: 1, WithTies: true}, 1 << 20},
		"most rows pushed": {plan.TopN{Partition: 1, Count: 2}, 300},
	} {
		for _, mode := range allModes {
			c.op.Mode, c.op.Keys = mode, []vector.SortKey{{Column: 1}}
			tr := topNTrial(c.op, c.partitions, 1000)
			tr.seeds, tr.epochs, tr.changes = 2, 6, 6000
			t.Run(fmt.Sprintf("%s/%s", name, mode), tr.run)
		}
	}
}

func topNTrial(op plan.TopN, partitions, keys int) trial {
	return trial{
		mode: op.Mode, graph: topNGraph(op, vector.Text, vector.Int4, vector.Numeric, vector.Text),
		draw: func(r *rand.Rand, _ int) row {
			return row{below(r, partitions), below(r, keys), oneOf(r, "1.0", "1.00", "2", null), strings.Repeat("0", 9) + oneOf(r, "1", "2")}
		},
		recompute: func(inputs [][]row) (result []row) {
			for _, rows := range sortedPartitions(inputs[0], op.Partition, op.Keys) {
				for i := op.Offset; i < int64(len(rows)); i++ {
					if op.Count != plan.None && i-op.Offset >= op.Count &&
						(!op.WithTies || op.Count == 0 || compareByKeys(op.Keys, rows[i-1], rows[i]) != 0) {
						break
					}
					if result = append(result, rows[i]); op.Numbered {
						result[len(result)-1] = append(slices.Clone(rows[i]), fmt.Sprint(i+1))
					}
				}
			}
			return result
		},
	}
}

func topNGraph(op plan.TopN, kinds ...vector.Kind) *plan.Graph {
	output := slices.Clone(kinds)
	if op.Numbered {
		output = append(output, vector.Int8)
	}
	return &plan.Graph{Nodes: []plan.Node{scan(kinds...), {Op: &op, From: []plan.Edge{byLeading(0, op.Partition)}, Kinds: output}}}
}
