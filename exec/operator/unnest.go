package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

type unnest struct {
	kit.Stateless
	*plan.Unnest
	repeater
	arrays []vector.Vector // the elements of the current row's
}

func newUnnest(op *plan.Unnest, input []vector.Kind) *unnest {
	u := &unnest{Unnest: op, arrays: make([]vector.Vector, len(op.Arrays))}
	for _, column := range op.Arrays {
		u.added = append(u.added, vector.New(input[column].Element()))
	}
	if op.Ordinality {
		u.added = append(u.added, vector.New(vector.Int8))
	}
	return u
}

func (u *unnest) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	for row := range b.Len {
		longest := 0
		for i, column := range u.Arrays {
			u.arrays[i] = b.Columns[column].Elements(row)
			longest = max(longest, u.arrays[i].Len())
		}
		for place := range longest {
			u.add(place)
			if err := u.repeat(b, row, out); err != nil {
				return err
			}
		}
	}
	return u.flush(b, out)
}

func (u *unnest) add(place int) {
	for i := range u.arrays {
		if elements := &u.arrays[i]; place < elements.Len() {
			u.added[i].AppendRow(elements, place)
		} else {
			u.added[i].AppendNull()
		}
	}
	if u.Ordinality {
		u.added[len(u.arrays)].AppendWord(int64(place + 1))
	}
}
