package ranked

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func TestRowsSpanChunksAndAreFreed(t *testing.T) {
	const n, keptOneIn = 3 * chunkRows, 100
	kinds := []vector.Kind{vector.Int8, vector.Text}
	rows := New(kinds, 0, []vector.SortKey{{}}, false)
	apply := func(weight func(value int) int64) {
		for values := range slices.Chunk(rand.New(rand.NewPCG(1, 0)).Perm(n), vector.BatchRows) {
			b := vector.NewBatch(kinds)
			for _, value := range values {
				b.Columns[0].AppendWord(int64(value))
				b.Columns[1].AppendString(strconv.Itoa(value))
				b.Len, b.Weights = b.Len+1, append(b.Weights, weight(value))
			}
			rows.Add(b)
		}
		rows.Settle()
	}
	expect := func(size, step, chunks int) {
		var got vector.Batch
		rows.Read(rows.List(nil, 0, Span{End: n}, false), &got)
		if got.Len != size || len(rows.chunks) != chunks {
			t.Fatalf("%d rows in %d chunks, want %d in %d", got.Len, len(rows.chunks), size, chunks)
		}
		for i := range got.Len {
			if text := string(got.Columns[1].Bytes(i)); text != strconv.Itoa(i*step) {
				t.Fatalf("position %d has %s, want %d", i, text, i*step)
			}
		}
	}
	apply(func(int) int64 { return 1 })
	expect(n, 1, 3)
	apply(func(value int) int64 { return -vector.BoolWord(value%keptOneIn != 0) })
	expect(n/keptOneIn+1, keptOneIn, 1)
}

func TestEqualValuesAreToldApart(t *testing.T) {
	zeros, days := vector.New(vector.Float8), vector.New(vector.Interval)
	zeros.AppendFloat(0)
	zeros.AppendFloat(math.Copysign(0, -1))
	days.AppendWord(days.StoreInterval(datetime.Interval{Days: 30}))
	days.AppendWord(days.StoreInterval(datetime.Interval{Months: 1}))
	for _, twins := range [][]*vector.Vector{{zeros}, {days}} {
		order := NewOrder([]vector.Kind{twins[0].Kind}, 1, nil)
		if forth, back := order.Compare(twins, 0, twins, 1), order.Compare(twins, 1, twins, 0); forth == 0 || back != -forth {
			t.Errorf("%s: the comparisons gave %d and %d", twins[0].Kind, forth, back)
		}
	}
}
