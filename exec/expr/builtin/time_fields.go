package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/numeric"
)

var timeTypes = map[vector.Kind]datetime.Type{
	vector.Date:        datetime.DateType,
	vector.Time:        datetime.TimeType,
	vector.Timestamp:   datetime.TimestampType,
	vector.TimestampTZ: datetime.TimestampTZType,
	vector.Interval:    datetime.IntervalType,
}

func defineTimeFields(s *kernel.Set) {
	for _, k := range (kinds{vector.Date, vector.Time, vector.Timestamp, vector.TimestampTZ, vector.Interval}) {
		s.DefineFor(kinds{k}, "extract(text, T) numeric", "A field, such as year, dow, hour or epoch.", 0, kernel.Prepared(prepareExtract, 0)).
			SafeIf(func(constants []*vector.Vector) bool { return isField(constants[0], k) })
		s.DefineFor(kinds{k}, "date_part(text, T) float8", "As extract, in floating point.", 0, kernel.Prepared(prepareDatePart, 0))
	}
	s.DefineFor(kinds{vector.Date, vector.Timestamp, vector.TimestampTZ, vector.Interval}, "isfinite(T) bool",
		"Whether the argument is no infinity.", kernel.Trivial, kernel.Bools(isFinite))
	truncate := kernel.Prepared(prepareTruncate, 0, 2)
	s.DefineFor(kinds{vector.Timestamp, vector.Interval}, "date_trunc(text, T) T", "Rounds down to a unit, such as hour, week or month.", 0, truncate)
	s.Define("date_trunc(text, timestamptz, text?) timestamptz", "Rounds down to a unit, in the given time zone or the session's.", 0, truncate)
}

func isField(constant *vector.Vector, k vector.Kind) bool {
	if constant == nil {
		return false
	}
	_, err := datetime.NewExtractor(string(constant.Bytes(0)), timeTypes[k], datetime.UTC)
	return err == nil
}

func prepareExtract(c *kernel.Call) (kernel.Kernel, error) {
	field, err := datetime.NewExtractor(string(c.Text(0)), timeTypes[c.Args[1].Kind], c.Zone)
	if c.Args[1].Kind == vector.Interval {
		return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) {
			v, ok := field.IntervalNumeric(c.Interval(1))
			return unlessNull(c, v, ok), nil
		}), err
	}
	general := kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) {
		v, ok := field.Numeric(c.Int(1))
		return unlessNull(c, v, ok), nil
	})
	return func(c *kernel.Call) error {
		if extractWords(c.Singles(1), field) {
			return nil
		}
		return general(c)
	}, err
}

func extractWords(times kernel.Singles, field *datetime.Extractor) bool {
	var word, from, to int64 // a stream's neighbours mostly share their field
	for i, t := range times.X {
		if t < from || t >= to {
			n, scale, ok := field.Scaled(t)
			var fits bool
			if word, fits = numeric.Pack(n, scale); !ok || !fits {
				return false
			}
			from, to = field.Steady(t)
		}
		times.Out[i] = word
	}
	return true
}

func prepareDatePart(c *kernel.Call) (kernel.Kernel, error) {
	k := c.Args[1].Kind
	if k == vector.Date {
		k = vector.Timestamp
	}
	field, err := datetime.NewExtractor(string(c.Text(0)), timeTypes[k], c.Zone)
	if k == vector.Interval {
		return kernel.Floats(func(c *kernel.Call) (float64, error) {
			f, ok := field.IntervalFloat(c.Interval(1))
			return unlessNull(c, f, ok), nil
		}), err
	}
	return kernel.Floats(func(c *kernel.Call) (float64, error) {
		t, err := timestampArg(c, 1)
		if err != nil {
			return 0, err
		}
		f, ok := field.Float(t)
		return unlessNull(c, f, ok), nil
	}), err
}

func isFinite(c *kernel.Call) bool {
	switch c.Args[0].Kind {
	case vector.Date:
		return !datetime.IsDateInfinite(c.Int(0))
	case vector.Interval:
		return !c.Interval(0).IsInfinite()
	}
	return !datetime.IsInfinite(c.Int(0))
}

func prepareTruncate(c *kernel.Call) (kernel.Kernel, error) {
	z, err := namedZone(c, 2)
	if err != nil {
		return nil, err
	}
	unit, err := datetime.NewTruncator(string(c.Text(0)), timeTypes[c.Type.Kind], z)
	if c.Type.Kind == vector.Interval {
		return kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) { return unit.Interval(c.Interval(1)), nil }), err
	}
	return kernel.Words(func(c *kernel.Call) (int64, error) { return unit.Timestamp(c.Int(1)) }), err
}
