package datetime

import (
	"strings"
	"unicode/utf8"
)

// A Pattern is a compiled template of to_char, to_timestamp and to_date.
type Pattern struct {
	items      []item
	resolution int64
	empty      bool
	needsDate  bool // whether it has an element that an interval lacks
}

// An item is an element with its modifiers, or one literal character.
type item struct {
	element
	text    string   // the element's spelling, or the character
	names   []string // what a named element writes, in its case and with its padding
	bare    bool     // FM: no padding
	ordinal string   // TH or th: the four endings, in that case
}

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
	fractionCode
	roundedFractionCode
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
	"MS": {fractionCode, 3}, "US": {fractionCode, 6},
	"FF1": {roundedFractionCode, 1}, "FF2": {roundedFractionCode, 2}, "FF3": {roundedFractionCode, 3},
	"FF4": {roundedFractionCode, 4}, "FF5": {roundedFractionCode, 5}, "FF6": {roundedFractionCode, 6},
	"SS": {secondCode, 2}, "SSSS": {secondOfDayCode, 4}, "SSSSS": {secondOfDayCode, 5}, "MI": {minuteCode, 2},
	"HH": {hour12Code, 2}, "HH12": {hour12Code, 2}, "HH24": {hour24Code, 2},
	"CC": {centuryCode, 2}, "Q": {quarterCode, 1}, "J": {julianCode, 1},
	"D": {weekdayCode, 1}, "DD": {dayCode, 2}, "DDD": {dayOfYearCode, 3},
	"W": {weekOfMonthCode, 1}, "WW": {weekCode, 2}, "MM": {monthCode, 2},
	"Y": {yearCode, 1}, "YY": {yearCode, 2}, "YYY": {yearCode, 3}, "YYYY": {yearCode, 4}, "Y,YYY": {commaYearCode, 3},
	"ID": {isoWeekdayCode, 1}, "IDDD": {isoDayOfYearCode, 3}, "IW": {isoWeekCode, 2},
	"I": {isoYearCode, 1}, "IY": {isoYearCode, 2}, "IYY": {isoYearCode, 3}, "IYYY": {isoYearCode, 4},
}

// CompilePattern compiles a template. Any text is one.
func CompilePattern(template string) *Pattern {
	p := &Pattern{resolution: MicrosPerDay, empty: template == ""}
	for template != "" {
		var prefix string
		if prefix, template = cutEither(template, "FM", "fm", "TM", "tm"); template == "" {
			break
		}
		it, rest, ok := cutElement(template, strings.ToUpper(prefix))
		if !ok {
			template = p.addLiterals(template)
			continue
		}
		p.items, template = append(p.items, it), rest
		p.resolution = min(p.resolution, it.resolution())
		p.needsDate = p.needsDate || it.needsDate()
	}
	return p
}

// Resolution returns the coarsest unit on which the output for a timestamp depends, in microseconds, from
// 1 to MicrosPerDay: two local times (Zone.ToLocal) in one such unit, counted by flooring, give one text.
// A pattern that shows the zone has no such unit, as a local time may come twice; it returns 0.
func (p *Pattern) Resolution() int64 { return p.resolution }

func cutEither(text string, prefixes ...string) (prefix, rest string) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return prefix, rest
		}
	}
	return "", text
}

// cutElement takes the longest element at the start of template, and its suffix.
func cutElement(template, prefix string) (it item, rest string, ok bool) {
	for length := min(len(template), len("SSSSS")); length > 0 && !ok; length-- {
		it.text, rest = template[:length], template[length:]
		if it.element, ok = elements[it.text]; !ok && it.text == strings.ToLower(it.text) && utf8.RuneCountInString(it.text) == length {
			it.element, ok = elements[strings.ToUpper(it.text)]
		}
	}
	suffix, rest := cutEither(rest, "TH", "th", "SP")
	if suffix != "" && suffix != "SP" {
		it.ordinal = inCaseOf(suffix, "thstndrd")
	}
	it.bare = prefix == "FM"
	it.names = it.spellNames(prefix == "TM")
	return it, rest, ok
}

// addLiterals takes one character, or all of a quoted text, and returns the rest.
func (p *Pattern) addLiterals(template string) string {
	add := func(mayBeSeparator bool) {
		_, size := utf8.DecodeRuneInString(template)
		it := item{text: template[:size]}
		if mayBeSeparator && isSeparator(template[0]) {
			it.code = separatorCode
		}
		p.items, template = append(p.items, it), template[size:]
	}
	if template[0] != '"' {
		if strings.HasPrefix(template, `\"`) {
			template = template[1:]
		}
		add(true)
		return template
	}
	for template = template[1:]; template != "" && template[0] != '"'; add(false) {
		if template[0] == '\\' && len(template) > 1 {
			template = template[1:]
		}
	}
	return strings.TrimPrefix(template, `"`)
}

// spellNames lists the values of a named element. Translated names are English here, but lose their padding.
func (it *item) spellNames(translated bool) []string {
	var names []string
	short, width := false, 0
	switch it.code {
	case meridiemCode:
		names = []string{"A.M.", "P.M."}
	case eraCode:
		names = []string{"A.D.", "B.C."}
	case romanMonthCode:
		names, width = strings.Fields("I II III IV V VI VII VIII IX X XI XII"), len("VIII")
	case monthNameCode:
		names, short = append(names, monthNames[:]...), len(it.text) == len("MON")
	case weekdayNameCode:
		names, short = append(names, weekdayNames[:]...), len(it.text) == len("DY")
	}
	if (it.code == monthNameCode || it.code == weekdayNameCode) && !short && !translated {
		width = len("September")
	}
	for i, name := range names {
		switch {
		case short:
			name = name[:3]
		case !strings.Contains(it.text, "."):
			name = strings.ReplaceAll(name, ".", "")
		}
		if !it.bare {
			name += strings.Repeat(" ", max(width-len(name), 0))
		}
		names[i] = inCaseOf(it.text, name)
	}
	return names
}

// inCaseOf gives a capitalized name the case of an element's spelling.
func inCaseOf(spelling, name string) string {
	switch spelling {
	case strings.ToUpper(spelling):
		return strings.ToUpper(name)
	case strings.ToLower(spelling):
		return strings.ToLower(name)
	}
	return name
}

func (e element) showsZone() bool { return e.code >= zoneNameCode && e.code <= offsetMinuteCode }

func (e element) needsDate() bool {
	switch e.code {
	case eraCode, monthNameCode, weekdayNameCode, weekdayCode, isoWeekdayCode:
		return true
	}
	return e.showsZone()
}

func (e element) resolution() int64 {
	switch e.code {
	case fractionCode, roundedFractionCode:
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
