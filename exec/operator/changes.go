package operator

import (
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/keytable"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A net keeps the sum of an epoch's changes.
type net struct {
	order   vector.Order
	rows    *keytable.Table
	weights []int64
	ids     []int32
	result  vector.Batch
}

func newNet(op *plan.Net, input []vector.Kind) *net {
	return &net{order: vector.NewOrder(op.Keys, input), rows: keytable.NewExact(input)}
}

func (n *net) Push(_ int, b *vector.Batch, _ exec.Emitter) error {
	n.ids = n.rows.Insert(b.Columns, b.Len, n.ids)
	n.weights = append(n.weights, make([]int64, n.rows.Len()-len(n.weights))...)
	for row, id := range n.ids {
		n.weights[id] += b.Weight(row)
	}
	return nil
}

func (n *net) Advance(p exec.Progress, out exec.Emitter) error {
	if !p.EpochEnd {
		return nil
	}
	var retracted, added []int32
	for id, weight := range n.weights {
		if weight < 0 {
			retracted = append(retracted, int32(id))
		} else if weight > 0 {
			added = append(added, int32(id))
		}
	}
	n.order.Sort(n.rows.Keys.Columns, retracted)
	n.order.Sort(n.rows.Keys.Columns, added)
	for ids := range slices.Chunk(append(retracted, added...), vector.BatchRows) {
		n.result.Gather(n.rows.Keys, ids)
		for _, id := range ids {
			n.result.Weights = append(n.result.Weights, n.weights[id])
		}
		if err := out.Emit(&n.result); err != nil {
			return err
		}
	}
	n.rows.Reset()
	n.weights = n.weights[:0]
	return nil
}

type label struct {
	kit.Stateless
	env              *kit.Env
	signs            vector.Vector
	rows             []int32
	repeated, result vector.Batch
}

func (l *label) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	if l.env.Muted {
		return nil
	}
	l.signs.Reset()
	l.signs.Kind, l.rows = vector.Text, l.rows[:0]
	plus, minus := l.signs.StoreBytes([]byte("+")), l.signs.StoreBytes([]byte("-"))
	for row := range b.Len {
		sign, copies := plus, b.Weight(row)
		if copies < 0 {
			sign, copies = minus, -copies
		}
		for range copies {
			l.signs.AppendWord(sign)
			l.rows = append(l.rows, int32(row))
		}
	}
	l.repeated.Gather(&vector.Batch{Columns: b.Columns}, l.rows)
	return out.Emit(kit.Widened(&l.result, &l.repeated, &l.signs))
}
