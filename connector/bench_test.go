package connector_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/vector"
)

var bids = []vector.Column{
	{Name: "auction", Type: vector.Int8.Type()}, {Name: "bidder", Type: vector.Int8.Type()},
	{Name: "price", Type: vector.Int8.Type()}, {Name: "channel", Type: vector.Text.Type()},
	{Name: "url", Type: vector.Text.Type()}, {Name: "at", Type: vector.Timestamp.Type()},
	{Name: "extra", Type: vector.Text.Type()},
}

var bidLines = map[string]string{
	"csv":  "%d,%d,%d,%s,%s,2025-01-01 08:%02d:%02d.%03d,%s\n",
	"json": `{"auction":%d,"bidder":%d,"price":%d,"channel":%s,"url":%s,"at":"2025-01-01 08:%02d:%02d.%03d","extra":%s}` + "\n",
}

// generateBids writes lines of about 200 bytes, with each text put through textFormat.
func generateBids(rows int, format, textFormat string) string {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(least, spread int) string {
		return fmt.Sprintf(textFormat, strings.Repeat("x", least+random.IntN(spread)))
	}
	var content strings.Builder
	for row := range rows {
		fmt.Fprintf(&content, bidLines[format],
			100000+row/15, 10000+row/50, random.IntN(1<<(7+random.IntN(20))),
			text(5, 8), text(52, 28), row/600000%60, row/10000%60, row/10%1000, text(55, 27))
	}
	return content.String()
}

// BenchmarkFile times Fetch and Decode together, on one core.
func BenchmarkFile(b *testing.B) {
	const rows = 200_000
	for _, c := range []struct {
		name, format, textFormat string
		needed                   []int
	}{
		{"no columns", "csv", "%s", nil},
		{"three columns", "csv", "%s", []int{0, 2, 5}},
		{"five columns", "csv", "%s", []int{0, 1, 2, 5, 6}},
		{"five columns quoted", "csv", `"%s"`, []int{0, 1, 2, 5, 6}},
		{"five columns escaped", "csv", `"a ""%s"""`, []int{0, 1, 2, 5, 6}},
		{"three columns of JSON", "json", `"%s"`, []int{0, 2, 5}},
		{"five columns of JSON escaped", "json", `"a \"%s\""`, []int{0, 1, 2, 5, 6}},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := writeFiles(b, map[string]string{"f": generateBids(rows, c.format, c.textFormat)})
			source := must(open(connector.Files{Dir: dir}, "path=f format="+c.format, bids, c.needed...))
			for b.Loop() {
				if err := scan(source, func() int64 { return 256 << 10 }, func(*vector.Batch) {}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*rows/1e6/b.Elapsed().Seconds(), "Mrows/s")
		})
	}
}
