package datetime

import (
	"strconv"
	"strings"
)

// readDate reads a date whose parts are joined by punctuation. A month's name goes first, as it settles
// what the numbers mean.
func (r *momentReader) readDate(text string) error {
	numbers, namedMonth := make([]string, 0, 3), false
	for at := 0; at < len(text); at++ {
		start := skip(text, at, "+-/_.:")
		if at = skip(text, start, digits); at > start {
			numbers = append(numbers, text[start:at])
			continue
		}
		at = skip(text, start, letters)
		k := keywords[text[start:at]]
		if k.kind != monthKeyword || r.mark(monthPart) != nil {
			return errSyntax
		}
		r.month, namedMonth = k.value, true
	}
	for _, number := range numbers {
		if err := r.readNumber(number, namedMonth); err != nil {
			return err
		}
	}
	if r.seen&^(dayOfYearPart|zonePart) != dateParts {
		return errSyntax
	}
	return nil
}

// readLoneNumber reads a number that has a token to itself.
func (r *momentReader) readLoneNumber(text string, mayBeDate bool) error {
	point, noDate := strings.IndexByte(text, '.'), r.seen&dateParts == 0
	switch {
	case point >= 0 && noDate && mayBeDate:
		return r.readDate(text)
	case r.timeOnly:
		return r.readCompact(text, false)
	case point > 2, len(text) >= len("yymmdd") && (noDate || !r.seen.has(clockPart)):
		return r.readCompact(text, true)
	}
	return r.readNumber(text, r.namedMonth)
}

// readNumber gives a number to the part of the date that is due: month, day, year, unless a long year leads.
func (r *momentReader) readNumber(text string, namedMonth bool) error {
	n, rest, err := cutInt(text, 32)
	if err != nil {
		return err
	}
	fraction, err := parseFraction(rest)
	if err != nil || rest == text {
		return errSyntax
	}
	if rest != "" {
		r.fraction = roundToMicros(fraction)
	}
	switch seen, long := r.seen&dateParts, len(text) > 2; {
	case seen == yearPart && len(text) == 3 && n >= 1 && n <= 366:
		r.dayOfYear = n
		return r.mark(dayOfYearPart | monthPart | dayPart)
	case seen == 0 && long, seen == monthPart && namedMonth && long, seen == monthPart|dayPart:
		r.year, r.shortYear = n, !long
		return r.mark(yearPart)
	case seen&monthPart == 0:
		r.month = n
		return r.mark(monthPart)
	case seen != dateParts:
		r.day = n
		return r.mark(dayPart)
	}
	return r.readCompact(text, false)
}

// readCompact reads digits that run together: yymmdd or yyyymmdd if a date is due, or else hhmm or hhmmss.
func (r *momentReader) readCompact(text string, mayBeDate bool) error {
	end := skip(text, 0, digits)
	fraction, err := parseFraction(text[end:])
	if err != nil {
		return err
	}
	n, _ := strconv.ParseInt(text[:end], 10, 64) // saturates, which makes the year too large
	switch {
	case mayBeDate && !r.seen.has(dateParts) && end == len(text) && end >= len("yymmdd"):
		r.year, r.month, r.day, r.shortYear = n/10_000, n/100%100, n%100, end == len("yymmdd")
		return r.mark(dateParts)
	case end == len("hhmm"):
		n *= 100
	case end != len("hhmmss"):
		return errSyntax
	}
	minute, second := n/100%100, n%100
	if r.timeOnly && (minute > 59 || second > 60) && !r.seen.has(clockPart) {
		return errFieldRange
	}
	r.hour, r.withinHour, r.fraction = n/10_000, clockOf(0, minute, second, 0), roundToMicros(fraction)
	return r.mark(clockPart)
}
