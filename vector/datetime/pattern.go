package datetime

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// A Pattern is a compiled template of to_char, to_timestamp and to_date.
type Pattern struct {
	items      []item
	resolution int64
	empty      bool
	onInterval error // why it cannot show an interval, if so
}

// An item is an element with its modifiers, or one literal character.
type item struct {
	element
	text    string   // the element's spelling, or the character
	names   []string // what a named element writes, in its case and with its padding
	bare    bool     // FM: no padding
	ordinal string   // TH or th: the four endings, in that case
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
		p.onInterval = cmp.Or(p.onInterval, it.refuseInterval())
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
