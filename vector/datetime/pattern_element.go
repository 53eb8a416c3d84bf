package datetime

import "github.com/streamsql/streamsql/sqlerr"

// An element is one of the words of a template.
type element struct {
	code   code
	digits int // how many a number has, at least
}

type code uint8

const (
	textCode      code = iota // a literal that skips any character of input
	separatorCode             // a literal that skips a space or punctuation
	exactCode                 // FX

	// Names.
	meridiemCode
	eraCode
	monthNameCode
	weekdayNameCode
	romanMonthCode

	// The zone.
	zoneNameCode
	offsetCode
	offsetHourCode
	offsetMinuteCode

	// Numbers.
	millisecondCode
	fractionCode
	secondCode
	secondOfDayCode
	minuteCode
	hour12Code
	hour24Code
	centuryCode
	quarterCode
	julianCode

	// Numbers of the Gregorian calendar.
	weekdayCode
	dayCode
	dayOfYearCode
	weekOfMonthCode
	weekCode
	monthCode
	yearCode
	commaYearCode

	// Numbers of the ISO week calendar.
	isoWeekdayCode
	isoDayOfYearCode
	isoWeekCode
	isoYearCode
)

// elements may also be spelled in lower case.
var elements = map[string]element{
	"FX": {exactCode, 0},
	"AM": {meridiemCode, 0}, "PM": {meridiemCode, 0}, "A.M.": {meridiemCode, 0}, "P.M.": {meridiemCode, 0},
	"AD": {eraCode, 0}, "BC": {eraCode, 0}, "A.D.": {eraCode, 0}, "B.C.": {eraCode, 0},
	"MONTH": {monthNameCode, 0}, "Month": {monthNameCode, 0}, "MON": {monthNameCode, 0}, "Mon": {monthNameCode, 0},
	"DAY": {weekdayNameCode, 0}, "Day": {weekdayNameCode, 0}, "DY": {weekdayNameCode, 0}, "Dy": {weekdayNameCode, 0},
	"RM": {romanMonthCode, 0},
	"TZ": {zoneNameCode, 2}, "OF": {offsetCode, 2}, "TZH": {offsetHourCode, 2}, "TZM": {offsetMinuteCode, 2},
	"MS": {millisecondCode, 3}, "US": {fractionCode, 6},
	"FF1": {fractionCode, 1}, "FF2": {fractionCode, 2}, "FF3": {fractionCode, 3},
	"FF4": {fractionCode, 4}, "FF5": {fractionCode, 5}, "FF6": {fractionCode, 6},
	"SS": {secondCode, 2}, "SSSS": {secondOfDayCode, 4}, "SSSSS": {secondOfDayCode, 5}, "MI": {minuteCode, 2},
	"HH": {hour12Code, 2}, "HH12": {hour12Code, 2}, "HH24": {hour24Code, 2},
	"CC": {centuryCode, 2}, "Q": {quarterCode, 1}, "J": {julianCode, 1},
	"D": {weekdayCode, 1}, "DD": {dayCode, 2}, "DDD": {dayOfYearCode, 3},
	"W": {weekOfMonthCode, 1}, "WW": {weekCode, 2}, "MM": {monthCode, 2},
	"Y": {yearCode, 1}, "YY": {yearCode, 2}, "YYY": {yearCode, 3}, "YYYY": {yearCode, 4}, "Y,YYY": {commaYearCode, 3},
	"ID": {isoWeekdayCode, 1}, "IDDD": {isoDayOfYearCode, 3}, "IW": {isoWeekCode, 2},
	"I": {isoYearCode, 1}, "IY": {isoYearCode, 2}, "IYY": {isoYearCode, 3}, "IYYY": {isoYearCode, 4},
}

func (e element) showsZone() bool { return e.code >= zoneNameCode && e.code <= offsetMinuteCode }

var errNeedsDate = badFormat("invalid format specification for an interval value").
	WithHint("Intervals are not tied to specific calendar dates.")

func (it *item) refuseInterval() error {
	switch it.code {
	case eraCode, monthNameCode, weekdayNameCode, weekdayCode, isoWeekdayCode, zoneNameCode, offsetCode, offsetHourCode, offsetMinuteCode:
		return errNeedsDate
	case julianCode, isoDayOfYearCode, isoWeekCode, isoYearCode: // PostgreSQL shows numbers that mean nothing
		return sqlerr.Unsupported("the pattern %s for an interval", it.text)
	}
	return nil
}

func (e element) resolution() int64 {
	switch e.code {
	case millisecondCode, fractionCode:
		return powersOfTen[fractionDigits-e.digits]
	case secondCode, secondOfDayCode:
		return MicrosPerSecond
	case minuteCode:
		return MicrosPerMinute
	case hour12Code, hour24Code, meridiemCode:
		return MicrosPerHour
	}
	if e.showsZone() {
		return 0
	}
	return MicrosPerDay
}
