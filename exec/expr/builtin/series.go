package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
)

func defineSeries(s *kernel.Set) {
	defineKeyword(s, Series, "(any, any, any) any", 0, kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) error {
		err := GenerateSeries(dst, c.Args[0], c.Args[1], c.Args[2], c.Row, c.Zone, func(word int64) bool {
			dst.AppendWord(word)
			return dst.Size() <= maxSeriesSize
		})
		if dst.Size() > maxSeriesSize {
			return sqlerr.New(pgerrcode.ProgramLimitExceeded, "generate_series is too long to stand beside another set function").
				WithHint("Move it to FROM.")
		}
		return err
	}))
}

// maxSeriesSize bounds the bytes of a series that is made whole.
const maxSeriesSize = 64 << 20

var errZeroStep = sqlerr.New(pgerrcode.InvalidParameterValue, "step size cannot equal zero")

// GenerateSeries yields the word in dst of each value of one row's series.
func GenerateSeries(dst, start, stop, step *vector.Vector, row int, zone *datetime.Zone, yield func(word int64) bool) error {
	switch start.Kind {
	case vector.Numeric:
		return numericSeries(start.Numeric(row), stop.Numeric(row), step.Numeric(row), func(n numeric.Value) bool {
			return yield(dst.StoreNumeric(n))
		})
	case vector.Timestamp:
		return timeSeries(start.Words[row], stop.Words[row], step.Interval(row), nil, yield)
	case vector.TimestampTZ:
		return timeSeries(start.Words[row], stop.Words[row], step.Interval(row), zone, yield)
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
