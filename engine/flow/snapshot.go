package flow

import (
	"context"
	"slices"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/source"
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A Snapshot is one run of a graph over the rows that are there now.
type Snapshot struct {
	Config
	Graph   *plan.Graph
	Catalog *catalog.Catalog
	// Scan returns the rows of a relation that is stored.
	Scan func(*catalog.Object, *plan.Scan) ([]relation.Chunk, error)
	// Output borrows each batch of the result.
	Output func(*vector.Batch) error
	// Spare, if set, is the same for every run of Graph.
	Spare *Spare
	// Figures, if not nil, is set to what each node has done. That makes the run slower.
	Figures *[]exec.Figures
}

type snapshotInput struct {
	node   int
	chunks []relation.Chunk
	source *source.Cursor
}

// Run reads the inputs one after another, in the order of the graph.
func (s *Snapshot) Run(ctx context.Context) error {
	inputs, workers, err := s.open()
	if err != nil {
		return err
	}
	if workers > 1 && inputs[0].source == nil && onlyCopies(s.Graph) {
		var stop func()
		inputs[0].chunks, stop = readAhead(inputs[0].chunks)
		defer stop()
		workers = 1
	}
	d, err := s.driver(inputs, workers)
	if err != nil {
		return err
	}
	defer d.dataflow.Close()
	if s.Figures != nil {
		d.dataflow.Profile()
	}
	for _, input := range inputs {
		if values, ok := s.Graph.Nodes[input.node].Op.(*plan.Values); ok {
			d.addValues(input.node, values)
		} else if err := d.feed(ctx, s.Config, input); err != nil {
			return err
		}
		d.dataflow.End(input.node)
		d.step.Parallel = workers > 1 // an end releases what operators have kept
		if err := d.run(ctx, false); err != nil {
			return err
		}
	}
	if s.Figures != nil {
		*s.Figures = d.dataflow.Figures()
	}
	s.Spare.takeBack(d)
	return nil
}

func (s *Snapshot) newDriver(workers int, output func(*vector.Batch) error) (*driver, error) {
	return newDriver(&kit.Env{Graph: s.Graph, Space: s.Space}, workers, output)
}

// open returns the inputs, and how many workers they are worth.
func (s *Snapshot) open() (inputs []snapshotInput, workers int, err error) {
	rows, endless := 0, false // a LIMIT can stop an endless recursion only if no exchange holds its rows back
	for node := range s.Graph.Nodes {
		if _, ok := s.Graph.Nodes[node].Op.(*plan.Recursion); ok {
			endless = true
		}
		if len(s.Graph.Nodes[node].From) > 0 {
			continue
		}
		input, builtIn := snapshotInput{node: node}, false
		if scan, ok := s.Graph.Nodes[node].Op.(*plan.Scan); ok {
			if o := s.Catalog.Scanned(scan); o.IsExternal() {
				input.source = source.NewCursor(node, o, scan)
				rows += stepRows
			} else {
				input.chunks, err = s.Scan(o, scan)
				builtIn = o.IsBuiltIn()
			}
		}
		if err != nil {
			return nil, 0, err
		}
		if builtIn && len(input.chunks) == 0 { // many are empty, and their ends spare the joins that they are in
			inputs = slices.Insert(inputs, 0, input)
			continue
		}
		for i := 0; i < len(input.chunks) && !builtIn; i++ { // a catalog query's many operators cost more to copy than to run
			rows += input.chunks[i].Len
		}
		inputs = append(inputs, input)
	}
	if rows < 2*parallelRows || endless {
		return inputs, 1, nil
	}
	return inputs, s.Workers, nil
}

// feed adds an input's rows for as long as they are wanted.
func (d *driver) feed(ctx context.Context, config Config, input snapshotInput) error {
	if input.source != nil {
		return d.feedSource(ctx, config, input.source)
	}
	if len(input.chunks) > 1 && !d.dataflow.Wanted()[input.node] {
		return nil
	}
	for _, chunk := range input.chunks {
		if !d.add(input.node, chunk) {
			continue
		}
		if err := d.run(ctx, false); err != nil || !d.dataflow.Wanted()[input.node] {
			return err
		}
	}
	return nil
}

func (d *driver) feedSource(ctx context.Context, config Config, c *source.Cursor) error {
	return c.Snapshot(ctx, config.Connectors(), d.runMorsels(ctx), func() bool { return d.dataflow.Wanted()[c.Node] })
}
