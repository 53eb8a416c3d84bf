package operator

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/plan"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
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
	err := out.Emit(widened(&r.result, &r.repeated, r.added...))
	r.rows = r.rows[:0]
	for _, column := range r.added {
		column.Reset()
	}
	return err
}

type series struct {
	stateless
	*plan.Series
	repeater
	env *Env
}

func newSeries(env *Env, op *plan.Series, input []vector.Kind) *series {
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
		err := s.generate(start, stop, step, row, func(word int64) bool {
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
			if err := s.env.fail(err, b, row); err != nil {
				return err
			}
		}
	}
	return s.flush(b, out)
}

var errZeroStep = sqlerr.New(pgerrcode.InvalidParameterValue, "step size cannot equal zero")

func (s *series) generate(start, stop, step *vector.Vector, row int, yield func(word int64) bool) error {
	switch start.Kind {
	case vector.Numeric:
		return numericSeries(start.Numeric(row), stop.Numeric(row), step.Numeric(row), func(n numeric.Value) bool {
			return yield(s.added[0].StoreNumeric(n))
		})
	case vector.Timestamp:
		return timeSeries(start.Words[row], stop.Words[row], step.Interval(row), nil, yield)
	case vector.TimestampTZ:
		return timeSeries(start.Words[row], stop.Words[row], step.Interval(row), s.env.Zone, yield)
	}
	return integerSeries(start.Words[row], stop.Words[row], step.Words[row], yield)
}

func integerSeries(n, stop, step int64, yield func(int64) bool) error {
	if step == 0 {
		return errZeroStep
	}
	for (step > 0 && n <= stop || step < 0 && n >= stop) && yield(n) {
		if overflows := (n+step < n) != (step < 0); overflows {
			break
		}
		n += step
	}
	return nil
}

func numericSeries(n, stop, step numeric.Value, yield func(numeric.Value) bool) (err error) {
	for i, bound := range []numeric.Value{n, stop, step} {
		if bound.IsNaN() || bound.IsInf() {
			return sqlerr.New(pgerrcode.InvalidParameterValue, "%s must be a finite number",
				[]string{"start value", "stop value", "step size"}[i])
		}
	}
	if step.Sign() == 0 {
		return errZeroStep
	}
	for err == nil && numeric.Compare(n, stop) != step.Sign() && yield(n) {
		n, err = numeric.Add(n, step)
	}
	return err
}

func timeSeries(t, stop int64, step datetime.Interval, zone *datetime.Zone, yield func(int64) bool) (err error) {
	direction := step.Compare(datetime.Interval{})
	if direction == 0 {
		return errZeroStep
	}
	if step.IsInfinite() {
		return sqlerr.New(pgerrcode.InvalidParameterValue, "step size cannot be infinite")
	}
	for err == nil && (direction > 0 && t <= stop || direction < 0 && t >= stop) && yield(t) {
		t, err = datetime.AddInterval(t, step, zone)
	}
	return err
}
