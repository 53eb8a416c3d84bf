package operator_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

var wideKinds = []vector.Kind{vector.Int8, vector.Int8, vector.Text}

// wideRows makes n rows of a key, their number and 100 bytes of text.
func wideRows(n int, key func(row int) int) (batches []*vector.Batch) {
	text := strings.Repeat("x", 100)
	for rows := range vector.Ranges(n) {
		b := vector.NewBatch(wideKinds)
		for _, row := range rows {
			b.Columns[0].AppendWord(int64(key(int(row))))
			b.Columns[1].AppendWord(int64(row))
			b.Columns[2].AppendString(text)
		}
		b.Len, batches = len(rows), append(batches, b)
	}
	return batches
}

func discard(*vector.Batch) error { return nil }

func wideJoin(mode plan.Mode) *plan.Graph {
	return joinGraph(plan.Join{Kind: plan.Inner, Mode: mode, NullsMatch: []bool{false}, Columns: []int{0, 1, 2, 4, 5}}, wideKinds, wideKinds)
}

func (r rig) pushAll(node int, batches []*vector.Batch) {
	for _, b := range batches {
		r.push(node, b)
	}
}

func BenchmarkJoin(b *testing.B) {
	const facts, dimensions = 1 << 20, 1 << 16
	left := wideRows(facts, func(int) int { return rand.IntN(dimensions) })
	right := wideRows(dimensions, func(row int) int { return row })
	for _, mode := range joinModes {
		b.Run(fmt.Sprintf("mode=%s", mode), func(b *testing.B) {
			for b.Loop() {
				r := newRig(b, wideJoin(mode), 1, discard)
				r.pushAll(1, right)
				if mode == plan.Once {
					r.finish(1)
				}
				r.pushAll(0, left)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*facts), "ns/row")
		})
	}
}

// One row leaves and rejoins a key that all the stored rows share.
func BenchmarkJoinOneChange(b *testing.B) {
	for _, stored := range []int{1 << 10, 1 << 20} {
		b.Run(fmt.Sprintf("stored=%d", stored), func(b *testing.B) {
			r, sameKey := newRig(b, wideJoin(plan.Retracting), 1, discard), func(int) int { return 0 }
			r.pushAll(1, wideRows(1, sameKey))
			r.pushAll(0, wideRows(stored, sameKey))
			change := wideRows(1, sameKey)[0]
			change.Weights = []int64{1}
			for b.Loop() {
				change.Columns[1].Words[0] = rand.Int64N(int64(stored))
				for range 2 {
					change.Weights[0] *= -1
					r.push(0, change)
				}
			}
		})
	}
}

// A whole query over 60 tiny tables.
func BenchmarkJoinSetup(b *testing.B) {
	graph, table := &plan.Graph{Nodes: []plan.Node{scan(wideKinds...)}}, wideRows(10, func(row int) int { return row })[0]
	inputs, step := []int{0}, exec.Step{Morsels: []exec.Morsel{morselOf(0, table)}}
	for range 59 {
		last, op := len(graph.Nodes)-1, &plan.Join{Kind: plan.Inner, NullsMatch: []bool{false}, Columns: []int{4, 1, 5}}
		graph.Nodes = append(graph.Nodes, scan(wideKinds...), plan.Node{Op: op, From: []plan.Edge{{Node: last}, {Node: last + 1}}, Kinds: wideKinds})
		inputs, step.Morsels = append(inputs, last+1), append(step.Morsels, morselOf(last+1, table))
	}
	b.ReportAllocs()
	for b.Loop() {
		r := newRig(b, graph, 1, discard)
		for _, input := range inputs {
			r.End(input)
		}
		if err := r.Run(b.Context(), step); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRecursionRound(b *testing.B) {
	newRig(b, counting(int64(b.N)), 1, discard).finish(0, "1")
}
