package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine that has no zone files
)

const (
	maxZoneName = 255
	offsetLimit = 7 * MicrosPerDay // every zone's offset is less
)

// LoadZone finds a zone as SET TimeZone does. It takes an IANA name in any case, a number of hours east
// of UTC, INTERVAL '...' east of UTC, or a POSIX rule, in which offsets such as UTC+3 and +05:30 are west.
func LoadZone(name string) (*Zone, error) {
	invalid := badParameter(`invalid value for parameter "TimeZone": "%s"`, name)
	offset, isOffset := settingOffset(name)
	if !isOffset {
		if z := findZone(name); z != nil {
			return z, nil
		}
		return nil, invalid
	}
	if !(math.Abs(offset) < offsetLimit) {
		return nil, invalid.WithDetail("UTC timezone offset is out of range.")
	}
	return offsetZone(int64(offset)), nil
}

// settingOffset reads the forms of the TimeZone setting that are an offset, in microseconds.
func settingOffset(name string) (float64, bool) {
	if literal, ok := strings.CutPrefix(strings.ToLower(name), "interval"); ok {
		i, err := ParseInterval([]byte(strings.Trim(literal, " '")), "", "")
		return float64(i.Micros), err == nil && i.Months == 0 && i.Days == 0
	}
	hours, err := strconv.ParseFloat(strings.TrimLeft(name, " "), 64)
	return math.Trunc(hours*3600) * MicrosPerSecond, err == nil
}

// offsetZone returns the zone that is always offset east of UTC, in whole seconds, under its POSIX name.
func offsetZone(offset int64) *Zone {
	offset -= offset % MicrosPerSecond
	east := string(appendOffset(nil, offset))
	west := "-" + east[1:]
	if offset < 0 {
		west = "+" + east[1:]
	}
	return fixedZone("<"+east+">"+west, east, offset)
}

// ResolveZone finds a zone as AT TIME ZONE, date_trunc and make_timestamptz do: an abbreviation, first
// of those that the session's zone uses, or else an IANA name or a POSIX rule.
func ResolveZone(name string, session *Zone) (*Zone, error) {
	if z := findAbbreviation(name, session); z != nil {
		return z, nil
	}
	if z := findZone(name); z != nil {
		return z, nil
	}
	return nil, errUnknownZone(name)
}

// IntervalZone returns the zone that AT TIME ZONE means by an interval east of UTC.
func IntervalZone(i Interval) (*Zone, error) {
	switch {
	case i.IsInfinite():
		return nil, badParameter(`interval time zone "%s" must be finite`, i)
	case i.Months != 0 || i.Days != 0:
		return nil, badParameter(`interval time zone "%s" must not include months or days`, i)
	case i.Micros <= -offsetLimit || i.Micros >= offsetLimit:
		return nil, badParameter(`interval time zone "%s" is out of range`, i)
	}
	return offsetZone(i.Micros), nil
}

// zoneCache maps upper-case names to zones. It is emptied when full, as users can invent POSIX rules without end.
var zoneCache = struct {
	sync.Mutex
	zones map[string]*Zone
}{zones: map[string]*Zone{}}

// findZone returns the zone with an IANA name or a POSIX rule, or nil.
func findZone(name string) *Zone {
	const capacity = 1024
	if len(name) > maxZoneName {
		return nil
	}
	if name = strings.ToUpper(name); name == UTC.name {
		return UTC
	}
	zoneCache.Lock()
	defer zoneCache.Unlock()
	z, known := zoneCache.zones[name]
	if known {
		return z
	}
	if z = ianaZone(name); z == nil {
		z = posixZone(name)
	}
	if len(zoneCache.zones) == capacity {
		clear(zoneCache.zones)
	}
	zoneCache.zones[name] = z
	return z
}

var (
	upperWord = regexp.MustCompile(`[A-Z]+`)
	// irregularWords are the words of IANA names that are not just capitalized.
	irregularWords = strings.Fields(`ACT CDT CET CHAT CST EDT EET EST GB GMT HST IN LHI MDT MET MST NSW NZ PDT PRC PST
		ROC ROK SU UCT US UTC WET au es of BajaNorte BajaSur ComodRivadavia DeNoronha DumontDUrville EasterIsland McMurdo`)
)

// ianaZone loads a zone by its name in upper case. The time package wants the exact spelling, and lists no names.
func ianaZone(upper string) *Zone {
	name := upperWord.ReplaceAllStringFunc(upper, func(word string) string {
		for _, irregular := range irregularWords {
			if strings.EqualFold(word, irregular) {
				return irregular
			}
		}
		return word[:1] + strings.ToLower(word[1:])
	})
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || location == time.Local {
		return nil
	}
	return tabulate(name, location, tableStart)
}
