package operator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// epoch pushes batches as one epoch which, in a snapshot, is the last.
func (r rig) epoch(mode plan.Mode, batches []*vector.Batch) {
	step := exec.Step{EpochEnd: true}
	for _, b := range batches {
		step.Morsels = append(step.Morsels, morselOf(0, b))
	}
	if mode == plan.Once {
		r.End(0)
	}
	if err := r.Run(r.tb.Context(), step); err != nil {
		r.tb.Fatal(err)
	}
}

// wordRows makes n rows of kinds that are words, or else empty text.
func wordRows(kinds []vector.Kind, n int, word func(row, column int) int) (batches []*vector.Batch) {
	for rows := range vector.Ranges(n) {
		b := vector.NewBatch(kinds)
		for c, column := range b.Columns {
			for _, row := range rows {
				column.AppendWord(int64(word(int(row), c)) * vector.BoolWord(!column.Kind.UsesData()))
			}
		}
		b.Len, batches = len(rows), append(batches, b)
	}
	return batches
}

// Wide rows arrive in large epochs, and each key is in use for a while.
func BenchmarkTopN(b *testing.B) {
	const rows, epochBatches = 4_600_000, 512
	for _, c := range []struct {
		count, rowsPerKey int
		latest            bool
	}{{1, 15, false}, {1, 3, true}, {10, 15, false}} {
		b.Run(fmt.Sprintf("%+v", c), func(b *testing.B) {
			input := wideRows(rows, func(row int) int { return row/c.rowsPerKey + rand.IntN(100) })
			for _, batch := range input {
				for row := 0; row < batch.Len && !c.latest; row++ {
					batch.Columns[1].Words[row] = rand.Int64N(1e8)
				}
			}
			op := plan.TopN{
				Mode: plan.Appending, Partition: 1, Keys: []vector.SortKey{{Column: 1, Descending: true}},
				Count: int64(c.count), Numbered: c.count > 1,
			}
			for b.Loop() {
				r := newRig(b, topNGraph(op, wideKinds...), 1, discard)
				for batches := range slices.Chunk(input, epochBatches) {
					r.epoch(op.Mode, batches)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}

// One row leaves and rejoins a partition, of which the middle half is shown.
func BenchmarkTopNOneChange(b *testing.B) {
	for _, stored := range []int{100_000, 10_000_000} {
		b.Run(fmt.Sprintf("stored=%d", stored), func(b *testing.B) {
			kinds := []vector.Kind{vector.Int8}
			op := plan.TopN{Mode: plan.Retracting, Keys: []vector.SortKey{{}}, Offset: int64(stored / 4), Count: int64(stored / 2)}
			r := newRig(b, topNGraph(op, kinds...), 1, discard)
			input := wordRows(kinds, stored, func(row, _ int) int { return row })
			r.epoch(op.Mode, input)
			change := changeBatch(kinds, []change{{row{"0"}, -1}})
			for b.Loop() {
				change.Columns[0].Words[0] = rand.Int64N(int64(stored))
				for _, change.Weights[0] = range []int64{-1, 1} {
					r.push(0, change)
				}
			}
		})
	}
}

func benchmarkCalls() map[string]plan.OverCall {
	sliding := plan.Frame{Unit: "rows", Start: plan.FrameBound{Side: -1, Offset: 10}}
	return map[string]plan.OverCall{
		"rank":        {Name: "rank"},
		"lag":         {Name: "lag", Columns: []int{overKey}},
		"running sum": aggregateOver("sum", runningFrame, overKey),
		"sliding sum": aggregateOver("sum", sliding, overKey),
		"sliding max": aggregateOver("max", sliding, overKey),
	}
}

func overBenchmarkGraph(mode plan.Mode, call plan.OverCall) *plan.Graph {
	return overGraph(&plan.Over{Mode: mode, Partition: 1, Keys: []vector.SortKey{{Column: overKey}}, Calls: []plan.OverCall{call}})
}

func BenchmarkOver(b *testing.B) {
	const rows = 1 << 19
	for _, partitionRows := range []int{8, rows} {
		input := wordRows(overKinds, rows, func(row, column int) int { return []int{row / partitionRows, row}[min(column, 1)] })
		for name, call := range benchmarkCalls() {
			b.Run(fmt.Sprintf("partition=%d/%s", partitionRows, name), func(b *testing.B) {
				for b.Loop() {
					newRig(b, overBenchmarkGraph(plan.Once, call), 1, discard).epoch(plan.Once, input)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}

// One row joins the end of a large partition.
func BenchmarkOverOneChange(b *testing.B) {
	const stored = 1 << 19
	input := wordRows(overKinds, stored, func(row, column int) int { return row * min(column, 1) })
	for name, call := range benchmarkCalls() {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, overBenchmarkGraph(plan.Appending, call), 1, discard)
			r.epoch(plan.Appending, input)
			change := wordRows(overKinds, 1, func(_, column int) int { return stored * min(column, 1) })[0]
			r.push(0, change)
			for b.Loop() {
				change.Columns[overKey].Words[0]++
				r.push(0, change)
			}
		})
	}
}
