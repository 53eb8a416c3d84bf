package exec

import (
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
)

// wideBytes is the most that is passed on at once. A join, a series or a constant repeats a long value at no cost,
// and whatever copied all those rows together would need it thousands of times over.
const wideBytes = 16 << 20

func mayWiden(op plan.Op) bool {
	_, filters := op.(*plan.Filter)
	return !filters
}

// isWide reports whether b should be divided. It refuses a lone row that is too wide for the budget.
func isWide(b *vector.Batch) bool {
	bytes := b.CopiedSize(vector.Identity(b.Len))
	if b.Len == 1 {
		ceiling.EnforceSum("A row", bytes)
		return false
	}
	return bytes > min(wideBytes, ceiling.Bytes()/8)
}

func (t *task) emitHalves(b *vector.Batch) error {
	var half vector.Batch
	rows := vector.Identity(b.Len)
	half.Gather(b, rows[:b.Len/2])
	if err := t.Emit(&half); err != nil {
		return err
	}
	half.Gather(b, rows[b.Len/2:])
	return t.Emit(&half)
}
