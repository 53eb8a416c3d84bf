package datetime

import (
	"encoding/binary"
	"math"
)

// The scanners here take the ISO 8601 forms that programs write, eight bytes at a time and without
// allocating. They decline anything else, bad input included, and leave it to readMoment.

// Each shape is eight bytes of text, the first in the lowest bits, with '0' for any digit. Adding its slack
// to a text's difference from it sets a byte's top bit if that byte does not fit.
const (
	yearMonthShape, yearMonthSlack = 0x2d_3030_2d_30303030, 0x7f_7676_7f_76767676   // 0000-00-
	monthDayShape, clockShape      = 0x3030_2d_3030_2d_3030, 0x3030_3a_3030_3a_3030 // 00-00-00 and 00:00:00
	threePairsSlack                = 0x7676_7f_7676_7f_7676
	topBits                        = 0x8080808080808080

	isoDateLength  = len("0000-00-00")
	isoClockLength = len("00:00:00")
	noOffset       = math.MinInt64
)

// pairs matches eight bytes to a shape. Each byte of the result is the two-digit number that begins there.
func pairs(text []byte, shape, slack uint64) (numbers uint64, ok bool) {
	digits := binary.LittleEndian.Uint64(text) ^ shape
	return digits*10 + digits>>8, (digits+slack|digits)&topBits == 0
}

func scanISODate(text []byte) (int64, bool) {
	if len(text) != isoDateLength {
		return 0, false
	}
	head, headOK := pairs(text, yearMonthShape, yearMonthSlack)
	tail, tailOK := pairs(text[2:], monthDayShape, threePairsSlack)
	year, month, day := int64(head&0xff*100+tail&0xff), int64(tail>>24&0xff), int64(tail>>48&0xff)
	return dateOf(year, month, day), headOK && tailOK && year != 0 && isCalendarDay(year, month, day)
}

func scanISOTime(text []byte) (int64, bool) {
	clock, length := scanISOClock(text)
	return clock, length != 0 && length == len(text)
}

// scanISOClock reads hh:mm:ss and any fraction from the start of text. The length is zero if it declines.
func scanISOClock(text []byte) (clock int64, length int) {
	if len(text) < isoClockLength {
		return 0, 0
	}
	numbers, ok := pairs(text, clockShape, threePairsSlack)
	hour, minute, second := int64(numbers&0xff), int64(numbers>>24&0xff), int64(numbers>>48&0xff)
	if !ok || hour > 23 || minute > 59 || second > 59 {
		return 0, 0
	}
	clock = clockOf(hour, minute, second, 0)
	const first, nanoDigits = isoClockLength + 1, 9
	if len(text) <= first || text[isoClockLength] != '.' {
		return clock, isoClockLength
	}
	var fraction int64
	for length = first; length < min(len(text), first+nanoDigits) && isDigit(text[length]); length++ {
		fraction = fraction*10 + int64(text[length]-'0')
	}
	digits := length - first
	if digits <= fractionDigits {
		return clock + fraction*powersOfTen[fractionDigits-digits], length
	}
	return clock + roundToMicros(float64(fraction)/float64(powersOfTen[digits])), length
}

// scanISOTimestamp returns the local time, and the offset that follows it or noOffset.
func scanISOTimestamp(text []byte) (local, offset int64, ok bool) {
	if len(text) <= isoDateLength {
		date, ok := scanISODate(text)
		return date * MicrosPerDay, noOffset, ok
	}
	date, ok := scanISODate(text[:isoDateLength])
	separator, rest := text[isoDateLength], text[isoDateLength+1:]
	clock, length := scanISOClock(rest)
	if !ok || length == 0 || separator != ' ' && separator != 'T' {
		return 0, 0, false
	}
	offset = noOffset
	if length < len(rest) {
		offset, ok = scanISOOffset(rest[length:])
	}
	return date*MicrosPerDay + clock, offset, ok
}

// scanISOOffset reads Z, ±hh, ±hhmm or ±hh:mm, or the word UTC.
func scanISOOffset(text []byte) (int64, bool) {
	if string(text) == "Z" || string(text) == " UTC" {
		return 0, true
	}
	var minutes int64
	switch {
	case len(text) == len("+0000"), len(text) == len("+00:00") && text[3] == ':':
		minutes = pairAt(text, len(text)-2)
	case len(text) != len("+00"):
		return 0, false
	}
	hours := pairAt(text, 1)
	offset, ok := clockOf(hours, minutes, 0, 0), hours <= maxOffsetHours && minutes < 60
	if text[0] == '-' {
		return -offset, ok
	}
	return offset, ok && text[0] == '+'
}

// pairAt returns a two-digit number, or 100 if there is none.
func pairAt(text []byte, at int) int64 {
	if !isDigit(text[at]) || !isDigit(text[at+1]) {
		return 100
	}
	return int64(text[at]-'0')*10 + int64(text[at+1]-'0')
}
