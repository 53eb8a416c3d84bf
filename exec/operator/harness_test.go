package operator_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/storage/spill"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A trial checks a graph against its plain definition after every epoch of random changes,
// whatever the batches, steps, workers, memory and restarts.
type trial struct {
	// graph has a Scan for each input. They are numbered in its order.
	graph *plan.Graph
	// mode says what the inputs do. Once is one epoch in which they end, each at a random step.
	mode plan.Mode
	// draw makes a random row of an input.
	draw func(r *rand.Rand, input int) row
	// recompute gives the whole result, in any order, with a failure for each error that rows cause.
	recompute func(inputs [][]row) []row
	// appendOnly forbids the graph to emit a retraction.
	appendOnly bool
	// Zero means 30 seeds, 12 epochs, and up to 12 changes to an input in each.
	seeds, epochs, changes int
}

func (tr trial) run(t *testing.T) {
	t.Helper()
	for seed := range cmp.Or(tr.seeds, 30) {
		r := &trialRun{trial: tr, t: t, seed: seed, rand: rand.New(rand.NewPCG(uint64(seed), 0)), result: bag{}}
		for i, n := range tr.graph.Nodes {
			if _, isInput := n.Op.(*plan.Scan); isInput {
				r.inputs, r.tables = append(r.inputs, i), append(r.tables, nil)
			}
		}
		if seed%10 == 2 {
			r.space = smallSpace(t, memory.Budget(16<<10)<<r.rand.IntN(6))
		}
		r.start()
		if tr.mode == plan.Once {
			r.runSnapshot()
		} else {
			r.runEpochs()
		}
	}
}

func smallSpace(t *testing.T, budget memory.Budget) *spill.Space {
	store := must(storage.OpenOn(vfs.NewMem(), "", budget))
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return spill.NewSpace(store)
}

type trialRun struct {
	trial
	t           *testing.T
	seed, epoch int
	rand        *rand.Rand

	inputs []int // nodes
	tables [][]row
	result bag
	// lastEpoch is when the second input, if there is one, ends, as a bounded source does. It may never come.
	lastEpoch int
	// watermarks has one for each input, if they have any.
	watermarks []int64

	env   *kit.Env
	flow  *exec.Dataflow
	saved []savedRows
	// space is nil, or so small that operators keep moving to disk.
	space   *spill.Space
	shelved map[int][]spill.Runs
}

type savedRows struct {
	node, part int
	rows       *vector.Batch
}

type change struct {
	row    row
	weight int64
}

func (r *trialRun) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("seed %d, epoch %d: %v", r.seed, r.epoch, err)
	}
}

func (r *trialRun) start() {
	r.env = &kit.Env{Graph: r.graph, Zone: datetime.UTC, Space: r.space}
	if r.flow != nil {
		r.flow.Close()
	}
	if r.mode != plan.Once {
		r.env.Failures, r.env.Durable = new(kit.Failures), true
	}
	var err error
	r.flow, err = exec.New(r.graph, exec.Config{Workers: 1 + r.rand.IntN(3), Build: operator.Builder(r.env), Output: r.fold, Space: r.space})
	r.must(err)
}

func (r *trialRun) fold(b *vector.Batch) error {
	if !slices.Equal(b.Kinds(), r.graph.Root().Kinds) {
		return fmt.Errorf("the result has the kinds %v", b.Kinds())
	}
	if r.mode == plan.Once && len(b.Weights) > 0 || r.appendOnly && slices.ContainsFunc(b.Weights, func(w int64) bool { return w < 0 }) {
		return fmt.Errorf("the result has the weights %v", b.Weights)
	}
	for i, row := range rowsOf(b) {
		r.result.add(row, b.Weight(i))
	}
	return nil
}

func (r *trialRun) runSnapshot() {
	err := r.runEpoch()
	if err != nil && bagOf(r.recompute(r.tables))[failure(sqlerr.From(err).Code).String()] > 0 {
		return
	}
	r.must(err)
	r.check()
}

func (r *trialRun) runEpochs() {
	epochs := cmp.Or(r.epochs, 12)
	r.lastEpoch = r.rand.IntN(3 * epochs)
	for r.epoch = range epochs {
		r.must(r.runEpoch())
		if failures := r.env.Failures.Take(); failures != nil {
			for i := range failures.Len {
				r.result.add(failure(kit.FailureAt(failures, i).Code), failures.Weight(i))
			}
		}
		r.check()
		if r.rand.IntN(2) == 0 {
			r.save(r.rand.IntN(4) == 0)
			if r.rand.IntN(3) == 0 {
				r.restart()
			}
		}
	}
}

func (r *trialRun) check() {
	if want := bagOf(r.recompute(r.tables)); !maps.Equal(r.result, want) {
		r.must(fmt.Errorf("%s\ninputs: %.2000s", r.result.difference(want), fmt.Sprint(r.tables)))
	}
}

// runEpoch deals random changes among a few steps.
func (r *trialRun) runEpoch() error {
	steps := make([]exec.Step, 1+r.rand.IntN(3))
	lastSteps := make([]int, len(r.inputs))
	for input, node := range r.inputs {
		lastSteps[input] = r.rand.IntN(len(steps))
		changes := r.drawChanges(input)
		for len(changes) > 0 {
			n := 1 + r.rand.IntN(len(changes))
			step := &steps[r.rand.IntN(lastSteps[input]+1)]
			step.Morsels = append(step.Morsels, morselOf(node, changeBatch(r.graph.Nodes[node].Kinds, changes[:n])))
			changes = changes[n:]
		}
	}
	for s, step := range steps {
		for input, node := range r.inputs {
			if (r.mode == plan.Once || r.endsBy(input, r.epoch)) && lastSteps[input] == s {
				r.flow.End(node)
			}
		}
		shuffle(r.rand, step.Morsels)
		step.EpochEnd = s == len(steps)-1
		if err := r.flow.Run(r.t.Context(), step); err != nil {
			return err
		}
	}
	return nil
}

func (r *trialRun) endsBy(input, epoch int) bool { return input == 1 && r.lastEpoch <= epoch }

// drawChanges changes an input, and returns the changes in any order: a row may be retracted before it is added.
func (r *trialRun) drawChanges(input int) (changes []change) {
	if r.endsBy(input, r.epoch-1) {
		return nil
	}
	table := r.tables[input]
	retractions := r.rand.Float64() // so that tables both grow and run empty
	for range r.rand.IntN(cmp.Or(r.changes, 12) + 1) {
		if r.mode == plan.Retracting && len(table) > 0 && r.rand.Float64() < retractions {
			i, last := r.rand.IntN(len(table)), len(table)-1
			changes = append(changes, change{table[i], -1})
			table[i], table = table[last], table[:last]
			continue
		}
		added := change{r.draw(r.rand, input), 1}
		if r.mode != plan.Once && r.rand.IntN(8) == 0 {
			added.weight = 2
		}
		changes, table = append(changes, added), append(table, slices.Repeat([]row{added.row}, int(added.weight))...)
	}
	r.tables[input] = table
	shuffle(r.rand, changes)
	return changes
}

func (r *trialRun) save(whole bool) {
	if whole {
		r.saved = nil
	}
	r.shelved = map[int][]spill.Runs{}
	for node := range r.graph.Nodes {
		if shelved := must(r.flow.Shelve(node)); shelved != nil {
			r.shelved[node] = must(shelved())
			continue
		}
		rows := 0
		r.must(r.flow.Save(node, whole, func(part int, b *vector.Batch) error {
			stored, _, err := vector.DecodeBatch(b.Encode(nil))
			r.saved, rows = append(r.saved, savedRows{node, part, stored}), rows+b.Len
			return err
		}))
		if whole && rows != r.flow.StateRows(node) {
			r.must(fmt.Errorf("node %d saved %d rows, and says that it has %d", node, rows, r.flow.StateRows(node)))
		}
	}
}

func (r *trialRun) restart() {
	r.start()
	for node, parts := range r.shelved {
		for part, runs := range parts {
			r.flow.Unshelve(node, part, runs)
		}
	}
	for _, s := range r.saved {
		r.must(r.flow.Load(s.node, s.part, s.rows))
	}
	for input, node := range r.inputs {
		if r.endsBy(input, r.epoch) {
			r.flow.End(node)
		}
	}
	for input, watermark := range r.watermarks {
		r.flow.SetWatermark(r.inputs[input], watermark)
	}
	r.must(r.flow.Resume())
}

func changeBatch(kinds []vector.Kind, changes []change) *vector.Batch {
	rows, weights := make([]row, len(changes)), make([]int64, len(changes))
	for i, c := range changes {
		rows[i], weights[i] = c.row, c.weight
	}
	b := batchOf(kinds, rows...)
	if slices.ContainsFunc(weights, func(w int64) bool { return w != 1 }) {
		b.Weights = weights
	}
	return b
}

func shuffle[T any](r *rand.Rand, s []T) {
	r.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}
