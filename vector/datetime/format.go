package datetime

import "strconv"

// AppendDate appends a date's text form.
func AppendDate(dst []byte, d int64) []byte {
	if IsDateInfinite(d) {
		return appendInfinity(dst, d)
	}
	return appendEra(appendDay(dst, d), d)
}

// AppendTime appends the text form of a time of day.
func AppendTime(dst []byte, t int64) []byte { return appendClock(dst, t) }

// AppendTimestamp appends the text form of a timestamp without time zone.
func AppendTimestamp(dst []byte, t int64) []byte { return appendTimestamp(dst, t, nil, ' ') }

// AppendTimestampTZ appends an instant as the zone's local time and offset.
func AppendTimestampTZ(dst []byte, t int64, z *Zone) []byte { return appendTimestamp(dst, t, z, ' ') }

// AppendJSONTimestamp appends a timestamp as to_json gives it, less the quotes: with a T, and minutes in any offset.
func AppendJSONTimestamp(dst []byte, t int64, z *Zone) []byte { return appendTimestamp(dst, t, z, 'T') }

func appendTimestamp(dst []byte, t int64, z *Zone, separator byte) []byte {
	if IsInfinite(t) {
		return appendInfinity(dst, t)
	}
	local := z.ToLocal(t)
	date, clock := splitDay(local)
	dst = appendClock(append(appendDay(dst, date), separator), clock)
	if z != nil {
		dst = appendOffset(dst, local-t)
		if separator == 'T' && (local-t)%MicrosPerHour == 0 {
			dst = append(dst, ":00"...)
		}
	}
	return appendEra(dst, date)
}

// AppendInterval appends an interval's text form.
func AppendInterval(dst []byte, i Interval) []byte {
	if i.IsInfinite() {
		return appendInfinity(dst, i.Micros)
	}
	var previous int64 // the last part written; after a negative one, a positive one shows its sign
	begin := func(n int64) {
		if previous != 0 {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if previous < 0 {
			dst = append(dst, '+')
		}
		previous = n
	}
	units := [...]string{" year", " mon", " day"}
	for unit, n := range [...]int64{int64(i.Months / 12), int64(i.Months % 12), int64(i.Days)} {
		if n == 0 {
			continue
		}
		begin(n)
		dst = append(strconv.AppendInt(dst, abs(n), 10), units[unit]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if i.Micros != 0 || previous == 0 {
		begin(i.Micros)
		dst = appendClock(dst, i.Micros)
	}
	return dst
}

func (i Interval) String() string { return string(AppendInterval(nil, i)) }

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendDay(dst []byte, date int64) []byte {
	year, month, day := civil(date)
	dst = appendPadded(dst, abs(skipYearZero(year)), 4)
	return appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
}

func appendEra(dst []byte, date int64) []byte {
	const firstDayAD = -730_119
	if date < firstDayAD {
		return append(dst, " BC"...)
	}
	return dst
}

// appendClock appends hh:mm:ss and any fraction, without a sign.
func appendClock(dst []byte, clock int64) []byte {
	hour, minute, second, micros := splitClock(clock)
	dst = appendPadded(dst, abs(hour), 2)
	dst = appendPair(append(appendPair(append(dst, ':'), abs(minute)), ':'), abs(second))
	if micros == 0 {
		return dst
	}
	micros = abs(micros)
	dst = appendPair(appendPair(appendPair(append(dst, '.'), micros/10_000), micros/100%100), micros%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendOffset appends ±hh, then the minutes and seconds that it needs.
func appendOffset(dst []byte, offset int64) []byte {
	hour, minute, second, _ := splitClock(abs(offset))
	dst = appendPadded(appendSign(dst, offset), hour, 2)
	if minute != 0 || second != 0 {
		dst = appendPair(append(dst, ':'), minute)
	}
	if second != 0 {
		dst = appendPair(append(dst, ':'), second)
	}
	return dst
}

func appendSign(dst []byte, n int64) []byte {
	if n < 0 {
		return append(dst, '-')
	}
	return append(dst, '+')
}

// appendPair appends a number from 0 to 99 as two digits.
func appendPair(dst []byte, n int64) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

// appendPadded appends any minus sign, then at least so many digits.
func appendPadded(dst []byte, n int64, digits int) []byte {
	switch {
	case digits == 2 && uint64(n) < 100:
		return appendPair(dst, n)
	case digits == 4 && uint64(n) < 10_000:
		return appendPair(appendPair(dst, n/100), n%100)
	case n < 0:
		dst, n = append(dst, '-'), -n
	}
	for ; digits > 1 && n < powersOfTen[digits-1]; digits-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}
