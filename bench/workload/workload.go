// Package workload holds the queries that run over files.
//
// A workload's folder has streamsql's schema and queries. A sub-folder named for a peer has those that it spells differently.
package workload

import (
	"embed"
	"path"
	"strings"

	"github.com/streamsql/streamsql/bench/dataset"
)

//go:embed nexmark trips
var files embed.FS

// A Workload is some queries and the data that they read.
type Workload struct {
	dataset.Kind
	Queries []string
	Formats []dataset.Format
}

// The workloads.
var (
	Nexmark = Workload{dataset.Nexmark, strings.Fields("q0 q1 q2 q3 q4 q5 q6 q7 q8 q9 q10 q11 q12 q13 q14 q15 q16 q17 q18 q19 q20 q21 q22"), dataset.Formats}
	Trips   = Workload{dataset.Trips, strings.Fields("export hourly failures customers shops longest active fleets refunds rush heatmap shifts"),
		[]dataset.Format{dataset.CSV, dataset.JSON, dataset.Parquet}}
)

// All lists the workloads.
var All = []Workload{Nexmark, Trips}

// Queries over Nexmark's data that have a further use.
var (
	// Steady queries should cost the same for each event, however long the stream.
	Steady = strings.Fields("q0 q1 q2 q5 q7 q8 q11")
	// Windowed queries should need little memory.
	Windowed = strings.Fields("q5 q7 q8 q11")
	// Bounded queries keep state that the watermark frees.
	Bounded = strings.Fields("q5 q7 q8 q11 interval pattern")
)

// Repeatable reports whether a query's answer is independent of the clock, so that a batch engine can give it.
func Repeatable(query string) bool { return query != "q12" }

// A Job is a query over a set of data.
type Job struct {
	Workload Workload
	Query    string
	Data     dataset.Set
}

// PartitionBy returns the columns by which the job writes CSV files, or "" if its rows are discarded.
func (j Job) PartitionBy() string {
	if j.Query == "q10" {
		return "bid_day, bid_minute"
	}
	return ""
}

// SQL returns the statements that declare the inputs, and the SELECT, for an engine. Neither ends in a semicolon.
func (j Job) SQL(engine string) (schema, query string) {
	return j.read(engine, "schema"), j.read(engine, j.Query)
}

func (j Job) read(engine, name string) string {
	text, err := files.ReadFile(path.Join(j.Workload.Name, engine, name+"-"+string(j.Data.Format)+".sql"))
	if err != nil {
		text, err = files.ReadFile(path.Join(j.Workload.Name, engine, name+".sql"))
	}
	if err != nil {
		text, err = files.ReadFile(path.Join(j.Workload.Name, name+".sql"))
	}
	if err != nil {
		panic(err) // names come from this package's lists
	}
	options := ""
	if j.Data.Format == dataset.CSV {
		options = `header = true, escape = '"',`
	}
	fill := strings.NewReplacer("$data", Escape(j.Data.Dir), "$format", string(j.Data.Format), "$options", options)
	return strings.TrimRight(fill.Replace(string(text)), ";\n")
}

// Escape makes a path fit between the quotes of an SQL string.
func Escape(path string) string { return strings.ReplaceAll(path, "'", "''") }
