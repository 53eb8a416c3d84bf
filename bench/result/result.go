// Package result keeps raw measurements in a file of JSON Lines, so that separate runs make one report.
package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// The engines.
const (
	Streamsql  = "streamsql"
	OneCore    = "streamsql on one core"
	TwoCores   = "streamsql on two cores"
	Budgeted   = "streamsql within a budget"
	Polled     = "streamsql under a console"
	Watched    = "streamsql under a console with a live query"
	Flink      = "Flink"
	DuckDB     = "DuckDB"
	PostgreSQL = "PostgreSQL"
)

// The kinds of work, besides those that Timing and Checking name.
const (
	Wire  = "wire"
	State = "state"
	Large = "large"
)

// Timing names the work of timing a workload in a format.
func Timing[F ~string](workload string, format F) string { return workload + " " + string(format) }

// Checking names the work of comparing its answers.
func Checking[F ~string](workload string, format F) string {
	return "check " + Timing(workload, format)
}

// Sizes say how large the inputs are. A report shows only measurements of its own sizes.
type Sizes struct {
	Events, Short, Long int // of Nexmark: beside the peers, and the two between which growth is measured
	Trips               int
	Check               int // events or trips whose answers are compared
	Bids                int // for COPY
	Subscribers         int
	StateMB, ViewMB     int // beyond a memory budget, and at a restart
}

// A Key says what was measured.
type Key struct {
	Work   string `json:"work"`
	Case   string `json:"case"`
	Size   int    `json:"size,omitempty"`
	Engine string `json:"engine"`
}

func (k Key) String() string {
	if k.Size == 0 {
		return fmt.Sprintf("%s %s, %s", k.Work, k.Case, k.Engine)
	}
	return fmt.Sprintf("%s %s (%d), %s", k.Work, k.Case, k.Size, k.Engine)
}

// A Unit is what a value counts.
type Unit string

// The units.
const (
	Seconds      Unit = "s"
	Milliseconds Unit = "ms"
	PerSecond    Unit = "/s"
	Rows         Unit = "rows"
)

// A Figure is the outcome of one run.
type Figure struct {
	Value      float64 `json:"value"`
	Unit       Unit    `json:"unit"`
	CPUSeconds float64 `json:"cpu_s,omitempty"`
	PeakMiB    float64 `json:"peak_mib,omitempty"`
	InputRate  float64 `json:"input_rows_per_s,omitempty"` // of other input, taken meanwhile
}

func (f Figure) String() string { return Number(f.Value) + " " + string(f.Unit) }

// Number writes three significant digits, or all before the point.
func Number(x float64) string {
	if x >= 1000 || x == math.Trunc(x) {
		return humanize.Comma(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

// Advantage returns how many times better f is than another figure.
func (f Figure) Advantage(other Figure) float64 {
	if f.Unit == PerSecond {
		return f.Value / other.Value
	}
	return other.Value / f.Value
}

// A Measurement is the runs of one thing, or why they failed.
type Measurement struct {
	Key
	Seed  uint64    `json:"seed"`
	At    time.Time `json:"at"`
	Runs  []Figure  `json:"runs,omitempty"`
	Error string    `json:"error,omitempty"`
}

// A Set has the latest measurement of each thing.
type Set map[Key]Measurement

// Best returns the best run, unless the thing was not measured or failed.
func (s Set) Best(key Key) (best Figure, ok bool) {
	for _, run := range s[key].Runs {
		if !ok || run.Advantage(best) > 1 {
			best, ok = run, true
		}
	}
	return best, ok && s[key].Error == ""
}

// Append adds a measurement to a file.
func Append(path string, m Measurement) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(m), file.Close())
}

// Load reads a file's measurements of one seed.
func Load(path string, seed uint64) (Set, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	set := Set{}
	for lines := json.NewDecoder(file); lines.More(); {
		var m Measurement
		if err := lines.Decode(&m); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if m.Seed == seed {
			set[m.Key] = m
		}
	}
	return set, nil
}
