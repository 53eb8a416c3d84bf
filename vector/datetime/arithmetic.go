package datetime

// AddInterval returns t + i: first the months, then the days, both on the zone's calendar, then the time.
func AddInterval(t int64, i Interval, z *Zone) (int64, error) {
	switch {
	case i.IsInfinite() && IsInfinite(t) && t != i.Micros:
		return 0, errTimestampRange
	case i.IsInfinite():
		return i.Micros, nil
	case IsInfinite(t):
		return t, nil
	}
	ok := true
	if i.Months != 0 {
		date, clock := splitDay(z.ToLocal(t))
		t, ok = z.instantOf(addMonths(date, int64(i.Months)), clock)
	}
	if i.Days != 0 && ok {
		date, clock := splitDay(z.ToLocal(t))
		t, ok = z.instantOf(date+int64(i.Days), clock)
	}
	var c checked
	if t = c.add(t, i.Micros); !ok || c.overflowed || !InRange(t) {
		return 0, errTimestampRange
	}
	return t, nil
}

// SubInterval returns t - i.
func SubInterval(t int64, i Interval, z *Zone) (int64, error) {
	negated, err := i.Neg()
	if err != nil {
		return 0, err
	}
	return AddInterval(t, negated, z)
}

// SubTimestamps returns a - b, in days of 24 hours and a time.
func SubTimestamps(a, b int64) (Interval, error) {
	if IsInfinite(a) || IsInfinite(b) {
		return infiniteDifference(a, b)
	}
	var c checked
	micros := c.sub(a, b)
	return c.interval(0, micros/MicrosPerDay, micros%MicrosPerDay)
}

func infiniteDifference(a, b int64) (Interval, error) {
	switch {
	case a == b:
		return Interval{}, errIntervalRange
	case a < b:
		return NegativeInfiniteInterval, nil
	}
	return InfiniteInterval, nil
}

// Age is age(a, b): the difference in calendar months, days and time.
func Age(a, b int64, z *Zone) (Interval, error) {
	if IsInfinite(a) || IsInfinite(b) {
		return infiniteDifference(a, b)
	}
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	lateDate, lateClock := splitDay(z.ToLocal(a))
	earlyDate, earlyClock := splitDay(z.ToLocal(b))
	lateYear, lateMonth, lateDay := civil(lateDate)
	year, month, day := civil(earlyDate)
	borrowed, micros := splitDay(lateClock - earlyClock)
	months, days := (lateYear-year)*12+lateMonth-month, lateDay-day+borrowed
	for days < 0 {
		months, days = months-1, days+daysInMonth(year, month)
	}
	return Interval{Months: int32(sign * months), Days: int32(sign * days), Micros: sign * micros}, nil
}

// AddDays returns date + days, for a count that fits an integer or is the negation of one.
func AddDays(date, days int64) (int64, error) {
	if IsDateInfinite(date) {
		return date, nil
	}
	if !DateInRange(date + days) {
		return 0, errDateRange
	}
	return date + days, nil
}

// SubDates returns a - b in days.
func SubDates(a, b int64) (int64, error) {
	if IsDateInfinite(a) || IsDateInfinite(b) {
		return 0, outOfRange("cannot subtract infinite dates")
	}
	return a - b, nil
}

// AddDateTime returns date + time, a timestamp without time zone.
func AddDateTime(date, clock int64) (int64, error) {
	t, err := DateToTimestamp(date, nil)
	if err != nil || IsInfinite(t) {
		return t, err
	}
	return checkRange(t + clock)
}

// AddToTime returns time + i, wrapping at midnight. The difference of two times is Interval{Micros: a - b}.
func AddToTime(clock int64, i Interval) (int64, error) {
	if i.IsInfinite() {
		return 0, outOfRange("cannot add infinite interval to time")
	}
	return floorMod(clock+i.Micros, MicrosPerDay), nil
}

// SubFromTime returns time - i, wrapping at midnight.
func SubFromTime(clock int64, i Interval) (int64, error) {
	if i.IsInfinite() {
		return 0, outOfRange("cannot subtract infinite interval from time")
	}
	return floorMod(clock-i.Micros, MicrosPerDay), nil
}
