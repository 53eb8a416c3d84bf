package datetime

// The calendar repeats every era of 400 years. The arithmetic here counts years from March, which puts
// the leap day last, and from so many eras ago that it needs no signed division.
const (
	daysPerEra = 146_097
	erasAgo    = 1 << 24
	dayShift   = erasAgo*daysPerEra + 730_425 // 0000-03-01 is that many days before 2000-01-01
	yearShift  = erasAgo * 400
)

var (
	monthNames = [...]string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	weekdayNames = [...]string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

// dateOf returns a calendar day as a date. Here and below, year 0 is 1 BC.
func dateOf(year, month, day int64) int64 {
	y, m := uint64(year+yearShift), uint64(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	centuries := y / 100
	return int64(y*1461/4-centuries+centuries/4+(979*m-2919)/32) + day - 1 - dayShift
}

// civil is the inverse of dateOf.
func civil(date int64) (year, month, day int64) {
	quarterDays := 4*uint64(date+dayShift) + 3
	ofCentury := uint32(quarterDays%daysPerEra) | 3
	ofYear := ofCentury % 1461 / 4
	year = int64(quarterDays/daysPerEra*100) + int64(ofCentury/1461) - yearShift
	month, day = int64((5*ofYear+461)/153), int64((5*ofYear+461)%153/5+1)
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

func yearOf(date int64) int64 {
	year, _, _ := civil(date)
	return year
}

func daysInMonth(year, month int64) int64 {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

func isCalendarDay(year, month, day int64) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month)
}

// weekday counts from 0 on Sunday.
func weekday(date int64) int64 { return floorMod(date+6, 7) }

// isoWeekday counts from 1 on Monday.
func isoWeekday(date int64) int64 { return floorMod(date+5, 7) + 1 }

func dayOfYear(date int64) int64 { return date - dateOf(yearOf(date), 1, 1) + 1 }

// isoWeek returns the ISO 8601 week, which belongs to the year of its Thursday.
func isoWeek(date int64) (year, week int64) {
	thursday := date - isoWeekday(date) + 4
	return yearOf(thursday), (dayOfYear(thursday)-1)/7 + 1
}

// isoYearStart returns the Monday of a year's first ISO week.
func isoYearStart(year int64) int64 {
	fourth := dateOf(year, 1, 4)
	return fourth - isoWeekday(fourth) + 1
}

// skipYearZero numbers 1 BC as -1.
func skipYearZero(year int64) int64 {
	if year <= 0 {
		return year - 1
	}
	return year
}

// ordinalSpan numbers a year's century or millennium. The first began in year 1, and the one before it is -1.
func ordinalSpan(year, length int64) int64 {
	spans, _ := floorDivMod(year-1, length)
	return skipYearZero(spans + 1)
}

// splitDay splits a finite timestamp into its date and its time of day.
func splitDay(t int64) (date, clock int64) { return floorDivMod(t, MicrosPerDay) }

// joinDay is the inverse of splitDay. It lets the result be out of range by as much as a zone could
// bring back; ok is false beyond that.
func joinDay(date, clock int64) (t int64, ok bool) {
	const slack = 7
	days, clock := splitDay(clock)
	date += days
	return date*MicrosPerDay + clock, date >= MinDate-slack && date < EndTimestamp/MicrosPerDay+slack
}

// splitClock splits a length of time. Every part has its sign.
func splitClock(clock int64) (hour, minute, second, micros int64) {
	seconds := clock / MicrosPerSecond
	return seconds / 3600, seconds / 60 % 60, seconds % 60, clock % MicrosPerSecond
}

func clockOf(hour, minute, second, micros int64) int64 {
	return ((hour*60+minute)*60+second)*MicrosPerSecond + micros
}

// addMonths keeps the day of the month, or takes the last day of a month that is too short.
func addMonths(date, months int64) int64 {
	year, month, day := civil(date)
	years, month := floorDivMod(month-1+months, 12)
	year, month = year+years, month+1
	return dateOf(year, month, min(day, daysInMonth(year, month)))
}
