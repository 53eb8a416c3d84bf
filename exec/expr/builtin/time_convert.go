package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func defineTimeConstructors(s *kernel.Set) {
	const fields, zoneArg = "int4, int4, int4, int4, int4, float8", 6
	s.Define("make_date(int4, int4, int4) date", "The date with a year, month and day.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.MakeDate(c.Int(0), c.Int(1), c.Int(2)) }))
	s.Define("make_timestamp("+fields+") timestamp", "The timestamp with a year, month, day, hour, minute and second.", 0, makeTimestamp(nil))
	s.Define("make_timestamptz("+fields+", text?) timestamptz", "As make_timestamp, in the given time zone or the session's.", 0,
		kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
			if !c.Has(zoneArg) {
				return makeTimestamp(c.Zone), nil
			}
			z, err := datetime.ResolveMakeZone(string(c.Text(zoneArg)), c.Zone)
			return makeTimestamp(z), err
		}, zoneArg))
	s.Define("make_interval(years int4?, months int4?, weeks int4?, days int4?, hours int4?, mins int4?, secs float8?) interval",
		"The interval with these parts.", 0, kernel.Intervals(makeInterval))
	s.Define("to_timestamp(float8) timestamptz", "The time so many seconds after 1970 began in UTC.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.FromUnixSeconds(c.Float(0)) }))

	defineAtTimeZone(s, "timestamptz) timestamp", "AT TIME ZONE: what the zone's clocks show at that time.", (*datetime.Zone).Local)
	defineAtTimeZone(s, "timestamp) timestamptz", "AT TIME ZONE: the time at which the zone's clocks show this.", (*datetime.Zone).Instant)
}

func makeTimestamp(z *datetime.Zone) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		return datetime.MakeTimestamp(c.Int(0), c.Int(1), c.Int(2), c.Int(3), c.Int(4), c.Float(5), z)
	})
}

func makeInterval(c *kernel.Call) (datetime.Interval, error) {
	part := func(i int) int64 { return c.IntOr(i, 0) }
	return datetime.MakeInterval(part(0), part(1), part(2), part(3), part(4), part(5), toFloat(part(6)))
}

type zoneConversion func(z *datetime.Zone, t int64) (int64, error)

// defineAtTimeZone adds the three ways to give a zone: by name, by offset, and not at all (AT LOCAL).
func defineAtTimeZone(s *kernel.Set, signatureEnd, doc string, convert zoneConversion) {
	s.Define("timezone(text, "+signatureEnd, doc, 0, inZone(0, func(z *datetime.Zone) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return convert(z, c.Int(1)) })
	}))
	s.Define("timezone(interval, "+signatureEnd, doc, 0, kernel.Once(func(*kernel.Call) kernel.Kernel { return atOffset(convert) }))
	s.Define("timezone("+signatureEnd, doc, 0, inSessionZone(convert))
}

func atOffset(convert zoneConversion) kernel.Kernel {
	var offset datetime.Interval
	zone := datetime.UTC
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		if next := c.Interval(0); next != offset && !datetime.IsInfinite(c.Int(1)) {
			z, err := datetime.IntervalZone(next)
			if err != nil {
				return 0, err
			}
			offset, zone = next, z
		}
		return convert(zone, c.Int(1))
	})
}

func inSessionZone(convert zoneConversion) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) { return convert(c.Zone, c.Int(0)) })
}

// DateToCompare casts a date to a timestamp that will only be compared. One past them all is still below infinity.
var DateToCompare = &kernel.Function{Traits: kernel.Safe, Kernel: kernel.Words(func(c *kernel.Call) (int64, error) {
	var zone *datetime.Zone
	if c.Type.Kind == vector.TimestampTZ {
		zone = c.Zone
	}
	switch t, err := datetime.DateToTimestamp(c.Int(0), zone); {
	case err == nil:
		return t, nil
	case c.Int(0) < 0:
		return datetime.MinTimestamp - 1, nil
	}
	return datetime.EndTimestamp, nil
})}

func (t castTable) defineTimeCasts() {
	date, local, instant := kinds{vector.Date}, kinds{vector.Timestamp}, kinds{vector.TimestampTZ}
	t.define(date, local, Implicit, 0, kernel.Words(func(c *kernel.Call) (int64, error) { return timestampArg(c, 0) }))
	t.define(date, instant, Implicit, 0, kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.DateToTimestamp(c.Int(0), c.Zone) }))
	t.define(local, instant, Implicit, 0, inSessionZone((*datetime.Zone).Instant))
	t.define(instant, local, Assignment, 0, inSessionZone((*datetime.Zone).Local))
	t.define(timestamps, date, Assignment, kernel.Safe, kernel.Words(func(c *kernel.Call) (int64, error) {
		return datetime.TimestampToDate(c.Int(0), zoneOf(c, 0)), nil
	}))
}
