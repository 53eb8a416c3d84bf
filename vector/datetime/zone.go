package datetime

import (
	"slices"
	"sync"
	"time"
)

// A Zone is a time zone: the offset from UTC at every instant.
type Zone struct {
	name    string
	periods []period // in order; a zone with a fixed offset has one
	// index holds the period at the start of each bucket from tableStart on, so a lookup needs no search.
	index []uint16
	// cyclic is set if the yearly rule held in all of the past too.
	cyclic bool
	// abbreviations maps the upper-case names of the periods to their meanings; nil for a fixed zone.
	abbreviations map[string]func() *Zone
}

// A period is a stretch of time with one offset. It begins where the one before it ends.
type period struct {
	end          int64
	offset       int64 // microseconds east of UTC
	abbreviation string
	daylight     bool
}

// No zone changed its offset before tableStart, and from cycleStart on each follows a yearly rule,
// which repeats with the calendar. So a table that ends one era later answers for all time.
const (
	microsPerEra = daysPerEra * MicrosPerDay
	tableStart   = -73_048 * MicrosPerDay // 1800
	cycleStart   = 36_525 * MicrosPerDay  // 2100
	tableEnd     = cycleStart + microsPerEra
	bucketBits   = 43 // about 100 days
)

// UTC is the zone whose conversions cost nothing.
var UTC = fixedZone("UTC", "UTC", 0)

func fixedZone(name, abbreviation string, offset int64) *Zone {
	return &Zone{name: name, periods: []period{{end: Infinity, offset: offset, abbreviation: abbreviation}}}
}

// tabulate copies a location's periods from the given instant on.
func tabulate(name string, location *time.Location, from int64) *Zone {
	z := &Zone{name: name, abbreviations: map[string]func() *Zone{}}
	for at := from; at < Infinity; at = z.periods[len(z.periods)-1].end {
		p := periodOf(location, at)
		if last := len(z.periods) - 1; last >= 0 && z.periods[last].offset == p.offset && z.periods[last].abbreviation == p.abbreviation {
			z.periods[last].end = p.end
			continue
		}
		z.periods = append(z.periods, p)
		if z.abbreviations[p.abbreviation] == nil {
			z.abbreviations[p.abbreviation] = sync.OnceValue(func() *Zone { return z.meaningOf(p) })
		}
	}
	if len(z.periods) > 1 {
		z.buildIndex()
	}
	return z
}

func periodOf(location *time.Location, at int64) period {
	t := time.UnixMicro(at - UnixEpoch).In(location)
	abbreviation, seconds := t.Zone()
	p := period{end: Infinity, offset: int64(seconds) * MicrosPerSecond, abbreviation: abbreviation, daylight: t.IsDST()}
	if _, end := t.ZoneBounds(); !end.IsZero() && at < tableEnd {
		p.end = FromTime(end)
	}
	if p.end <= at { // ZoneBounds ends a leap year a day early
		p.end = at + MicrosPerDay
	}
	return p
}

func (z *Zone) buildIndex() {
	z.index = make([]uint16, (tableEnd-tableStart)>>bucketBits+1)
	var i uint16
	for bucket := range z.index {
		for z.periods[i].end <= tableStart+int64(bucket)<<bucketBits {
			i++
		}
		z.index[bucket] = i
	}
}

// meaningOf returns the zone that an abbreviation stands for, given its first use: at each instant,
// the offset that it had when z last used it.
func (z *Zone) meaningOf(first period) *Zone {
	meaning := &Zone{name: first.abbreviation, periods: slices.Clone(z.periods), index: z.index, cyclic: z.cyclic}
	latest := first
	for i, p := range z.periods {
		if p.abbreviation == first.abbreviation {
			latest = p
		}
		latest.end = p.end
		meaning.periods[i] = latest
	}
	if !slices.ContainsFunc(meaning.periods, func(p period) bool { return p.offset != first.offset }) {
		first.end = Infinity
		meaning.periods, meaning.index = []period{first}, nil
	}
	return meaning
}

// Name returns the name as SHOW TimeZone gives it. LoadZone takes it back.
func (z *Zone) Name() string { return z.name }

// IsUTC reports whether local times equal instants at all times. That holds for a nil Zone too.
func (z *Zone) IsUTC() bool { return z == nil || z.index == nil && z.periods[0].offset == 0 }

// at returns the period that holds a finite instant, and that period's end.
func (z *Zone) at(instant int64) (p *period, end int64) {
	if z.index == nil {
		return &z.periods[0], Infinity
	}
	folded := instant
	if instant >= tableEnd || z.cyclic && instant < cycleStart {
		folded = cycleStart + floorMod(instant-cycleStart, microsPerEra)
	}
	i := int(z.index[max(folded-tableStart, 0)>>bucketBits])
	for z.periods[i].end <= folded {
		i++
	}
	p = &z.periods[i]
	var c checked
	if end = c.add(p.end, instant-folded); c.overflowed {
		return p, Infinity
	}
	return p, end
}

// ToLocal returns what the zone's clocks show at an instant. Infinities are kept, and the result
// may be a little out of range: Local checks that. A nil Zone changes nothing.
func (z *Zone) ToLocal(instant int64) int64 {
	if z == nil || z == UTC {
		return instant
	}
	return z.toLocal(instant)
}

func (z *Zone) toLocal(instant int64) int64 {
	if IsInfinite(instant) {
		return instant
	}
	p, _ := z.at(instant)
	return instant + p.offset
}

// ToInstant is the inverse of ToLocal. Of the two readings of a time that the clocks skip or repeat,
// it takes the later, as PostgreSQL does. Instant also checks the result's range.
func (z *Zone) ToInstant(local int64) int64 {
	if z == nil || z == UTC {
		return local
	}
	return z.toInstant(local)
}

func (z *Zone) toInstant(local int64) int64 {
	if IsInfinite(local) {
		return local
	}
	// No offset that changes reaches a day, and no two changes come within two days.
	before, change := z.at(local - MicrosPerDay)
	if change == Infinity {
		return local - before.offset
	}
	if after, _ := z.at(change); local-after.offset >= change {
		return local - after.offset
	}
	return local - before.offset
}

// Local casts a timestamp with time zone to one without, as AT TIME ZONE also does.
func (z *Zone) Local(instant int64) (int64, error) { return checkRange(z.ToLocal(instant)) }

// Instant casts a timestamp without time zone to one with, as AT TIME ZONE also does.
func (z *Zone) Instant(local int64) (int64, error) { return checkRange(z.ToInstant(local)) }

// instantOf returns the instant at which the zone's clocks show a date and time, if it is in range.
func (z *Zone) instantOf(date, clock int64) (int64, bool) {
	local, ok := joinDay(date, clock)
	if !ok {
		return 0, false
	}
	instant := z.ToInstant(local)
	return instant, InRange(instant)
}

func checkRange(t int64) (int64, error) {
	if !InRange(t) && !IsInfinite(t) {
		return 0, errTimestampRange
	}
	return t, nil
}
