package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func defineTimesOfDay(s *kernel.Set) {
	defineSum(s, "date", "time", "timestamp", "That time on that day.", func(date, clock int) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.AddDateTime(c.Int(date), c.Int(clock)) })
	})
	defineSum(s, "time", "interval", "time", "Later by an interval, wrapping at midnight.", func(clock, i int) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.AddToTime(c.Int(clock), c.Interval(i)) })
	})
	s.Define("-(time, interval) time", "Earlier by an interval, wrapping at midnight.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.SubFromTime(c.Int(0), c.Interval(1)) }))
	s.Define("-(time, time) interval", "The time between two times of day.", kernel.Safe,
		kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) {
			return datetime.Interval{Micros: c.Int(0) - c.Int(1)}, nil
		}))
	s.Define("make_time(int4, int4, float8) time", "The time with an hour, minute and second.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.MakeTime(c.Int(0), c.Int(1), c.Float(2)) }))
}

func (t castTable) defineTimeOfDayCasts() {
	clock, interval := kinds{vector.Time}, kinds{vector.Interval}
	t.define(clock, interval, Implicit, kernel.Safe,
		kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) { return datetime.Interval{Micros: c.Int(0)}, nil }))
	t.define(interval, clock, Assignment, 0, kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.IntervalToTime(c.Interval(0)) }))
	t.define(timestamps, clock, Assignment, kernel.Safe, kernel.Words(func(c *kernel.Call) (int64, error) {
		micros, ok := datetime.TimestampToTime(c.Int(0), zoneOf(c, 0))
		return unlessNull(c, micros, ok), nil
	}))
}
