package datetime

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// A field is a unit of time, or something else that EXTRACT can give.
type field uint8

const (
	noField field = iota

	// Units, from the shortest.
	microsecondField
	millisecondField
	secondField
	minuteField
	hourField
	dayField
	weekField
	monthField
	quarterField
	yearField
	decadeField
	centuryField
	millenniumField

	timezoneField
	timezoneHourField
	timezoneMinuteField

	// Only EXTRACT knows these.
	epochField
	julianField
	isoYearField
	dowField
	isoDowField
	doyField
)

// The length of each unit: in microseconds up to a day, and in months from a month on.
var (
	unitMicros = [...]int64{
		microsecondField: 1, millisecondField: microsPerMilli, secondField: MicrosPerSecond,
		minuteField: MicrosPerMinute, hourField: MicrosPerHour, dayField: MicrosPerDay,
	}
	unitMonths = [...]int64{monthField: 1, quarterField: 3, yearField: 12, decadeField: 120, centuryField: 1200, millenniumField: 12_000}
)

// significantLetters is how much of a unit's name PostgreSQL reads.
const significantLetters = 10

var (
	unitNames = byName(map[field]string{
		microsecondField:    "us usec usecs usecond useconds microsecond",
		millisecondField:    "ms msec msecs msecond mseconds millisecond",
		secondField:         "s sec secs second seconds",
		minuteField:         "m min mins minute minutes",
		hourField:           "h hr hrs hour hours",
		dayField:            "d day days",
		weekField:           "w week weeks",
		monthField:          "mon mons month months",
		quarterField:        "qtr quarter",
		yearField:           "y yr yrs year years",
		decadeField:         "dec decs decade decades",
		centuryField:        "c cent century centuries",
		millenniumField:     "mil mils millennia millennium",
		timezoneField:       "timezone",
		timezoneHourField:   "timezone_hour",
		timezoneMinuteField: "timezone_minute",
	})
	extractOnlyNames = byName(map[field]string{
		epochField: "epoch", julianField: "j jd julian", isoYearField: "isoyear",
		dowField: "dow", isoDowField: "isodow", doyField: "doy", minuteField: "mm",
	})
)

// byName inverts a table of spellings.
func byName[T comparable](spellings map[T]string) map[string]T {
	index := map[string]T{}
	for meaning, names := range spellings {
		for name := range strings.FieldsSeq(names) {
			index[significant(name)] = meaning
		}
	}
	return index
}

func significant(name string) string { return name[:min(len(name), significantLetters)] }

func errUnknownUnit(name string, t Type) *sqlerr.Error {
	return badParameter(`unit "%s" not recognized for type %s`, name, t)
}

func errUnsupportedUnit(name string, t Type) *sqlerr.Error {
	return sqlerr.New(pgerrcode.FeatureNotSupported, `unit "%s" not supported for type %s`, name, t)
}
