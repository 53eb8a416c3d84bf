package datetime

import "cmp"

// A breakdown is a timestamp or an interval in the parts that a pattern shows.
type breakdown struct {
	date, year, month, day       int64
	hour, minute, second, micros int64
	zone                         *period
	isInterval                   bool
}

var noZone period

// AppendTimestamp is to_char of a timestamp. For an infinity or an empty pattern, which give NULL, ok is false.
func (p *Pattern) AppendTimestamp(dst []byte, t int64, z *Zone) (text []byte, ok bool) {
	if IsInfinite(t) || p.empty {
		return dst, false
	}
	b := breakdown{zone: &noZone}
	if z != nil {
		b.zone, _ = z.at(t)
	}
	var clock int64
	b.date, clock = splitDay(t + b.zone.offset)
	b.year, b.month, b.day = civil(b.date)
	b.hour, b.minute, b.second, b.micros = splitClock(clock)
	return p.appendItems(dst, &b), true
}

// AppendInterval is to_char of an interval, or of a time of day cast to one. For NULL, ok is false.
func (p *Pattern) AppendInterval(dst []byte, i Interval) (text []byte, ok bool, err error) {
	if i.IsInfinite() || p.empty {
		return dst, false, nil
	}
	if p.onInterval != nil {
		return dst, false, p.onInterval
	}
	b := breakdown{year: int64(i.Months / 12), month: int64(i.Months % 12), day: int64(i.Days), isInterval: true}
	b.hour, b.minute, b.second, b.micros = splitClock(i.Micros)
	return p.appendItems(dst, &b), true, nil
}

func (p *Pattern) appendItems(dst []byte, b *breakdown) []byte {
	for i := range p.items {
		switch it := &p.items[i]; {
		case it.code >= millisecondCode:
			dst = it.appendNumber(dst, b)
		case it.code < exactCode && len(it.text) == 1:
			dst = append(dst, it.text[0])
		case it.code < exactCode:
			dst = append(dst, it.text...)
		case it.showsZone():
			dst = it.appendZone(dst, b.zone)
		default:
			dst = append(dst, it.name(b)...)
		}
	}
	return dst
}

func (it *item) name(b *breakdown) string {
	switch {
	case it.code == meridiemCode:
		return it.names[max(b.hour%24/12, 0)]
	case it.code == eraCode && b.year <= 0:
		return it.names[1]
	case it.code == eraCode:
		return it.names[0]
	case it.code == weekdayNameCode:
		return it.names[weekday(b.date)]
	case it.code == exactCode, b.month == 0 && b.year == 0:
		return ""
	case b.month < 0 || b.month == 0 && b.year < 0: // a negative interval counts back from December
		return it.names[floorMod(b.month, 12)]
	}
	return it.names[floorMod(b.month-1, 12)]
}

func (it *item) appendZone(dst []byte, zone *period) []byte {
	hour, minute, second, _ := splitClock(abs(zone.offset))
	switch it.code {
	case zoneNameCode:
		for _, c := range []byte(zone.abbreviation) {
			if isLetter(c) && it.text == "tz" {
				c |= 0x20
			}
			dst = append(dst, c)
		}
		return dst
	case offsetHourCode:
		return appendPadded(appendSign(dst, zone.offset), hour, 2)
	case offsetMinuteCode:
		return appendPair(dst, minute)
	}
	dst = appendPadded(appendSign(dst, zone.offset), hour, it.width())
	if minute != 0 || second != 0 {
		dst = appendPair(append(dst, ':'), minute)
	}
	return dst
}

func (it *item) width() int {
	if it.bare {
		return 1
	}
	return it.digits
}

func (it *item) appendNumber(dst []byte, b *breakdown) []byte {
	n, width := it.number(b), it.width()
	switch it.code {
	case secondOfDayCode:
		width = 1
	case quarterCode:
		if b.month == 0 {
			return dst
		}
	case commaYearCode:
		dst, n = append(appendPadded(dst, n/1000, 1), ','), n%1000
		fallthrough
	case millisecondCode, fractionCode:
		width = it.digits
		fallthrough
	case dayCode, dayOfYearCode, weekCode: // here PostgreSQL counts a minus sign as a digit
		if n < 0 {
			width--
		}
	}
	dst = appendPadded(dst, n, width)
	if it.ordinal == "" {
		return dst
	}
	ending := abs(n) % 10
	if ending > 3 || abs(n)/10%10 == 1 {
		ending = 0
	}
	return append(dst, it.ordinal[2*ending:2*ending+2]...)
}

func (it *item) number(b *breakdown) int64 {
	switch it.code {
	case millisecondCode, fractionCode:
		return b.micros / powersOfTen[fractionDigits-it.digits]
	case secondCode:
		return b.second
	case secondOfDayCode:
		return (b.hour*60+b.minute)*60 + b.second
	case minuteCode:
		return b.minute
	case hour12Code:
		return cmp.Or(b.hour%12, 12)
	case hour24Code:
		return b.hour
	case dayCode:
		return b.day
	case monthCode:
		return b.month
	case yearCode:
		return it.lastDigits(b.shown(b.year))
	}
	return it.derivedNumber(b)
}

func (it *item) derivedNumber(b *breakdown) int64 {
	switch it.code {
	case commaYearCode:
		return b.shown(b.year)
	case centuryCode:
		if b.isInterval {
			return b.year / 100
		}
		return ordinalSpan(b.year, 100)
	case quarterCode:
		return (b.month-1)/3 + 1
	case julianCode:
		return b.date - MinDate
	case weekdayCode:
		return weekday(b.date) + 1
	case dayOfYearCode:
		return b.dayOfYear()
	case weekCode:
		return (b.dayOfYear()-1)/7 + 1
	case weekOfMonthCode:
		return (b.day-1)/7 + 1
	case isoWeekdayCode:
		return isoWeekday(b.date)
	}
	year, week := isoWeek(b.date)
	switch it.code {
	case isoDayOfYearCode:
		return (week-1)*7 + isoWeekday(b.date)
	case isoWeekCode:
		return week
	}
	return it.lastDigits(b.shown(year))
}

// lastDigits cuts a year for the elements shorter than YYYY.
func (it *item) lastDigits(year int64) int64 {
	if it.digits == len("YYYY") {
		return year
	}
	return year % powersOfTen[it.digits]
}

// shown returns a year as it is written beside its era.
func (b *breakdown) shown(year int64) int64 {
	if b.isInterval {
		return year
	}
	return abs(skipYearZero(year))
}

func (b *breakdown) dayOfYear() int64 {
	if b.isInterval {
		return (b.year*12+b.month)*daysPerMonth + b.day
	}
	return dayOfYear(b.date)
}
