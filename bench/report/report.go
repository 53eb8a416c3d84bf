// Package report turns measurements into Markdown tables and a chart.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/workload"
)

// A Report is the measurements of some sizes.
type Report struct {
	Results result.Set
	Sizes   result.Sizes
}

// Markdown returns the targets, and then the tables behind them. Those with no measurement are left out.
func (r Report) Markdown() string {
	var text strings.Builder
	for _, t := range append([]table{r.targets()}, r.details()...) {
		t.write(&text)
	}
	return text.String()
}

// A series is one engine's figures for one kind of work, by query.
type series func(query string) (result.Figure, bool)

func (r Report) series(work string, size int, engine string) series {
	return func(query string) (result.Figure, bool) {
		return r.Results.Best(result.Key{Work: work, Case: query, Size: size, Engine: engine})
	}
}

func (r Report) nexmark(format dataset.Format, engine string) series {
	return r.series(result.Timing(workload.Nexmark.Name, format), r.Sizes.Events, engine)
}

func (r Report) trips(format dataset.Format, engine string) series {
	return r.series(result.Timing(workload.Trips.Name, format), r.Sizes.Trips, engine)
}

func (r Report) perEvent(size int) series {
	return r.series(result.Timing(workload.Nexmark.Name, dataset.CSV), size, result.Streamsql).
		as("ns", func(f result.Figure) float64 { return f.Value * 1e9 / float64(size) })
}

// as derives another figure from each.
func (s series) as(unit result.Unit, value func(result.Figure) float64) series {
	return func(query string) (result.Figure, bool) {
		figure, ok := s(query)
		return result.Figure{Value: value(figure), Unit: unit}, ok
	}
}

func (s series) memory() series {
	return s.as("MiB", func(f result.Figure) float64 { return math.Round(f.PeakMiB) })
}

// A comparison sums up the queries that both sides have run.
type comparison struct {
	ours, theirs result.Figure // geometric means
	count        int
	worst        float64 // our least advantage
	worstQuery   string
}

func compare(queries []string, ours, theirs series) comparison {
	c := comparison{worst: math.Inf(1)}
	var ourLogs, theirLogs float64
	for _, query := range queries {
		a, okA := ours(query)
		b, okB := theirs(query)
		if !okA || !okB {
			continue
		}
		c.ours, c.theirs, c.count = a, b, c.count+1
		ourLogs, theirLogs = ourLogs+math.Log(a.Value), theirLogs+math.Log(b.Value)
		if advantage := a.Advantage(b); advantage < c.worst {
			c.worst, c.worstQuery = advantage, query
		}
	}
	if c.count > 1 {
		c.ours.Value, c.theirs.Value = math.Exp(ourLogs/float64(c.count)), math.Exp(theirLogs/float64(c.count))
	}
	return c
}

func (c comparison) mean() float64 { return c.ours.Advantage(c.theirs) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

// count writes a size as prose would.
func count(n int) string {
	if n%1e6 == 0 {
		return fmt.Sprint(n/1e6, " M")
	}
	return result.Number(float64(n))
}

func repeatable(queries []string) []string {
	return slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return !workload.Repeatable(q) })
}

type table struct {
	title  string
	header []string
	rows   [][]string
}

func (t table) write(text *strings.Builder) {
	if len(t.rows) == 0 {
		return
	}
	fmt.Fprintf(text, "## %s\n\n| %s |\n|%s\n", t.title, strings.Join(t.header, " | "), strings.Repeat("---|", len(t.header)))
	for _, row := range t.rows {
		fmt.Fprintf(text, "| %s |\n", strings.Join(row, " | "))
	}
	text.WriteString("\n")
}
