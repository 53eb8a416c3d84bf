package join

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A lookupJoin is a symmetric join that stores no left row, so a change on the right finds nothing to revise.
type lookupJoin struct {
	*symmetricJoin
	matched vector.Bitmap // rows of the present batch
}

// NewLookup returns the operator of a join with a table as it is when each row arrives.
func NewLookup(env *kit.Env, n *plan.Node, op *plan.LookupJoin) (exec.Operator, error) {
	base, err := newJoiner(env, n, &op.Join)
	if err != nil {
		return nil, err
	}
	return &lookupJoin{symmetricJoin: newSymmetricJoin(env, base)}, nil
}

func (j *lookupJoin) Push(input int, b *vector.Batch, out exec.Emitter) error {
	if input == rightInput {
		return j.symmetricJoin.Push(input, b, out)
	}
	met, pads := b.Met, j.givesUnmatched(leftInput)
	b, j.matched = j.number(j.pick(leftInput, b), false), j.matched[:0]
	err := j.match(leftInput, b, func(p *pairs) error {
		for i := 0; pads && i < len(p.rows); i++ {
			j.matched.Add(int(p.rows[i]))
		}
		return j.emitStamped(p, met, out)
	})
	if err != nil || !pads {
		return err
	}
	unmatched := j.pairs.reset(leftInput, b)
	for row := range b.Len {
		if !j.matched.Has(row) {
			unmatched.rows = append(unmatched.rows, int32(row))
		}
	}
	unmatched.weighByBatch()
	return j.emitStamped(unmatched, met, out)
}

// emitStamped gives each pair the watermark that its left row met.
func (j *lookupJoin) emitStamped(p *pairs, met []int64, out exec.Emitter) error {
	j.result.batch.Met = j.result.batch.Met[:0]
	for i := 0; len(met) > 0 && i < len(p.rows); i++ {
		j.result.batch.Met = append(j.result.batch.Met, met[p.rows[i]])
	}
	return j.emit(p, out)
}
