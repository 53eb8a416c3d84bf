package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// defineSum adds + with its operands in either order.
func defineSum(s *kernel.Set, left, right, result, doc string, k func(left, right int) kernel.Kernel) {
	s.Define("+("+left+", "+right+") "+result, doc, 0, k(0, 1))
	s.Define("+("+right+", "+left+") "+result, doc, 0, k(1, 0))
}

func defineTimeArithmetic(s *kernel.Set) {
	defineSum(s, "date", "int4", "date", "So many days later.", func(date, days int) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.AddDays(c.Int(date), c.Int(days)) })
	})
	for _, kinds := range [][2]string{{"date", "timestamp"}, {"timestamp", "timestamp"}, {"timestamptz", "timestamptz"}} {
		defineSum(s, kinds[0], "interval", kinds[1], "Later by an interval.", func(t, i int) kernel.Kernel { return shift(datetime.AddInterval, t, i) })
		s.Define("-("+kinds[0]+", interval) "+kinds[1], "Earlier by an interval.", 0, shift(datetime.SubInterval, 0, 1))
	}
	s.Define("date_add(timestamptz, interval, text?) timestamptz", "Later by an interval, on the calendar of a time zone.", 0, shiftInZone(datetime.AddInterval))
	s.Define("date_subtract(timestamptz, interval, text?) timestamptz", "Earlier by an interval, on the calendar of a time zone.", 0, shiftInZone(datetime.SubInterval))
	s.Define("-(date, int4) date", "So many days earlier.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.AddDays(c.Int(0), -c.Int(1)) }))
	s.Define("-(date, date) int4", "The days between two dates.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.SubDates(c.Int(0), c.Int(1)) }))
	s.DefineFor(timestamps, "-(T, T) interval", "The time between two timestamps, in days of 24 hours and less.", 0,
		kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) { return datetime.SubTimestamps(c.Int(0), c.Int(1)) }))
	s.DefineFor(timestamps, "age(T, T) interval", "The time between two timestamps, in years, months, days and less.", 0,
		kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) { return datetime.Age(c.Int(0), c.Int(1), zoneOf(c, 0)) }))
	s.DefineFor(timestamps, "date_bin(interval, T, T) T", "Rounds down to a whole number of strides from an origin.", 0,
		kernel.Words(func(c *kernel.Call) (int64, error) { return datetime.Bin(c.Interval(0), c.Int(1), c.Int(2)) }))
	s.DefineFor(kinds{vector.Time, vector.Timestamp, vector.TimestampTZ}, "overlaps(T, T, T, T) bool", "Whether two periods, each without its end, have a moment in common.", nullAware, kernel.Bools(overlaps))
	defineIntervalArithmetic(s)
}

func defineIntervalArithmetic(s *kernel.Set) {
	define := func(signature, doc string, rule func(c *kernel.Call) (datetime.Interval, error)) {
		s.Define(signature+" interval", doc, 0, kernel.Intervals(rule))
	}
	define("+(interval, interval)", "Sum.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Add(c.Interval(1)) })
	define("-(interval, interval)", "Difference.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Sub(c.Interval(1)) })
	define("*(interval, float8)", "Multiple.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Mul(c.Float(1)) })
	define("*(float8, interval)", "Multiple.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(1).Mul(c.Float(0)) })
	define("/(interval, float8)", "Fraction.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Div(c.Float(1)) })
	define("-(interval)", "Negation.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Neg() })
	define("justify_days(interval)", "Makes a month of every 30 days.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).JustifyDays() })
	define("justify_hours(interval)", "Makes a day of every 24 hours.", func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).JustifyHours() })
	define("justify_interval(interval)", "Justifies both days and hours, and gives all parts one sign.",
		func(c *kernel.Call) (datetime.Interval, error) { return c.Interval(0).Justify() })
	defineKeyword(s, RestrictInterval, "(interval, text, text) interval", kernel.Safe, kernel.Intervals(func(c *kernel.Call) (datetime.Interval, error) {
		return c.Interval(0).Restrict(string(c.Text(1)), string(c.Text(2))), nil
	}))
}

// zoneOf returns the zone that package datetime wants for an argument: nil unless it has one.
func zoneOf(c *kernel.Call, arg int) *datetime.Zone {
	if c.Args[arg].Kind == vector.TimestampTZ {
		return c.Zone
	}
	return nil
}

// timestampArg returns a timestamp argument, or the first moment of a date.
func timestampArg(c *kernel.Call, arg int) (int64, error) {
	if c.Args[arg].Kind == vector.Date {
		return datetime.DateToTimestamp(c.Int(arg), nil)
	}
	return c.Int(arg), nil
}

// inZone makes a kernel for the zone that a text argument names or, if the call has none, for the session's.
func inZone(arg int, build func(z *datetime.Zone) kernel.Kernel) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		z, err := namedZone(c, arg)
		return build(z), err
	}, arg)
}

func namedZone(c *kernel.Call, arg int) (*datetime.Zone, error) {
	if !c.Has(arg) {
		return c.Zone, nil
	}
	return datetime.ResolveZone(string(c.Text(arg)), c.Zone)
}

type mover func(t int64, i datetime.Interval, z *datetime.Zone) (int64, error)

func shift(move mover, timeArg, intervalArg int) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		t, err := timestampArg(c, timeArg)
		if err != nil {
			return 0, err
		}
		return move(t, c.Interval(intervalArg), zoneOf(c, timeArg))
	})
}

func shiftInZone(move mover) kernel.Kernel {
	return inZone(2, func(z *datetime.Zone) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return move(c.Int(0), c.Interval(1), z) })
	})
}
