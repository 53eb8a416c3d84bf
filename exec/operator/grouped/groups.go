package grouped

import (
	"slices"

	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

// groups is aggregate state by key. A group's number is its key's in the table.
//
// Its rows, which are exchanged and saved, are the keys and then the state of each aggregate.
type groups struct {
	table        *keytable.Table
	specs        []aggregate.Spec
	accumulators []aggregate.Accumulator
	bounds       []int // aggregate i's state is the columns from bounds[i] to bounds[i+1]

	// homes says where each group's state is in the accumulators. It is empty while that is the group's number.
	homes []int32

	ids, located []int32
	replaced     kit.IDSet
	exported     *vector.Batch
	stride       vector.Stride
	poured       vector.Batch
}

func newGroups(keys []vector.Kind, specs []aggregate.Spec) *groups {
	g := &groups{table: keytable.New(keys), specs: specs, bounds: []int{len(keys)}}
	kinds := slices.Clone(keys)
	for _, spec := range specs {
		kinds = append(kinds, spec.StateKinds()...)
		g.accumulators = append(g.accumulators, spec.New())
		g.bounds = append(g.bounds, len(kinds))
	}
	g.exported = vector.NewBatch(kinds)
	return g
}

func (g *groups) len() int { return g.table.Len() }

func (g *groups) keys() int { return g.bounds[0] }

// key returns one column of all groups' keys.
func (g *groups) key(i int) *vector.Vector { return g.table.Keys.Columns[i] }

// find returns the group of each of n rows, whose leading columns are keys, and adds those that are new.
func (g *groups) find(columns []*vector.Vector, n int) []int32 {
	before := g.len()
	g.ids = g.table.Insert(columns[:g.keys()], n, g.ids)
	if g.len() > before {
		for _, accumulator := range g.accumulators {
			accumulator.Resize(g.len())
		}
	}
	return g.ids
}

func (g *groups) locate(ids []int32) []int32 {
	if len(g.homes) == 0 {
		return ids
	}
	g.extendHomes()
	g.located = g.located[:0]
	for _, id := range ids {
		g.located = append(g.located, g.homes[id])
	}
	return g.located
}

func (g *groups) extendHomes() {
	for len(g.homes) < g.len() {
		g.homes = append(g.homes, int32(len(g.homes)))
	}
}

// swap exchanges the states of two groups without copying them.
func (g *groups) swap(a, b int32) {
	g.extendHomes()
	g.homes[a], g.homes[b] = g.homes[b], g.homes[a]
}

// combine adds the states in rows to the given groups.
func (g *groups) combine(ids []int32, rows *vector.Batch) {
	ids = g.locate(ids)
	for i, accumulator := range g.accumulators {
		accumulator.Combine(ids, rows.Columns[g.bounds[i]:g.bounds[i+1]])
	}
}

// pour adds the given groups of from, whose key starts with g's, to g's own.
func (g *groups) pour(from *groups, ids []int32) {
	for chunk := range slices.Chunk(ids, vector.BatchRows) {
		rows := from.export(chunk)
		g.poured.Columns = append(append(g.poured.Columns[:0], rows.Columns[:g.keys()]...), rows.Columns[from.keys():]...)
		g.combine(g.find(rows.Columns, rows.Len), &g.poured)
	}
}

func (g *groups) clear(ids []int32) {
	ids = g.locate(ids)
	for _, accumulator := range g.accumulators {
		accumulator.Clear(ids)
	}
}

// export returns the rows of the given groups. They last until the next call.
func (g *groups) export(ids []int32) *vector.Batch {
	for i := range g.keys() {
		g.exported.Columns[i].Gather(g.key(i), ids)
	}
	ids = g.locate(ids)
	for i, accumulator := range g.accumulators {
		accumulator.Export(ids, g.exported.Columns[g.bounds[i]:g.bounds[i+1]])
	}
	g.exported.Len = len(ids)
	return g.exported
}

// exportAll passes on the rows of the given groups, a batch at a time.
func (g *groups) exportAll(ids []int32, take func(*vector.Batch) error) error {
	for len(ids) > 0 {
		b := g.export(ids[:min(len(ids), g.stride.Len())])
		g.stride.Took(b.Len, b.CopiedSize(vector.Identity(b.Len)))
		ids = ids[b.Len:]
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}

// replace gives groups the states in rows, and returns their numbers. Of several rows for a key, the last counts.
func (g *groups) replace(rows *vector.Batch) []int32 {
	ids := g.find(rows.Columns, rows.Len)
	var lasts []int32
	for row, id := range slices.Backward(ids) {
		if !g.replaced.Members.Has(int(id)) {
			g.replaced.Add(id)
			lasts = append(lasts, int32(row))
		}
	}
	if g.replaced.Clear(); len(lasts) < len(ids) {
		slices.Reverse(lasts)
		latest := new(vector.Batch)
		latest.Gather(rows, lasts)
		ids, rows = kit.KeptAt(ids, lasts), latest
	}
	g.clear(ids)
	g.combine(ids, rows)
	return ids
}

// result puts one aggregate's value for the given groups in out.
func (g *groups) result(aggregate int, ids []int32, out *vector.Vector) error {
	out.Kind = g.specs[aggregate].ResultKind()
	return g.accumulators[aggregate].Result(g.locate(ids), out)
}

func (g *groups) reset() {
	g.table.Reset()
	g.homes = g.homes[:0]
	for _, accumulator := range g.accumulators {
		accumulator.Resize(0)
	}
}

// retain keeps only the given groups, and numbers them by their place in ids.
func (g *groups) retain(ids []int32) {
	kept := newGroups(g.table.Keys.Kinds(), g.specs)
	kept.pour(g, ids)
	*g = *kept
}

// wasteful reports whether so many groups are dead that retaining the live ones repays its cost.
func (g *groups) wasteful(live int) bool { return g.len() > 2*live+vector.BatchRows }
