package expr_test

import (
	"math/rand/v2"
	"testing"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var benchColumns = []vector.Column{
	{Name: "n", Type: vector.Int8.Type()}, {Name: "t", Type: vector.Timestamp.Type()}, {Name: "s", Type: vector.Text.Type()},
}

var benchExpressions = []struct{ name, sql string }{
	{"sum", "n + n"},
	{"remainder", "n % 123 = 0"},
	{"remainderOfColumns", "n % (n + 1) = 0"},
	{"range", "n >= 10000 AND n < 1000000"},
	{"list", "n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)"},
	{"float", "n * 0.5::float8"},
	{"numeric", "n * 0.908"},
	{"numericRange", "n * 0.908 > 1000000 AND n * 0.908 < 50000000"},
	{"extract", "extract(hour from t)"},
	{"case", "CASE WHEN extract(hour from t) BETWEEN 8 AND 18 THEN 'day' WHEN extract(hour from t) IN (7, 19) THEN 'dusk' ELSE 'night' END"},
	{"shift", "t + interval '10 seconds'"},
	{"truncate", "date_trunc('minute', t)"},
	{"toChar", "to_char(t, 'YYYY-MM-DD')"},
	{"length", "char_length(s)"},
	{"replace", "replace(s, 'c', '')"},
	{"lower", "lower(s)"},
	{"like", "s LIKE '%abc%'"},
	{"splitPart", "split_part(s, 'c', 2)"},
}

// benchBatch has prices, rising times, and some 70 random letters a row.
func benchBatch(seed uint64) *vector.Batch {
	r, b := rand.New(rand.NewPCG(seed, 0)), vector.NewBatch(vector.Kinds(benchColumns))
	for b.Len = 0; b.Len < vector.BatchRows; b.Len++ {
		text := make([]byte, 55+r.IntN(30))
		for i := range text {
			text[i] = byte('a' + r.IntN(26))
		}
		b.Columns[0].AppendWord(r.Int64N(1e8))
		b.Columns[1].AppendWord(int64(b.Len) * 1000)
		b.Columns[2].AppendBytes(text)
	}
	return b
}

func compileSQL(tb testing.TB, sql string) *expr.Program {
	e, err := (&binder{Builder: expr.Builder{Zone: datetime.UTC}, columns: benchColumns}).parse(sql)
	if err == nil {
		e, err = expr.Fold(e, datetime.UTC)
	}
	if err != nil {
		tb.Fatal(err)
	}
	program, err := expr.Compile([]*expr.Expr{e}, datetime.UTC)
	if err != nil {
		tb.Fatal(err)
	}
	return program
}

func BenchmarkRun(b *testing.B) {
	var batches []*vector.Batch // several, so that the processor cannot learn their branches
	for seed := range uint64(8) {
		batches = append(batches, benchBatch(seed))
	}
	for _, bench := range benchExpressions {
		b.Run(bench.name, func(b *testing.B) {
			program := compileSQL(b, bench.sql)
			for i := 0; b.Loop(); i++ {
				if _, err := program.Run(batches[i%len(batches)]); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.BatchRows), "ns/row")
		})
	}
}

func TestRunDoesNotAllocate(t *testing.T) {
	batch := benchBatch(0)
	for _, bench := range benchExpressions {
		program := compileSQL(t, bench.sql)
		allocations := testing.AllocsPerRun(3, func() {
			if _, err := program.Run(batch); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations a batch", bench.sql, allocations)
		}
	}
}
