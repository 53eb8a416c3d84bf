// Package flow feeds dataflows: once for a snapshot, and an epoch at a time for a view, sink or continuous query.
package flow

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/streamsql/streamsql/connector"
	"github.com/streamsql/streamsql/engine/meter"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

const (
	// parallelRows is how many rows repay starting the other workers.
	parallelRows = 4 * vector.BatchRows
	// parallelTime is how much work does, for rows that are slow: wide ones, or those whose keys are on disk.
	parallelTime = time.Millisecond
	// fewestTimed rows take longer than the step's own upkeep.
	fewestTimed = 64
	// stepRows bounds a step. The first are smaller, so that a LIMIT or a waiting client is served soon.
	stepRows = 32 * vector.BatchRows
)

// Config is what every dataflow of an engine shares.
type Config struct {
	Workers int
	Files   connector.Files
	Program connector.Program
	Clock   clockwork.Clock
	Space   *spill.Space
	// OnHeavyWork may be nil.
	OnHeavyWork func()
	// Rejections and Meter are set by the runtime.
	Rejections *source.Rejections
	Meter      *meter.Meter
}

// A driver gathers input into bounded steps, and runs them.
type driver struct {
	env      *kit.Env
	dataflow *exec.Dataflow
	// around runs a step.
	around func(run func() error) error

	step        exec.Step
	rows, limit int
	rowTime     time.Duration // in the last step
	bytes       atomic.Int64  // of the rows that the step has read
}

func newDriver(env *kit.Env, workers int, output func(*vector.Batch) error) (d *driver, err error) {
	if env.Zone, err = datetime.LoadZone(env.Graph.Zone); err != nil {
		return nil, err
	}
	d = &driver{env: env, limit: min(2*parallelRows, env.Space.Portion()/256+1), around: func(run func() error) error { return run() }}
	d.dataflow, err = exec.New(env.Graph, exec.Config{Workers: workers, Build: operator.Builder(env), Output: output, Space: env.Space})
	return d, err
}

// add puts rows in the next step, and reports whether it is full.
func (d *driver) add(input int, chunk relation.Chunk) (full bool) {
	if chunk.Len > 0 {
		read := func(int) (*vector.Batch, error) {
			b, err := chunk.Read()
			if err == nil {
				d.bytes.Add(int64(b.Size()))
			}
			return b, err
		}
		d.step.Morsels, d.rows = append(d.step.Morsels, exec.Morsel{Input: input, Read: read}), d.rows+chunk.Len
	}
	return d.rows >= d.limit
}

func (d *driver) addValues(input int, values *plan.Values) {
	d.add(input, relation.Chunk{Len: values.Rows.Len, Read: func() (*vector.Batch, error) { return values.Rows, nil }})
	d.dataflow.End(input)
}

// run runs what has been added.
func (d *driver) run(ctx context.Context, epochEnd bool) error {
	step := d.step
	step.EpochEnd, step.Parallel = epochEnd, step.Parallel || d.rows >= parallelRows || time.Duration(d.rows)*d.rowTime > parallelTime
	rows, began := d.rows, time.Now()
	d.step, d.rows = exec.Step{}, 0
	err := d.around(func() error { return d.dataflow.Run(ctx, step) })
	if rows >= fewestTimed {
		d.rowTime = time.Since(began) / time.Duration(rows)
	}
	if bytes := int(d.bytes.Swap(0)); rows >= d.limit { // wide rows make shorter steps
		d.limit = min(2*d.limit, stepRows, 1+rows*d.env.Space.Portion()/(1+bytes))
	}
	return err
}

// Connectors returns what they need of the configuration.
func (c Config) Connectors() source.Config {
	return source.Config{Workers: c.Workers, Files: c.Files, Program: c.Program, Clock: c.Clock, Rejections: c.Rejections}
}

// runMorsels runs what has been added together with some morsels of sources.
func (d *driver) runMorsels(ctx context.Context) func([]exec.Morsel) error {
	return func(morsels []exec.Morsel) error {
		d.step.Morsels = append(d.step.Morsels, morsels...)
		d.step.Parallel = len(d.step.Morsels) > 1
		return d.run(ctx, false)
	}
}
