package session

import (
	"slices"
	"strconv"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/flow"
	"github.com/streamsql/streamsql/engine/pending"
	"github.com/streamsql/streamsql/engine/relation"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/vector"
)

func (x *execution) planRead(read *ast.Read) (*planner.Plan, []vector.Column, error) {
	if x.kept != nil {
		return x.kept.read, x.kept.columns, nil
	}
	q, err := x.binder.Reading(read)
	if err != nil {
		return nil, nil, err
	}
	columns := q.Shape()
	var p *planner.Plan
	if q.Lasting {
		p, err = planner.Continuous(q, read, x.Setting(bind.StartFrom) == "now")
	} else {
		p, err = planner.Snapshot(q)
	}
	return p, columns, err
}

func (x *execution) read(read *ast.Read) (tag string, err error) {
	p, columns, err := x.planRead(read)
	if err != nil {
		return "", err
	}
	continuous := read.Emit.Mode != ast.NoEmit
	if err := x.client.Columns(columns, continuous); err != nil {
		return "", err
	}
	rows := 0
	send := func(b *vector.Batch) error {
		rows += b.Len
		return x.client.Rows(b)
	}
	if continuous {
		err = x.follow(p.Graph, nil, send)
	} else {
		err = x.snapshot(p.Graph, send)
	}
	return "SELECT " + strconv.Itoa(rows), unlessEnough(err)
}

func (x *execution) follow(graph *plan.Graph, labels flow.Labeller, send func(*vector.Batch) error) error {
	if err := x.CommitImplicit(); err != nil {
		return err
	}
	for _, o := range x.scanned(graph) {
		if x.state.Catalog.ByID(o.ID) == nil {
			return pending.ErrUncommitted(o)
		}
	}
	x.release()
	deliver := func(emission []*vector.Batch) error {
		for _, b := range emission {
			if err := send(b); err != nil {
				return err
			}
		}
		return x.client.Emitted()
	}
	return x.whilePermitted(func() error { return x.runContinuous(graph, labels, deliver) })
}

func (x *execution) scanned(graph *plan.Graph) (objects []*catalog.Object) {
	for _, id := range graph.Relations() {
		objects = append(objects, x.binder.Catalog.ByID(id))
	}
	return objects
}

// snapshot runs a graph over the rows that the statement sees. output borrows each batch.
func (x *execution) snapshot(graph *plan.Graph, output func(*vector.Batch) error) error {
	return x.runSnapshot(flow.Snapshot{Graph: graph, Output: output, Spare: x.spareFor(graph)})
}

func (x *execution) runSnapshot(s flow.Snapshot) error {
	planned, ids := x.binder.Catalog, s.Graph.Relations()
	isDerived := func(id catalog.ID) bool { return planned.ByID(id).Plan != nil || planned.ByID(id).IsBuiltIn() }
	if !x.txn.IsEmpty() && slices.ContainsFunc(ids, isDerived) {
		if err := x.CommitImplicit(); err != nil {
			return err
		}
	}
	if err := x.age(ids...); err != nil {
		return err
	}
	s.Config, s.Catalog, s.Scan = x.runtime.Config.Config, planned, x.scan
	return s.Run(x.ctx)
}

func (x *execution) scan(o *catalog.Object, scan *plan.Scan) ([]relation.Chunk, error) {
	if o.IsBuiltIn() {
		return x.scanBuiltIn(o, scan.Columns)
	}
	if o.Plan != nil {
		f := x.state.Stored(o.ID).Flow
		if f == nil {
			return nil, pending.ErrUncommitted(o)
		}
		if err := f.Reach(x.ctx, x.state.Epoch); err != nil {
			return nil, runtime.Blame(err, o)
		}
	}
	if scan.Stamps != (plan.Stamps{}) {
		return x.scanStamped(o, scan)
	}
	return relation.Scan(scan.Columns, scan.Lookup, x.layers(o)...)
}

func (x *execution) scanStamped(o *catalog.Object, scan *plan.Scan) ([]relation.Chunk, error) {
	var committed, own relation.Layer
	layers := x.layers(o)
	if x.state.Stored(o.ID).Rows != nil {
		committed, layers = layers[0], layers[1:]
	}
	if len(layers) > 0 {
		own = layers[0]
	}
	return relation.ScanStamped(scan, committed, own, max(x.state.Clock, x.binder.Now))
}

func textColumns(names ...string) []vector.Column {
	columns := make([]vector.Column, len(names))
	for i, name := range names {
		columns[i] = vector.Column{Name: name, Type: vector.Text.Type()}
	}
	return columns
}

func (x *execution) sendText(columns []vector.Column, rows [][]string) error {
	b := vector.NewBatch(vector.Kinds(columns))
	for _, row := range rows {
		for i, text := range row {
			b.Columns[i].AppendString(text)
		}
		b.Len++
	}
	if err := x.client.Columns(columns, false); err != nil {
		return err
	}
	return unlessEnough(x.client.Rows(b))
}

// age has the statement see which rows of some relations the clock has expired. It keeps the definitions that it has.
func (x *execution) age(ids ...catalog.ID) error {
	aged, err := x.runtime.Age(x.state.Epoch, ids)
	if aged && err == nil && x.runtime.State().Catalog == x.state.Catalog {
		return x.Refresh()
	}
	return err
}
