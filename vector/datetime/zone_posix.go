package datetime

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// posixRule matches a standard name and offset, then perhaps a daylight name, offset and two yearly changes.
var posixRule = sync.OnceValue(func() *regexp.Regexp {
	const (
		letter = `[^-+,\d<]`
		offset = `[-+]?\d+(?::[0-5]?\d){0,2}`
		change = `,(?:M(?:1[0-2]|[1-9])\.[1-5]\.[0-6]|J?(?:36[0-5]|3[0-5]\d|[12]?\d?\d))(?:/` + offset + `)?`
	)
	return regexp.MustCompile(`^(<[^>]*>|` + letter + `*)(` + offset + `)` +
		`(?:(<[^>]+>|` + letter + `+)(` + offset + `)?(` + change + change + `)?)?$`)
})

// posixZone returns the zone for a rule such as UTC+3 or CET-1CEST,M3.5.0,M10.5.0/3, or nil.
func posixZone(rule string) *Zone {
	match := posixRule().FindStringSubmatch(rule)
	if match == nil || strings.HasPrefix(match[3], ":") { // a colon after an offset starts its minutes
		return nil
	}
	standard, daylight := strings.Trim(match[1], "<>"), strings.Trim(match[3], "<>")
	offset := posixOffset(match[2])
	if max(abs(offset), abs(posixOffset(match[4]))) >= offsetLimit {
		return nil
	}
	if daylight == "" {
		return fixedZone(rule, standard, offset)
	}
	const unitedStates = ",M3.2.0,M11.1.0"
	spelled := fmt.Sprintf("<%s>%s<%s>%s%s", standard, match[2], daylight, match[4], cmp.Or(match[5], unitedStates))
	location, err := time.LoadLocationFromTZData(rule, zoneFile(spelled))
	if err != nil {
		return nil
	}
	z := tabulate(rule, location, cycleStart)
	if z.index == nil { // the time package ignores a rule that it cannot follow
		return nil
	}
	z.cyclic = true
	return z
}

// posixOffset turns hh[:mm[:ss]] west of UTC into microseconds east.
func posixOffset(text string) int64 {
	var offset int64
	unit := int64(MicrosPerHour)
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		n, _ := strconv.ParseInt(part, 10, 16) // saturates, and the caller refuses that
		offset, unit = offset+n*unit, unit/60
	}
	if strings.HasPrefix(text, "-") {
		return offset
	}
	return -offset
}

// zoneFile wraps a rule in the least TZif file (RFC 8536), the only way to hand one to the time package.
func zoneFile(rule string) []byte {
	const unusedAndEmptyCounts, localTimeType = 15 + 4*4, 6
	block := append([]byte("TZif2"), make([]byte, unusedAndEmptyCounts)...)
	block = binary.BigEndian.AppendUint32(block, 1) // local time types
	block = binary.BigEndian.AppendUint32(block, 1) // bytes of their names
	block = append(block, make([]byte, localTimeType+1)...)
	return fmt.Appendf(nil, "%s%s\n%s\n", block, block, rule)
}
