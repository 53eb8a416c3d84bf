package datetime

// DateToTimestamp casts a date to its first moment. Zone.Local and Zone.Instant cast between the timestamps.
func DateToTimestamp(date int64, z *Zone) (int64, error) {
	switch date {
	case DateInfinity:
		return Infinity, nil
	case DateNegativeInfinity:
		return NegativeInfinity, nil
	}
	t, ok := z.instantOf(date, 0)
	if !ok || date >= EndTimestamp/MicrosPerDay {
		return 0, outOfRange("date out of range for timestamp")
	}
	return t, nil
}

// TimestampToDate casts a timestamp to a date.
func TimestampToDate(t int64, z *Zone) int64 {
	switch t {
	case Infinity:
		return DateInfinity
	case NegativeInfinity:
		return DateNegativeInfinity
	}
	date, _ := splitDay(z.ToLocal(t))
	return date
}

// TimestampToTime casts a timestamp to a time of day. For an infinity, which gives NULL, ok is false.
func TimestampToTime(t int64, z *Zone) (clock int64, ok bool) {
	return floorMod(z.ToLocal(t), MicrosPerDay), !IsInfinite(t)
}

// IntervalToTime casts an interval to a time of day. The reverse is Interval{Micros: t}.
func IntervalToTime(i Interval) (int64, error) {
	if i.IsInfinite() {
		return 0, outOfRange("cannot convert infinite interval to time")
	}
	return floorMod(i.Micros, MicrosPerDay), nil
}
