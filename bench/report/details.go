package report

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/wire"
	"github.com/streamsql/streamsql/bench/workload"
)

// A column gives a cell for each query, which is empty if there is no measurement.
type column struct {
	title string
	cell  func(query string) string
}

func figures(title string, s series) column {
	return column{title, func(query string) string {
		if figure, ok := s(query); ok {
			return result.Number(figure.Value)
		}
		return ""
	}}
}

func ratios(ours, theirs series) column {
	return column{"Ratio", func(query string) string {
		if c := compare([]string{query}, ours, theirs); c.count > 0 {
			return times(c.mean())
		}
		return ""
	}}
}

func byQuery(title string, queries []string, columns ...column) table {
	t := table{title: title, header: []string{"Query"}}
	for _, c := range columns {
		t.header = append(t.header, c.title)
	}
	for _, query := range queries {
		row := []string{query}
		for _, c := range columns {
			row = append(row, c.cell(query))
		}
		if strings.Join(row, "") != query {
			t.rows = append(t.rows, row)
		}
	}
	return t
}

func (r Report) details() []table {
	return []table{r.nexmarkCSV(), r.nexmarkJSON(), r.tripTimes(), r.growth(), r.state(), r.latency(), r.answers()}
}

func (r Report) nexmarkCSV() table {
	ours, flink := r.nexmark(dataset.CSV, result.Streamsql), r.nexmark(dataset.CSV, result.Flink)
	two := r.nexmark(dataset.CSV, result.TwoCores)
	duck, one := r.nexmark(dataset.CSV, result.DuckDB), r.nexmark(dataset.CSV, result.OneCore)
	return byQuery("Nexmark from CSV", workload.Nexmark.Queries, figures("streamsql, s", ours),
		figures("Flink, s", flink), ratios(ours, flink), figures("DuckDB, s", duck), ratios(ours, duck),
		figures("Two cores, s", two), figures("One core, s", one), ratios(two, one), figures("streamsql, MiB", ours.memory()), figures("DuckDB, MiB", duck.memory()))
}

func (r Report) nexmarkJSON() table {
	ours, flink := r.nexmark(dataset.JSON, result.Streamsql), r.nexmark(dataset.JSON, result.Flink)
	return byQuery("Nexmark from JSON Lines", workload.Nexmark.Queries, figures("streamsql, s", ours), figures("Flink, s", flink), ratios(ours, flink))
}

func (r Report) tripTimes() table {
	var columns []column
	for _, format := range workload.Trips.Formats {
		ours, duck := r.trips(format, result.Streamsql), r.trips(format, result.DuckDB)
		columns = append(columns, figures(strings.ToUpper(string(format))+": streamsql, s", ours), figures("DuckDB, s", duck), ratios(ours, duck))
	}
	return byQuery("Delivery trips", workload.Trips.Queries, columns...)
}

func (r Report) growth() table {
	short, long := r.perEvent(r.Sizes.Short), r.perEvent(r.Sizes.Long)
	return byQuery("Time over a longer stream", workload.Steady,
		figures("ns an event, "+count(r.Sizes.Short)+" events", short), figures(count(r.Sizes.Long)+" events", long), ratios(long, short))
}

func (r Report) state() table {
	short, long := r.series(result.State, r.Sizes.Short, result.Streamsql), r.series(result.State, r.Sizes.Long, result.Streamsql)
	few, many := count(r.Sizes.Short)+" events", count(r.Sizes.Long)+" events"
	return byQuery("State over a longer stream", workload.Bounded,
		figures("Peak MiB, "+few, short.memory()), figures(many, long.memory()), figures("Peak state rows, "+few, short), figures(many, long))
}

func (r Report) latency() table {
	t := table{title: "Latency", header: []string{"Server", "p99", "Other input taken, rows/s"}}
	for _, engine := range []string{result.Streamsql, result.PostgreSQL} {
		if figure, ok := r.series(result.Wire, 0, engine)(wire.Latency); ok {
			t.rows = append(t.rows, []string{engine, figure.String(), result.Number(figure.InputRate)})
		}
	}
	return t
}

func (r Report) answers() table {
	t := table{title: "Answers beside DuckDB's, on " + count(r.Sizes.Check) + " records", header: []string{"Workload", "Agree", "Differ or fail"}}
	for _, w := range workload.All {
		for _, format := range w.Formats {
			queries := repeatable(w.Queries)
			if agree, differ := r.verdicts(result.Checking(w.Name, format), queries); agree+len(differ) > 0 {
				t.rows = append(t.rows, []string{result.Timing(w.Name, format), fmt.Sprint(agree, " of ", len(queries)), strings.Join(differ, ", ")})
			}
		}
	}
	return t
}

func (r Report) verdicts(work string, queries []string) (agree int, differ []string) {
	for _, query := range queries {
		m, checked := r.Results[result.Key{Work: work, Case: query, Size: r.Sizes.Check, Engine: result.Streamsql}]
		if m.Error != "" {
			differ = append(differ, query)
		} else if checked {
			agree++
		}
	}
	return agree, differ
}
