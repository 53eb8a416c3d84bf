package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/vector"
)

// A repeater emits copies of input rows, each with added values.
type repeater struct {
	added    []*vector.Vector
	rows     []int32
	repeated vector.Batch
	result   vector.Batch
}

// repeat follows the adding of values for one copy of a row of b.
func (r *repeater) repeat(b *vector.Batch, row int, out exec.Emitter) error {
	if r.rows = append(r.rows, int32(row)); len(r.rows) < vector.BatchRows {
		return nil
	}
	return r.flush(b, out)
}

func (r *repeater) flush(b *vector.Batch, out exec.Emitter) error {
	r.repeated.Gather(b, r.rows)
	err := out.Emit(kit.Widened(&r.result, &r.repeated, r.added...))
	r.rows = r.rows[:0]
	for _, column := range r.added {
		column.Reset()
	}
	return err
}

type series struct {
	kit.Stateless
	*plan.Series
	repeater
	env *kit.Env
}

func newSeries(env *kit.Env, op *plan.Series, input []vector.Kind) *series {
	s := &series{Series: op, env: env, repeater: repeater{added: []*vector.Vector{vector.New(input[op.Start])}}}
	if op.Ordinality {
		s.added = append(s.added, vector.New(vector.Int8))
	}
	return s
}

func (s *series) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	start, stop, step := b.Columns[s.Start], b.Columns[s.Stop], b.Columns[s.Step]
	for row := range b.Len {
		if start.IsNull(row) || stop.IsNull(row) || step.IsNull(row) {
			continue
		}
		var emitErr error
		var place int64
		err := builtin.GenerateSeries(s.added[0], start, stop, step, row, s.env.Zone, func(word int64) bool {
			s.added[0].AppendWord(word)
			if place++; s.Ordinality {
				s.added[1].AppendWord(place)
			}
			emitErr = s.repeat(b, row, out)
			return emitErr == nil
		})
		if emitErr != nil {
			return emitErr
		}
		if err != nil {
			if err := s.env.Fail(err, b, row); err != nil {
				return err
			}
		}
	}
	return s.flush(b, out)
}
