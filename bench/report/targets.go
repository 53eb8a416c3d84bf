package report

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/wire"
	"github.com/streamsql/streamsql/bench/workload"
)

// A goal is the least advantage by geometric mean, and on each query.
type goal struct {
	text       string
	mean, each float64
}

func atLeast(ratio float64) goal { return goal{text: fmt.Sprintf("≥ %g×", ratio), mean: ratio} }

type target struct {
	work, peer   string
	queries      []string
	ours, theirs series
	goal         goal
}

func (t target) row() []string {
	c := compare(t.queries, t.ours, t.theirs)
	if c.count == 0 {
		return []string{t.work, t.peer, "", "", "", t.goal.text, "not measured"}
	}
	ratio := times(c.mean())
	if len(t.queries) > 1 {
		ratio += fmt.Sprintf(", at worst %s (%s)", times(c.worst), c.worstQuery)
	}
	verdict := "yes"
	switch {
	case c.count < len(t.queries):
		verdict = fmt.Sprintf("only %d of %d measured", c.count, len(t.queries))
	case c.mean() < t.goal.mean || c.worst < t.goal.each:
		verdict = "**no**"
	}
	return []string{t.work, t.peer, c.ours.String(), c.theirs.String(), ratio, t.goal.text, verdict}
}

func (r Report) targets() table {
	t := table{title: "Targets", header: []string{"Work", "Beside", "streamsql", "The peer", "Ratio", "Target", "Met"}}
	for _, group := range [][]target{r.fileTargets(), r.wireTargets(), r.scaleTargets(), r.largeTargets()} {
		for _, target := range group {
			t.rows = append(t.rows, target.row())
		}
	}
	return t
}

func (r Report) fileTargets() []target {
	all, csv := workload.Nexmark.Queries, r.nexmark(dataset.CSV, result.Streamsql)
	noneSlower := goal{text: "no query slower", each: 1}
	return []target{
		{"Nexmark q0–q22, CSV, " + count(r.Sizes.Events) + " events", result.Flink, all,
			csv, r.nexmark(dataset.CSV, result.Flink), goal{"≥ 10×, no query under 3×", 10, 3}},
		{"The same, less q12", result.DuckDB, repeatable(all), csv, r.nexmark(dataset.CSV, result.DuckDB), atLeast(2)},
		{"Nexmark from JSON Lines", result.Flink, all,
			r.nexmark(dataset.JSON, result.Streamsql), r.nexmark(dataset.JSON, result.Flink), atLeast(10)},
		{count(r.Sizes.Trips) + " delivery trips, CSV", result.DuckDB, workload.Trips.Queries,
			r.trips(dataset.CSV, result.Streamsql), r.trips(dataset.CSV, result.DuckDB), noneSlower},
		{"The same from JSON Lines", result.DuckDB, workload.Trips.Queries,
			r.trips(dataset.JSON, result.Streamsql), r.trips(dataset.JSON, result.DuckDB), noneSlower},
		{"The same from Parquet", result.DuckDB, workload.Trips.Queries,
			r.trips(dataset.Parquet, result.Streamsql), r.trips(dataset.Parquet, result.DuckDB), noneSlower},
	}
}

func (r Report) wireTargets() []target {
	besidePostgres := func(work, name string, size int, ratio float64) target {
		return target{work, result.PostgreSQL, []string{name},
			r.series(result.Wire, size, result.Streamsql), r.series(result.Wire, size, result.PostgreSQL), atLeast(ratio)}
	}
	bids, subscribers := r.Sizes.Bids, r.Sizes.Subscribers
	return []target{
		besidePostgres("`COPY` of "+count(bids)+" bids into a stream with a windowed view", wire.CopyIn, bids, 3),
		r.postTarget("Those posted over HTTP, as CSV", wire.PostCSV),
		r.postTarget("The same as JSON Lines", wire.PostJSON),
		besidePostgres("`COPY` of those `TO STDOUT`", wire.CopyOut, bids, 2),
		besidePostgres("`SELECT` of them all", wire.Select, bids, 2),
		besidePostgres("Durable one-row `INSERT`, 1 client", wire.Insert1, 0, 1),
		besidePostgres("The same, 32 clients", wire.Insert32, 0, 2),
		besidePostgres("1,000-row literal `INSERT`, sent as text", wire.Values, 0, 2),
		besidePostgres("The same, prepared", wire.ValuesPrepared, 0, 2),
		besidePostgres("Read by key from a table, 4 clients", wire.ReadTable, 0, 1),
		besidePostgres("The same from a view", wire.ReadView, 0, 1),
		besidePostgres("psql's `\\d` with "+count(wire.Relations)+" tables", wire.ListRelations, 0, 0.5),
		besidePostgres("`\\d` of one of them", wire.DescribeTable, 0, 0.5),
		besidePostgres("JDBC's `getColumns` for them all", wire.SchemaColumns, 0, 0.5),
		besidePostgres("The same for one", wire.TableColumns, 0, 0.5),
		r.latencyTarget(),
		{"Inserts with " + count(subscribers) + " subscribers", "1 subscriber", []string{wire.Subscribers},
			r.series(result.Wire, subscribers, result.Streamsql), r.series(result.Wire, 1, result.Streamsql), atLeast(0.8)},
		r.consoleTarget("Inserts with a console open", wire.ConsoleInsert, result.Polled),
		r.consoleTarget("The same, with a live window query", wire.ConsoleInsert, result.Watched),
		r.consoleTarget("`COPY` with a console open", wire.ConsoleCopy, result.Polled),
		r.consoleTarget("The same, with a live window query", wire.ConsoleCopy, result.Watched),
	}
}

func (r Report) consoleTarget(work, name, engine string) target {
	return target{work, "no console", []string{name}, r.series(result.Wire, 0, engine), r.series(result.Wire, 0, result.Streamsql), atLeast(0.95)}
}

func (r Report) postTarget(work, name string) target {
	ours := r.series(result.Wire, r.Sizes.Bids, result.Streamsql)
	copied := func(string) (result.Figure, bool) { return ours(wire.CopyIn) }
	return target{work, "our `COPY` of CSV", []string{name}, ours, copied, atLeast(0.7)}
}

// latencyTarget does not count a run in which streamsql took less than it should of the other input.
func (r Report) latencyTarget() target {
	ours := func(name string) (result.Figure, bool) {
		figure, ok := r.series(result.Wire, 0, result.Streamsql)(name)
		return figure, ok && figure.InputRate >= 0.95*wire.OtherInput
	}
	return target{"Insert to the closed window's row, p99, under " + count(wire.OtherInput) + " rows/s", "PostgreSQL's `NOTIFY`",
		[]string{wire.Latency}, ours, r.series(result.Wire, 0, result.PostgreSQL), atLeast(1)}
}

func (r Report) scaleTargets() []target {
	csv := r.nexmark(dataset.CSV, result.Streamsql)
	return []target{
		{"Nexmark with 2 workers", "1 worker on one core", workload.Nexmark.Queries,
			r.nexmark(dataset.CSV, result.TwoCores), r.nexmark(dataset.CSV, result.OneCore), atLeast(1.6)},
		{"Time per event of " + strings.Join(workload.Steady, ", ") + " at " + count(r.Sizes.Long) + " events", count(r.Sizes.Short) + " events",
			workload.Steady, r.perEvent(r.Sizes.Long), r.perEvent(r.Sizes.Short), goal{text: "each ≥ 0.83× (1.2× the time)", each: 1 / 1.2}},
		{"Peak memory of " + strings.Join(workload.Windowed, ", "), result.DuckDB, workload.Windowed,
			csv.memory(), r.nexmark(dataset.CSV, result.DuckDB).memory(), goal{text: "no more on any", each: 1}},
	}
}
