package datetime

import (
	"errors"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

var (
	errTimestampRange = outOfRange("timestamp out of range")
	errIntervalRange  = outOfRange("interval out of range")
	errDateRange      = outOfRange("date out of range")
)

// Faults in input text. The parsers' inner steps return these, and inputError words them.
var (
	errSyntax        = errors.New("bad syntax")
	errFieldRange    = errors.New("field out of range")
	errMonthDayRange = errors.New("month or day out of range")
	errOffsetRange   = errors.New("offset out of range")
)

func outOfRange(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.DatetimeFieldOverflow, format, args...)
}

func badParameter(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, format, args...)
}

func badFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidDatetimeFormat, format, args...)
}

func errUnknownZone(name string) *sqlerr.Error {
	return badParameter(`time zone "%s" not recognized`, name)
}

// inputError words a fault in text that was read as the named type.
func inputError(fault error, typeName string, text []byte) error {
	input := string(text)
	switch {
	case errors.Is(fault, errSyntax):
		return badFormat(`invalid input syntax for type %s: "%s"`, typeName, input)
	case errors.Is(fault, errFieldRange) && typeName == IntervalType.String():
		return sqlerr.New(pgerrcode.IntervalFieldOverflow, `interval field value out of range: "%s"`, input)
	case errors.Is(fault, errFieldRange):
		return outOfRange(`date/time field value out of range: "%s"`, input)
	case errors.Is(fault, errMonthDayRange):
		return outOfRange(`date/time field value out of range: "%s"`, input).
			WithHint("Write the date as year-month-day or month/day/year.")
	case errors.Is(fault, errOffsetRange):
		return sqlerr.New(pgerrcode.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, input)
	}
	return fault
}
