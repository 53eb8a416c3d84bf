package datetime

import "strings"

type keywordKind uint8

const (
	monthKeyword    keywordKind = iota + 1 // the value is the month
	weekdayKeyword                         // read and ignored
	meridiemKeyword                        // the value is the hour at which that half of the day begins
	eraKeyword                             // the value is negative for BC
	specialKeyword                         // the value is a timestamp
	clockKeyword                           // depends on the current time
	midnightKeyword
	daylightKeyword
	labelKeyword // says what the next token is; the value is a label
	noiseKeyword
)

// A keyword is a word that may stand in a date or time.
type keyword struct {
	kind  keywordKind
	value int64
}

// Labels.
const (
	noLabel = iota
	clockLabel
	julianLabel
	unitLabel // PostgreSQL reserves these, and takes no number after them
)

var keywords = func() map[string]keyword {
	spellings := map[keyword]string{
		{weekdayKeyword, 0}:                "tues weds thur thurs",
		{monthKeyword, 9}:                  "sept",
		{meridiemKeyword, 0}:               "am",
		{meridiemKeyword, 12}:              "pm",
		{eraKeyword, 1}:                    "ad",
		{eraKeyword, -1}:                   "bc",
		{specialKeyword, UnixEpoch}:        "epoch",
		{specialKeyword, Infinity}:         "infinity +infinity",
		{specialKeyword, NegativeInfinity}: "-infinity",
		{clockKeyword, 0}:                  "now today tomorrow yesterday",
		{midnightKeyword, 0}:               "allballs",
		{daylightKeyword, 0}:               "dst",
		{labelKeyword, clockLabel}:         "t",
		{labelKeyword, julianLabel}:        "j jd julian",
		{labelKeyword, unitLabel}:          "y m d h mm s dow doy isodow isoyear",
		{noiseKeyword, 0}:                  "at on",
	}
	for i, name := range monthNames {
		spellings[keyword{monthKeyword, int64(i + 1)}] += strings.ToLower(" " + name + " " + name[:3])
	}
	for _, name := range weekdayNames {
		spellings[keyword{weekdayKeyword, 0}] += strings.ToLower(" " + name + " " + name[:3])
	}
	return byName(spellings)
}()
