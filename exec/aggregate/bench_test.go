package aggregate

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

func BenchmarkAdd(b *testing.B) {
	const groupCount = 500
	bigint, float, decimal := []vector.Kind{vector.Int8}, []vector.Kind{vector.Float8}, []vector.Kind{vector.Numeric}
	for _, spec := range []Spec{
		{Name: "count"}, {Name: "sum", Args: bigint}, {Name: "max", Args: bigint},
		{Name: "sum", Args: decimal}, {Name: "max", Args: decimal},
		{Name: "sum", Args: float}, {Name: "stddev", Args: float},
		{Name: "count", Args: bigint, Distinct: true}, {Name: "min", Args: bigint, Retractable: true},
	} {
		b.Run(fmt.Sprint(spec), func(b *testing.B) {
			r, batch, groups := rand.New(rand.NewPCG(1, 1)), vector.NewBatch(spec.Args), make([]int32, vector.BatchRows)
			for i := range groups {
				groups[i] = r.Int32N(groupCount)
				for _, column := range batch.Columns {
					text := fmt.Sprint(r.IntN(1000))
					if column.Kind != vector.Int8 {
						text += fmt.Sprintf(".%02d", r.IntN(100))
					}
					appendText(b, column, text)
				}
			}
			acc := spec.New()
			acc.Resize(groupCount)
			for b.Loop() {
				acc.Add(groups, batch.Columns, nil)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(groups)), "ns/row")
		})
	}
}
